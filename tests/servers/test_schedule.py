import pytest

from segue.web import scheduler
from segue.web.jobs import Jobs
from tests.programs import eventually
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
    known, seen = set(), []
    for day in range(3):
        stand_in.titled("dance5").opinions = {"owner": {"plays": day + 1}}
        assert (len(shelf.servers.due()), shelf.refresh_all(), shelf.servers.due()) == (1, [], [])
        seen.append(stand_in.titles())
        assert seen[-1].items() >= (expected(shelf) | {"Theirs": ["dance0"]}).items()
        assert shelf._store.ratings.opinions()[ids(shelf, "dance5")[0]].listens == day + 1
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
    assert len(shelf.servers.due()) == (mishap == "down")


def test_a_running_server_takes_up_a_new_connection_and_tries_again(shelf, navidrome, monkeypatch):
    monkeypatch.setattr(scheduler, "CHECK_SECONDS", 0.01)
    keeper = scheduler.Scheduler(shelf, scans := Jobs("scan", shelf.folder))
    refreshes = keeper._refresher
    keeper.start(watch=False)
    try:
        eventually(lambda: refreshes.ended)
        scans.busy = True
        connect(shelf, navidrome)
        navidrome.stop()
        scans.busy = False
        eventually(lambda: "Cannot reach" in refreshes.news.get("notice", ""))
        navidrome.start()
        eventually(lambda: not shelf.servers.due())
    finally:
        keeper.stop()
    assert navidrome.titles() == expected(shelf)


def test_the_waits_between_tries_double():
    retries = scheduler._Retries()
    assert [check for check in range(200) if retries.is_time({1})] == [0, 12, 36, 84, 180]
    assert (retries.is_time(set()), retries.is_time({1})) == (False, True)
