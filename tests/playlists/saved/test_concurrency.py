"""Changes from several places at once, changes that are cut off, and what locks the library."""

import builtins
import io
import itertools
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Thread

import av
import pytest

from segue.collection.index.cache import IndexCache
from segue.collection.playlist_files.export import Export
from segue.errors import EditedError, InputError
from segue.playlists.saved import manager
from segue.store import Store
from tests.music import song, write
from tests.programs import run_segue
from tests.servers.days import next_day
from tests.servers.fixtures import connect
from tests.servers.navidrome import Navidrome
from tests.servers.stand_in import media_files


def lines(file):
    return [line for line in file.read_text().splitlines() if not line.startswith("#")]


def paths(tracks):
    return [str(track.path) for track in tracks]


def titles(tracks):
    return [track.title for track in tracks]


@pytest.fixture
def file(shelf, tmp_path):
    """Where the playlist "a" is exported."""
    shelf.export(shelf.save_playlist("a", shelf.playlist("organ0", 6)), tmp_path / "a.m3u")
    return tmp_path / "a.m3u"


def test_edits_from_threads_and_processes_are_all_kept_and_written(shelf, file):
    def add(number):
        if number % 6:
            assert shelf.add_to_playlist("a", f"dance{number}").notice is None
        else:
            assert (
                run_segue(shelf.folder, "playlists", "add", "a", f"dance{number}").returncode == 0
            )
        assert shelf.saved_playlist("a").details.conflicts == []

    before = titles(shelf.saved_playlist("a"))
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(add, range(16)))
    after = shelf.saved_playlist("a")
    assert titles(after[:6]) == before
    assert sorted(titles(after[6:])) == sorted(f"dance{number}" for number in range(16))
    assert (lines(file), after.details.removed) == (paths(after), 0)


def once_before(monkeypatch, owner, name, action):
    """Do something just before the next call of a function."""
    real = getattr(owner, name)

    def interrupted(*arguments, **options):
        monkeypatch.setattr(owner, name, real)
        action()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, interrupted)


@pytest.mark.parametrize(
    "change",
    [
        lambda shelf: shelf.refresh_playlist("a"),
        lambda shelf: shelf.saved.revise("a", "organ0", n=7),
        lambda shelf: shelf.save_playlist("a", shelf.playlist("organ0", 6)),
    ],
)
def test_an_edit_made_while_tracks_are_ranked_is_kept(shelf, file, monkeypatch, change):
    def edit():
        shelf.remove_from_playlist("a", [2])
        shelf.add_to_playlist("a", "dance1", at=1)

    removed = shelf.add_to_playlist("a", "dance0")[1]
    once_before(monkeypatch, manager, "make_playlist", edit)
    after = change(shelf)
    assert (after[0].title, removed in after, "dance0" in titles(after)) == ("dance1", False, True)
    assert lines(file) == paths(after)


def test_a_pipe_is_read_once_though_the_change_runs_again(shelf, file, tmp_path, monkeypatch):
    os.mkfifo(pipe := tmp_path / "pipe")
    listed = shelf.tracks_of("album:greatest dancea")
    Thread(target=pipe.write_text, args=["\n".join(paths(listed))], daemon=True).start()
    once_before(monkeypatch, manager, "make_playlist", lambda: shelf.add_to_playlist("a", "organ9"))
    revised = shelf.saved.revise("a", pipe, within=pipe, n=4)
    assert set(titles(revised)) == {*titles(listed), "organ9"}
    assert set(titles(shelf.refresh_playlist("a"))) == set(titles(revised))


def test_a_file_edited_while_tracks_are_ranked_is_not_overwritten(shelf, file, monkeypatch):
    *kept, removed = lines(file)
    once_before(monkeypatch, manager, "make_playlist", lambda: file.write_text("\n".join(kept)))
    assert "was left as it was" in shelf.refresh_playlist("a").notice
    assert lines(file) == kept
    assert paths(shelf.refresh_playlist("a")) == lines(file)
    assert (removed in lines(file), shelf.saved_playlist("a").details.removed) == (False, 1)


def test_a_position_means_the_entry_that_was_there_when_it_was_asked(shelf, monkeypatch):
    third = shelf.save_playlist("a", shelf.tracks()[:3])[2]
    entry = shelf.saved_playlist("a").details.rows[0].entry
    once_before(
        monkeypatch, manager.WorkingCopy, "update", lambda: shelf.saved.remove_entry("a", entry)
    )
    assert shelf.remove_from_playlist("a", [2]) == [third]


def test_a_list_that_took_the_name_meanwhile_is_not_saved_over(shelf, monkeypatch):
    tracks = shelf.tracks()[:3]
    once_before(
        monkeypatch, manager.WorkingCopy, "update", lambda: shelf.save_playlist("A", tracks)
    )
    with pytest.raises(EditedError, match="by hand"):
        shelf.save_playlist("a", shelf.playlist("organ0", 4))
    assert shelf.saved_playlist("a") == tracks


