import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Barrier, BrokenBarrierError

import pytest

from segue import Library
from segue.collection.playlist_files.export import Export
from segue.errors import EditedError, LibraryError, SeedError, ServerError
from segue.playlists.saved.manager import PlaylistManager
from segue.store import Store
from segue.store.settings import Settings
from tests.servers.days import next_day
from tests.servers.fixtures import connect, ids


def titles(tracks):
    return [track.title for track in tracks]


def expected(library):
    mixes = {f"Daily Mix {mix.number}: {mix.name}": mix for mix in library.mixes() if mix.number}
    saved = {each.name: each for each in library.saved_playlists()}
    return {name: titles(tracks) for name, tracks in (mixes | saved).items()}


def test_each_day_it_syncs_and_the_same_lists_get_the_new_tracks(shelf, stand_in, monkeypatch):
    shelf.playlist("organ0", 6, variety=1, save="Church")
    stand_in.make_playlist("Theirs", ["dance0"])
    connect(shelf, stand_in)
    known, seen, due = set(), [], shelf.schedule.due_servers
    for day in range(3):
        stand_in.titled("dance5").opinions = {"owner": {"plays": day + 1}}
        assert (len(due()), shelf.refresh_all(), due()) == (1, [], [])
        seen.append(stand_in.titles())
        assert seen[-1].items() >= (expected(shelf) | {"Theirs": ["dance0"]}).items()
        with closing(Store(shelf.folder)) as store:
            assert store.ratings.opinions()[ids(shelf, "dance5")[0]].listens == day + 1
        known |= stand_in.playlists.keys()
        next_day(monkeypatch)
    assert seen[0]["Church"] != seen[1]["Church"]
    assert len(known) == len(stand_in.playlists) > 2
    assert not any(each.public for each in stand_in.playlists.values())


def test_a_saved_list_is_followed_through_renaming_and_left_when_deleted(shelf, stand_in):
    connect(shelf, stand_in, playlists=False)
    shelf.playlist("organ0", 4, save="Stays at home")
    shelf.playlist("organ0", 4, save="Church", upload="Church")
    shelf.playlist("dance0", 4, save="Club", upload="For the car")
    known = set(stand_in.playlists)
    shelf.rename_playlist("Church", "Chapel")
    shelf.rename_playlist("Club", "Disco")
    disco = shelf.remove_from_playlist("Disco", [2])
    assert shelf.refresh_all() == []
    chapel = titles(shelf.saved_playlist("Chapel"))
    assert stand_in.titles() == {"Chapel": chapel, "For the car": titles(disco)}
    shelf.delete_playlist("Chapel")
    assert (shelf.refresh_all(), set(stand_in.playlists)) == ([], known)


def test_one_list_in_the_way_does_not_stop_the_rest(shelf, stand_in):
    connect(shelf, stand_in)
    stand_in.make_playlist("A", ["dance0"])
    shelf.playlist("organ0", 4, save="A")
    shelf.playlist("organ0", 4, save="B", upload="C")
    shelf.playlist("dance0", 4, save="C")
    first, second = shelf.refresh_all()
    assert ("Segue did not make" in first, "Rename one of the two" in second) == (True, True)
    lists = expected(shelf)
    lists |= {"A": ["dance0"], "C": lists.pop("B")}
    assert stand_in.titles() == lists


def test_a_mix_that_is_no_more_goes_unless_it_was_edited(shelf, stand_in, tmp_path):
    connect(shelf, stand_in, playlists=False)
    shelf.export_mixes(tmp_path / "mixes", 3)
    assert (shelf.upload_mixes(), stand_in.titles()) == ([], expected(shelf))
    _, second, third = stand_in.playlists.values()
    second.song_ids.reverse()
    shelf.export_mixes(tmp_path / "mixes", 1)
    assert shelf.refresh_all() == []
    assert (second.id in stand_in.playlists, third.id in stand_in.playlists) == (True, False)
    assert (len(stand_in.playlists), len(stand_in.files)) == (2, 48)


@pytest.mark.parametrize("mishap", ["down", "half"])
def test_a_server_in_trouble_keeps_its_lists(shelf, stand_in, monkeypatch, mishap):
    shelf.playlist("organ0", 12, variety=1, save="Church")
    connect(shelf, stand_in)
    shelf.refresh_all()
    before = {each.name: list(each.song_ids) for each in stand_in.playlists.values()}
    next_day(monkeypatch)
    stand_in.files = dict(list(stand_in.files.items())[::2])
    if mishap == "down":
        stand_in.stop()
    assert ("Cannot reach" if mishap == "down" else "lacks many songs") in " ".join(
        shelf.refresh_all()
    )
    assert {each.name: each.song_ids for each in stand_in.playlists.values()} == before
    assert len(shelf.schedule.due_servers()) == (mishap == "down")


@pytest.fixture
def clock(monkeypatch):
    """Start at one in the morning of the next day. Call it to let minutes pass."""
    now = [time.mktime((*time.localtime(time.time() + 86400)[:3], 1, 0, 0, 0, 0, -1))]
    monkeypatch.setattr(time, "time", lambda: now[0])

    def advance(minutes):
        now[0] += 60 * minutes

    return advance


