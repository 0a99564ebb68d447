"""The watcher on real folders, with the system's events and without."""

import os
import queue
import shutil
import threading
import time
from contextlib import suppress

import pytest

from segue.collection import watcher
from tests.music import song, write

QUIET = 0.3


class Stop(Exception):
    pass


class Watched:
    def __init__(self, roots, library):
        self.roots, self._stopping, self._heard = roots, False, queue.Queue()
        self._thread = threading.Thread(target=self._run, args=[library])
        self._thread.start()

    def _roots(self):
        if self._stopping:
            raise Stop
        return dict(self.roots)

    def _run(self, library):
        with suppress(Stop):
            for paths in watcher.changes(self._roots, library):
                self._heard.put(paths)

    def expect(self, *paths, gone=None):
        """These are reported, in however many steps, and no others.

        A folder that goes while it is walked may be reported in place of those under it.
        """
        heard = set()
        while not heard >= set(paths):
            for path in self._heard.get(timeout=20):
                heard.update([p for p in paths if p.parent == gone] if path == gone else [path])
            assert heard <= set(paths)

    def is_silent(self):
        return self._heard.empty()

    def stop(self):
        self._stopping = True
        self._thread.join()


def touch(path, data=b"audio"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.fixture
def music(tmp_path):
    for name in ("a/1/x.mp3", "a/2/x.mp3", "a/2/x.cue", "b/x.mp3", "demos/x.mp3", "Segue/token"):
        touch(tmp_path / "music" / name)
    return tmp_path / "music"


either_way = pytest.mark.parametrize("watched", ["events", "no events"], indirect=True)


@pytest.fixture(params=["events"])
def watched(request, music, monkeypatch):
    def silent(*_, **__):
        while True:
            yield set()
            time.sleep(0.04)

    def refusing(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("segue.collection.watcher.TICK_SECONDS", 0.04)
    monkeypatch.setattr(watcher, "QUIET_SECONDS", QUIET)
    monkeypatch.setattr(watcher, "_REST_IF_PROMPTED", 0)
    if request.param == "events":
        monkeypatch.setattr(watcher, "POLL_SECONDS", 3600)
    else:
        monkeypatch.setattr(
            "watchfiles.watch", silent if request.param == "no events" else refusing
        )
        for name in ("POLL_SECONDS", "_REST_FOR_CPU", "_REST_FOR_WAITING"):
            monkeypatch.setattr(watcher, name, 0)
    watched = Watched({music: ["demos"]}, music / "Segue")
    try:
        watched.expect(music)
        yield watched
    finally:
        watched.stop()


@pytest.mark.parametrize("watched", ["events", "no events", "too many watches"], indirect=True)
def test_only_the_folders_that_changed_are_scanned(watched, music):
    touch(music / "c/new/x.flac")
    touch(music / "a/1/x.mp3", b"other")
    watched.expect(music / "c/new", music / "a/1")
    (music / "a").rename(music / "d")
    (music / "b/x.mp3").unlink()
    watched.expect(*(music / name for name in ("a/1", "a/2", "d/1", "d/2", "b")), gone=music / "a")
    shutil.rmtree(music / "d")
    watched.expect(music / "d/1", music / "d/2", gone=music / "d")


@either_way
def test_what_a_scan_passes_over_causes_none(watched, music):
    for name in ("a/2/list.m3u", "b/cover.jpg", "demos/y.mp3", "@eaDir/y.mp3", "Segue/map.npz"):
        touch(music / name)
    (music / "empty").mkdir()
    (music / "b/x.mp3").read_bytes()
    touch(music / "a/1/y.mp3")
    watched.expect(music / "a/1")
    touch(music / "Segue/music.mp3")
    watched.expect(music / "Segue")


@either_way
def test_a_folder_waits_for_a_copy_into_it_or_under_it(watched, music, monkeypatch):
    monkeypatch.setattr(watcher, "QUIET_SECONDS", 1)
    touch(music / "a/loose.mp3")
    with (music / "a/1/slow.flac").open("wb", buffering=0) as file:
        touch(music / "b/y.mp3")
        while watched.is_silent():
            file.write(b"more")
            time.sleep(0.02)
        watched.expect(music / "b")
    assert watched._heard.get(timeout=20) in ([music / "a"], [music / "a/1"])


def test_folders_are_added_unplugged_plugged_in_and_removed(watched, music, tmp_path):
    drive = touch(tmp_path / "drive/album/x.mp3").parents[1]
    watched.roots[drive] = []
    watched.expect(drive)

    def expect_drive():
        while drive not in (heard := watched._heard.get(timeout=20)):
            assert heard == [drive / "album"]

    drive.rename(tmp_path / "away")
    expect_drive()
    (tmp_path / "away").rename(drive)
    expect_drive()
    touch(drive / "album/y.mp3")
    watched.expect(drive / "album")
    other = touch(tmp_path / "other/x.mp3").parent
    watched.roots = {music: watched.roots[music], other: []}
    watched.expect(other)  # So it has also seen that the drive is gone.
    touch(drive / "album/z.mp3")
    time.sleep(2 * QUIET)
    touch(music / "b/y.mp3")
    watched.expect(music / "b")


@pytest.mark.skipif(os.name != "posix", reason="it needs links, and names that are not text")
def test_links_and_odd_names(watched, music, tmp_path):
    (music / "linked").symlink_to(touch(tmp_path / "outside/x.mp3").parent)
    watched.expect(music / "linked")
    (music / "b/second name").symlink_to(music / "a")
    touch(music / "b/y.mp3")
    watched.expect(music)
    touch(tmp_path / "outside/y.mp3")
    watched.expect(music / "linked")
    touch(music / "a/1/y.mp3")
    watched.expect(music / "a/1")
    odd = touch(music / os.fsdecode(b"caf\xe9/x.mp3")).parent
    watched.expect(odd)


def test_catching_up_opens_only_what_changed_and_adds_no_folder(scanned, songs, workers, tmp_path):
    new = write(songs / "dance/new.flac", song(seed=9))
    outside = write(tmp_path / "removed/a.flac", song(seed=8))
    shutil.rmtree(songs / "organ")
    report = scanned.catch_up([new.parent, songs / "organ", songs / "never there", outside.parent])
    assert (report.new, report.unchanged, report.missing) == (1, 4, 4)
    assert (workers.opened, list(scanned.folders())) == ([new], [songs])


def test_an_unplugged_drive_loses_nothing(scanned, songs, workers, tmp_path):
    scanned.never("organ0")
    before = scanned.tracks(), scanned.never_tracks(), scanned.similar("dance0")
    songs.rename(tmp_path / "away")
    assert scanned.catch_up([songs]).missing == 12
    (tmp_path / "away").rename(songs)
    assert scanned.catch_up([songs]).missing == 0
    assert (scanned.tracks(), scanned.never_tracks(), scanned.similar("dance0")) == before
    assert workers.opened == []


def test_another_scan_only_delays(scanned, songs):
    write(songs / "new.flac", song(seed=9))
    waiting = threading.Thread(target=scanned.catch_up, args=[[songs]])
    with scanned.scanner.lock.hold():
        waiting.start()
        waiting.join(1.5)  # Longer than `add` would wait.
        assert (waiting.is_alive(), scanned.count()) == (True, 12)
    waiting.join()
    assert scanned.count() == 13
