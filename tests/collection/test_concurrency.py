"""Threads share one index, and slow work leaves the library free for other writers."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event, Semaphore

import pytest

from segue.collection.index.cache import IndexCache
from segue.collection.recordings import clusters
from segue.store import Store, albums
from tests.music import song, write


def test_six_threads_load_the_index_once(scanned, monkeypatch):
    loaded, asked, may_finish = [], Semaphore(0), Event()

    def prepare(_, index):
        loaded.append(index)
        may_finish.wait(60)

    with closing(Store(scanned.folder)) as store, ThreadPoolExecutor(6) as pool:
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


def test_clusters_that_changed_meanwhile_are_worked_out_again(scanned, monkeypatch):
    with closing(Store(scanned.folder)) as store, ThreadPoolExecutor(1) as other:
        a, b, c = store.tracks.ids()[:3]
        interruptions = [lambda: other.submit(clusters.join_clusters, store, [(b, c)]).result()]

        def tolerance(*_):
            while interruptions:
                interruptions.pop()()
            return 1

        monkeypatch.setattr(clusters, "tolerance", tolerance)
        clusters.join_clusters(store, [(a, b)])
        assert [member.id for member in store.recordings.cluster(a)] == [a, b, c]
