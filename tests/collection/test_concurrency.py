"""Threads share one index, slow work leaves others free to write, and a scan may stop anywhere."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event, Semaphore
from unittest.mock import Mock

import pytest

from segue.collection.index.cache import IndexCache
from segue.collection.recordings import clusters
from segue.store import albums
from tests.music import song, write


def test_six_threads_load_the_index_once(scanned, store, monkeypatch):
    loaded, asked, may_finish = [], Semaphore(0), Event()

    def prepare(_, index):
        loaded.append(index)
        may_finish.wait(60)

    with ThreadPoolExecutor(6) as pool:
        indexes, revision = IndexCache(store, prepare), store.descriptions.revision()
        monkeypatch.setattr(store.descriptions, "revision", lambda: asked.release() or revision)
        answers = [pool.submit(indexes.get) for _ in range(6)]
        for _ in range(9):  # The loading thread asks up to four times.
            asked.acquire(timeout=0.2)
        may_finish.set()
        assert len({id(answer.result()) for answer in answers}) == len(loaded) == 1


@pytest.fixture
def spy(scanned, monkeypatch):
    """Watch a function. Return a list that says for each call whether another could write."""

    def can_write():
        with closing(sqlite3.connect(scanned.folder / "library.sqlite", timeout=0)) as other:
            try:
                return bool(other.execute("BEGIN IMMEDIATE"))
            except sqlite3.OperationalError:
                return False

    def spy(owner, name):
        seen, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: seen.append(can_write()) or real(*given))
        return seen

    return spy


def test_a_scan_asks_the_disk_clusters_and_groups_without_the_write_lock(scanned, songs, spy):
    shutil.copy(songs / "dance/0.flac", songs / "same.flac")
    (songs / "dance/2.flac").rename(songs / "moved.flac")
    write(songs / "copy.mp3", song("dance", 1), album="Copies")
    watched = [spy(os.path, "exists"), spy(clusters, "tolerance"), spy(albums, "album_keys")]
    scanned.add(jobs=1)
    assert [set(seen) for seen in watched] == [{True}] * 3


def test_clusters_that_changed_meanwhile_are_worked_out_again(scanned, store, monkeypatch):
    with ThreadPoolExecutor(1) as other:
        a, b, c = store.tracks.ids()[:3]
        interruptions = [lambda: other.submit(clusters.join_clusters, store, [(b, c)]).result()]

        def tolerance(*_):
            while interruptions:
                interruptions.pop()()
            return 1

        monkeypatch.setattr(clusters, "tolerance", tolerance)
        clusters.join_clusters(store, [(a, b)])
        assert [member.id for member in store.recordings.cluster(a)] == [a, b, c]


@pytest.mark.parametrize(
    "step",
    [
        "segue.collection.scan.absorb_earlier_states",
        "segue.store.albums.album_keys",
        "segue.store.Store.prune",
        "segue.collection.recordings.clusters.join_clusters",
        "segue.collection.recordings.contour.contour",
    ],
)
def test_the_next_scan_completes_one_that_stopped_after_its_last_file(
    scanned, songs, database, monkeypatch, step
):
    for name, style, seed in [("dance/0.flac", "dance", 0), ("copy.mp3", "dance", 1)]:
        write(songs / name, song(style, seed), artist=name, album="Greatest Hits")
    with monkeypatch.context() as patch:
        patch.setattr(step, Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            scanned.add()
    assert scanned.add().examined == 0
    assert database.column("SELECT artist FROM albums WHERE settled ORDER BY 1") == [
        "copy.mp3",
        "dance/0.flac",
    ]
    assert "Dance Band 0" not in database.column("SELECT name FROM artists")
    assert database.value("SELECT count(*) FROM tracks WHERE confirmed") == 2


def test_a_drive_that_goes_during_a_scan_keeps_its_place(scanned, songs, store, tmp_path):
    (tmp_path / "other").mkdir()
    copy = shutil.copy(songs / "dance/0.flac", tmp_path / "other/copy.flac")

    def unplug(done, _):
        if done == 2 and songs.exists():  # The copy has been read, and then compared.
            songs.rename(tmp_path / "away")

    scanned.add(copy, progress=unplug)
    assert store.locations.paths(scanned.track(copy).id, missing=True) == [songs / "dance/0.flac"]
