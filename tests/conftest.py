import random
import shutil
from concurrent.futures import Future
from functools import partial
from unittest import mock

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import segue
from segue.collection.scan.worker import Examiner
from tests.music import STYLES, song, write

settings.register_profile("segue", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("segue")
threadpool_limits(1)  # As the command line does.


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """No test may touch the library or the settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    for name in ("SEGUE_LIBRARY", "SEGUE_ENCODING", "MPD_HOST", "MPD_PORT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def _same_luck(monkeypatch):
    """What Segue draws at random in this process is the same in each run of a test."""
    random.seed(0)
    draw = partial(random.Random(0).getrandbits, 24)
    for module in ("segue.playlists.generator", "segue.radio.manager"):
        monkeypatch.setattr(f"{module}.drawn_seed", draw)


@pytest.fixture(scope="session")
def twelve_songs(tmp_path_factory):
    """A folder to read only, with STYLE/0.flac to STYLE/3.flac, each by an artist of its own."""
    folder = tmp_path_factory.mktemp("songs")
    for style in STYLES:
        for seed in range(4):
            tags = {"artist": f"{style.title()} Band {seed}", "title": f"Étude {style}{seed}"}
            write(folder / style / f"{seed}.flac", song(style, seed), genre=style, **tags)
    return folder


@pytest.fixture
def songs(twelve_songs, tmp_path):
    """A copy of the twelve songs that a test may change."""
    return shutil.copytree(twelve_songs, tmp_path / "music")


class InProcess:
    """Workers without processes, which take a second to start. It notes what they were asked."""

    def __init__(self):
        self.opened, self.analysed = [], []

    def start(self, examiner, *_):
        self._examiner = examiner
        return self

    def submit(self, job, timeout):
        future = Future()
        future.set_result(outcome := self._examiner(job))
        self.opened.append(job.path)
        self.analysed += [job.path for part in outcome.parts if part.description]
        return future

    def result(self, future):
        return future.result()

    def close(self):
        pass

    def clear(self):
        self.opened, self.analysed = [], []


@pytest.fixture
def workers(monkeypatch):
    in_process = InProcess()
    monkeypatch.setattr("segue.collection.scan._workers", in_process.start)
    return in_process


@pytest.fixture
def empty_library(tmp_path, workers):
    with segue.Library(tmp_path / "library") as library:
        yield library


@pytest.fixture(scope="session")
def outcomes():
    """What workers made of the twelve songs, so that not every test analyses them."""
    return {}


@pytest.fixture
def scanned(empty_library, songs, workers, outcomes):
    """A library of `songs`."""
    examine = Examiner.__call__

    def remembered(examiner, job):
        if (content := job.path.read_bytes()) not in outcomes:
            outcomes[content] = examine(examiner, job)
        return outcomes[content]

    with mock.patch.object(Examiner, "__call__", remembered):
        empty_library.add([songs])
    workers.clear()
    return empty_library