def claims(library, clock, minutes, *, killed=False):
    """Return the minutes at which a refresh is claimed. Another `Library` does it, as in a job."""
    found = []
    for minute in range(minutes):
        if library.schedule.claim_refresh():
            found.append(minute)
            if not killed:
                with Library(library.folder) as worker:
                    worker.refresh_all()
        clock(1)
    return found


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def test_a_refresh_that_is_done_is_not_due_until_the_next_day(shelf, clock):
    assert claims(shelf, clock, 5) == [0]
    clock(24 * 60)
    assert claims(shelf, clock, 5) == [0]


def test_a_refresh_that_is_killed_is_tried_ever_more_seldom(shelf, clock):
    assert claims(shelf, clock, 20, killed=True) == [0, 1, 3, 7, 15]
    clock(24 * 60)
    assert claims(shelf, clock, 2, killed=True) == [0, 1]


@pytest.mark.parametrize(
    ("error", "tries"),
    [
        (LibraryError("Full."), [0, 1, 3, 7]),
        (ServerError("Down."), [0, 1, 3, 7]),
        (EditedError("Edited."), [0]),
        (SeedError("Forgotten."), [0]),
    ],
)
def test_a_failed_list_is_tried_again_unless_it_waits_for_its_owner(
    shelf, request, monkeypatch, error, tries
):
    shelf.playlist("organ0", 4, save="Church")
    clock = request.getfixturevalue("clock")
    monkeypatch.setattr(PlaylistManager, "refresh", raising(error))
    assert claims(shelf, clock, 10) == tries


def test_a_new_connection_does_not_wait_and_is_tried_until_it_answers(shelf, navidrome, clock):
    assert claims(shelf, clock, 2) == [0]
    connect(shelf, navidrome)
    navidrome.stop()
    assert claims(shelf, clock, 2) == [0, 1]
    navidrome.start()
    assert claims(shelf, clock, 10) == [1]
    assert navidrome.titles() == expected(shelf)


def test_a_library_that_takes_no_stamp_still_waits_between_tries(shelf, clock, monkeypatch):
    monkeypatch.setattr(Settings, "set", raising(LibraryError("Full.")))
    assert (shelf.schedule.claim_refresh(), shelf.schedule.claim_refresh()) == (True, False)
    clock(1)
    assert shelf.schedule.claim_refresh()


@pytest.mark.parametrize("minutes", [30, 24 * 60])
def test_a_stamp_from_the_future_does_not_end_that_wait(shelf, clock, monkeypatch, minutes):
    clock(minutes)
    assert shelf.schedule.claim_refresh()
    clock(-minutes)
    monkeypatch.setattr(Settings, "set", raising(LibraryError("Full.")))
    assert [shelf.schedule.claim_refresh() for _ in range(3)] == [True, False, False]


def test_a_read_only_library_is_tried_once_a_day(shelf, clock, monkeypatch):
    shelf.close()
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with Library(shelf.folder) as library:
        assert claims(library, clock, 10) == [0]
        clock(24 * 60)
        assert claims(library, clock, 10) == [0]


def test_a_restart_sends_a_list_that_was_saved_after_the_days_refresh(shelf, navidrome, clock):
    connect(shelf, navidrome)
    assert claims(shelf, clock, 2) == [0]
    saved = shelf.playlist("organ0", 4, variety=1, save="Church")
    with Library(shelf.folder) as restarted:
        assert claims(restarted, clock, 2) == [0]
    assert navidrome.titles()["Church"] == titles(saved)


def test_a_file_that_a_killed_refresh_left_behind_is_written_that_day(shelf, tmp_path, monkeypatch):
    file = tmp_path / "church.m3u"
    before = shelf.export(shelf.playlist("organ0", 6, save="Church"), file)
    shelf.never(shelf.saved_playlist("Church")[1])  # So the list is sure to change.
    next_day(monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr(Export, "save", raising(KeyboardInterrupt()))
        with pytest.raises(KeyboardInterrupt):
            shelf.refresh_all()
    stored = shelf.saved_playlist("Church")
    assert (shelf.refresh_all(), shelf.saved_playlist("Church")) == ([], stored)
    assert file.read_bytes() == shelf.export(stored) != before


def test_two_refreshes_at_once_give_a_list_other_tracks_once(shelf, monkeypatch):
    shelf.playlist("organ0", 6, save="Church")
    next_day(monkeypatch)
    refresh, both, calls = PlaylistManager.refresh, Barrier(2), []

    def meeting(*arguments, **options):
        calls.append(options)
        with suppress(BrokenBarrierError):
            both.wait(0.5)
        return refresh(*arguments, **options)

    monkeypatch.setattr(PlaylistManager, "refresh", meeting)
    with Library(shelf.folder) as other, ThreadPoolExecutor() as pool:
        assert list(pool.map(Library.refresh_all, [shelf, other])) == [[], []]
    assert len(calls) == 1


def test_nothing_is_due_while_there_is_no_music(empty_library):
    schedule = empty_library.schedule
    assert (schedule.claim_refresh(), schedule.claim_mixes()) == (False, False)


def test_mixes_are_due_until_they_are_made_and_again_for_other_music(shelf, clock):
    schedule = shelf.schedule
    assert (schedule.claim_mixes(), schedule.claim_mixes()) == (True, False)
    clock(1)
    assert schedule.claim_mixes()
    schedule.make_mixes()
    clock(60)
    assert not schedule.claim_mixes()
    shelf.forget("dance0")
    assert schedule.claim_mixes()