# Gives a list other tracks and writes another day's mixes, in processes that die before their first
# statement or renaming of a file, their second, and so on, until one gets through.
DYING = """
import itertools, os, sqlite3, sys
import segue.library, segue.playlists.saved.manager, segue.playlists.mixes.manager
connect, (folder, mixes) = sqlite3.connect, sys.argv[1:]

def step(event, *_):
    if event.startswith(("BEGIN I", "COMMIT", "REPLACE", "os.rename")) and next(steps) == last:
        print(event.split()[0], end=":", flush=True)
        os.kill(os.getpid(), 9)

def dying_connect(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(step)
    return connection

for last in itertools.count():
    if not os.fork():
        steps, sqlite3.connect = itertools.count(), dying_connect
        sys.addaudithook(step)
        library = segue.Library(folder)
        library.saved.revise("a", f"dance{last % 16}", n=6)
        library.export_mixes(mixes, 1, "2001-01-02")
        os._exit(0)
    if not os.wait()[1]:
        break
    with segue.Library(folder) as library:
        playlist = library.saved_playlist("a")
        notices = library.export_mixes(mixes, 1, "2001-01-01")
        print(len(playlist), playlist.details.by_hand, playlist.notice, notices, flush=True)
"""


def test_a_refresh_that_is_killed_at_any_step_is_not_taken_for_an_edit(shelf, file, tmp_path):
    for day in ("2001-01-02", "2001-01-01"):
        shelf.export_mixes(tmp_path / "mixes", 1, day)
    command = [sys.executable, "-c", DYING, shelf.folder, tmp_path / "mixes"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    steps, states = zip(*(line.split(":") for line in done.stdout.splitlines()), strict=True)
    assert (steps.count("os.rename"), set(states)) == (2, {"6 False None []"})
    assert lines(file) == paths(shelf.saved_playlist("a"))


@pytest.mark.parametrize("is_written", [False, True])
def test_an_edit_after_a_write_was_cut_off_is_just_that_edit(shelf, file, monkeypatch, is_written):
    def cut_off(export, data, save=Export.save):
        if is_written:
            save(export, data)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(Export, "save", cut_off)
        shelf.add_to_playlist("a", [f"dance{number}" for number in range(2)], at=2)
    before = paths(shelf.saved_playlist("a"))
    file.write_text("\n".join(lines(file)[:-1]))
    after = shelf.saved_playlist("a")
    assert (paths(after), len(after), after.details.removed) == (before[:-1], 7, 1)


def test_a_failure_is_on_record_until_the_file_is_written(shelf, file, monkeypatch, tmp_path):
    def full(export, data):
        raise InputError("The disk is full.")

    with closing(Store(shelf.folder)) as store:
        with monkeypatch.context() as patch:
            patch.setattr(Export, "save", full)
            playlist = shelf.add_to_playlist("a", "dance0")
            with pytest.raises(InputError, match="full"):
                shelf.export(playlist, tmp_path / "other.m3u")
        [output] = store.outputs.files(playlist.details.id)
        assert (output.path, output.failure) == (file, "The disk is full.")
        shelf.refresh_playlist("a")
        assert store.outputs.at("file", str(file)).failure is None


@pytest.fixture
def slow_calls(shelf, monkeypatch):
    """Each kind of slow call that was made, and whether the library was then locked for writing."""
    calls = set()

    def is_locked():
        with closing(sqlite3.connect(shelf.folder / "library.sqlite", timeout=0)) as other:
            try:
                other.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return True
        return False

    def watch(kind, owner, name):
        real = getattr(owner, name)

        def watched(*arguments, **options):
            calls.add((kind, is_locked()))
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    watch("file", io, "open")
    watch("file", builtins, "open")
    watch("audio", av, "open")
    watch("request", socket.socket, "send")
    watch("ranking", IndexCache, "get")
    return calls


def test_the_check_sees_a_file_opened_in_a_transaction(shelf, file, slow_calls):
    with closing(Store(shelf.folder)) as store, store.transaction():
        file.read_bytes()
    assert ("file", True) in slow_calls


def test_nothing_slow_happens_in_a_transaction(
    shelf, music, file, tmp_path, slow_calls, monkeypatch
):
    outside, seeds = write(tmp_path / "outside.flac", song("organ", 40)), tmp_path / "seeds.m3u"
    shutil.copy(file, seeds)
    with Navidrome(media_files(shelf.tracks(), music)) as server:
        connect(shelf, server)
        slow_calls.clear()  # A connection and its small login file are stored together.
        server.make_playlist("Sunday", ["organ4", "organ9"])
        for seed in (outside, seeds, "server:Sunday"):
            key = shelf.saved.draft(shelf.playlist("organ0", 4)).details.id
            revised = shelf.saved.revise(key, [seed, "dance1"])
            shelf.saved.undo(key, revised.details.last_change.id)
            shelf.saved.draft(shelf.playlist(seeds, 5, unlike=outside), str(seed)[-9:], save=True)
            shelf.save_playlist("a", shelf.playlist(seed, 6), replace=True)
            file.write_text("\n".join(lines(file)[1:]))
            shelf.save_playlist("a", shelf.playlist(seed, 6))
        for change in (
            lambda: shelf.add_to_playlist("a", seeds),
            lambda: shelf.move_in_playlist("a", 1, 2),
            lambda: shelf.remove_from_playlist("a", [1]),
            lambda: shelf.refresh_playlist("a"),
            lambda: shelf.export(shelf.saved_playlist("a"), file),
        ):
            file.write_text("\n".join(lines(file)[1:]))
            change()
        shelf.export_mixes(tmp_path / "mixes", 2)
        for edited in (file, next((tmp_path / "mixes").iterdir())):
            edited.write_text("\n".join([*lines(edited), str(outside)]))
        shelf.saved.open("a")
        next_day(monkeypatch)
        shelf.refresh_all()
        shelf.detach_playlist("a", file)
    kinds = "file", "audio", "request", "ranking"
    assert slow_calls == set(zip(kinds, itertools.repeat(False)))
