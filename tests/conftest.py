import gc
import os
import random
import shutil
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from unittest import mock

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import segue
from segue.collection.scan.worker import Examiner
from segue.store import Store
from segue.store.database import Database
from tests.music import STYLES, song, write
from tests.programs import TEST_ALL
from tests.sharing import built_once

SLOW_FIXTURES = {"browser", "firefox", "listen", "maneki", "supysonic", "relay", "plugin"}
"""They start Chromium, Firefox, a radio on MPD, a media server, or the relay or plugin routes."""

threadpool_limits(1)  # As the command line does.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # For what is loaded later.
os.environ["NUMBA_OPT"] = "0"  # Halves the 20 s that librosa takes to compile at its first use.
# Tests start Segue hundreds of times, and each start would compile it again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_configure(config):
    """Draws are the same in each run. `--hypothesis-seed=N` gives others, here and in Segue."""
    usual = config.getoption("hypothesis_seed") is None
    settings.register_profile(
        "segue", derandomize=usual, deadline=None, max_examples=25, database=None
    )
    settings.load_profile("segue")


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    """Mark the tests that use a browser or a real server, and skip the slow ones."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
        if item.get_closest_marker("slow") and not TEST_ALL:
            item.add_marker(pytest.mark.skip(reason="it is slow: set SEGUE_TEST_ALL=1"))


def pytest_collection_finish():
    gc.freeze()  # Or each full garbage collection walks every module and test again.


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """No test may touch the library or the settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    for name in ("SEGUE_LIBRARY", "SEGUE_ENCODING", "MPD_HOST", "MPD_PORT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def _same_luck(pytestconfig, monkeypatch):
    """What Segue draws at random in this process is the same in each run of a test."""
    seed = pytestconfig.getoption("hypothesis_seed") or 0
    random.seed(seed)
    draw = partial(random.Random(seed).getrandbits, 24)
    for module in ("segue.playlists.generator", "segue.radio.manager"):
        monkeypatch.setattr(f"{module}.drawn_seed", draw)


@pytest.fixture(scope="session")
def twelve_songs(tmp_path_factory):
    """A folder to read only, with STYLE/0.flac to STYLE/3.flac, each by an artist of its own."""
    return built_once(tmp_path_factory, "songs", _write_twelve_songs)


def _write_twelve_songs(folder):
    for style in STYLES:
        for seed in range(4):
            tags = {"artist": f"{style.title()} Band {seed}", "title": f"Étude {style}{seed}"}
            write(folder / style / f"{seed}.flac", song(style, seed), genre=style, **tags)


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


def scan_in_process(monkeypatch):
    """Have scans use an `InProcess`, and return it."""
    in_process = InProcess()
    monkeypatch.setattr("segue.collection.scan._workers", in_process.start)
    return in_process


@pytest.fixture
def workers(monkeypatch):
    return scan_in_process(monkeypatch)


@pytest.fixture
def empty_library(tmp_path, workers):
    with segue.Library(tmp_path / "library") as library:
        yield library


@pytest.fixture
def store(tmp_path):
    """The store of the library in tmp_path/library. List it after any fixture that makes one."""
    with closing(Store(tmp_path / "library")) as opened:
        yield opened


@pytest.fixture
def database(store):
    """The database of `store`, for what only SQL can show or bring about."""
    with closing(Database(store.folder / "library.sqlite")) as opened:
        yield opened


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
