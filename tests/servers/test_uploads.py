import json
import threading

import pytest

from segue.errors import EditedError, InputError, SeedError, ServerError
from segue.servers.uploads import MOST_TRACKS
from tests.servers.fixtures import connect
from tests.servers.navidrome import Navidrome
from tests.servers.stand_in import HANG_UP, MediaFile, Reply

OLD, NEW = ["organ0", "dance3", "organ2"], ["plucked1", "organ0", "dance9", "dance1"]


@pytest.fixture
def upload(shelf, stand_in):
    connect(shelf, stand_in)
    return lambda titles, name="Mine": shelf.upload(shelf.browse.listed_tracks(titles), name)[0]


def only(server):
    (playlist,) = server.playlists.values()
    return playlist


def writes(request):
    return "createPlaylist" in request.path or (
        request.method == "POST" and "/Playlists" in request.path
    )


def test_it_is_private_and_updated_in_place(shelf, stand_in, upload):
    assert upload(OLD, "Ça & là") == (stand_in.url, "Ça & là", 3, [])
    first = only(stand_in).id
    tracks = shelf.playlist("dance0", 5, upload="ça & LÀ")
    assert stand_in.titles() == {"ça & LÀ": [track.title for track in tracks]}
    assert (only(stand_in).id, only(stand_in).public) == (first, False)
    stand_in.requests.clear()
    shelf.upload(tracks, "ça & LÀ")
    assert not any(writes(request) or b"search3" in request.body for request in stand_in.requests)


def test_what_the_server_lacks_is_left_out_and_named(shelf, stand_in, upload):
    gone = stand_in.files.pop(stand_in.titled("dance3").id)
    assert [track.title for track in upload(OLD).left_out] == ["dance3"]
    with pytest.raises(InputError, match="none of the tracks"):
        upload(["dance3"])
    assert shelf.sort(OLD, upload="Mine").notice == f"Not on {stand_in.url}: 1 track."
    stand_in.add(gone)
    assert (upload(OLD).left_out, stand_in.titles()) == ([], {"Mine": OLD})


def test_the_users_own_playlist_is_never_touched(stand_in, upload):
    stand_in.make_playlist("MINE", OLD)
    with pytest.raises(InputError, match='"MINE" that Segue did not make'):
        upload(OLD)
    assert not any(map(writes, stand_in.requests))


def test_another_users_playlist_is_not_in_the_way(stand_in, upload):
    theirs = stand_in.make_playlist("Mine", OLD, "guest", public=True)
    before = list(theirs.song_ids)
    upload(OLD), upload(NEW)
    assert (len(stand_in.playlists), theirs.song_ids) == (2, before)


@pytest.mark.parametrize("name", ["Mine", "Theirs"])
def test_nor_is_one_that_got_the_id_of_a_deleted_one(stand_in, upload, name):
    upload(OLD)
    only(stand_in).name, only(stand_in).song_ids = name, [stand_in.titled("dance7").id]
    if name == "Mine":
        with pytest.raises(InputError):
            upload(NEW)
    else:
        upload(NEW)
    assert stand_in.titles() == {"Mine": NEW} | {name: ["dance7"]}


@pytest.mark.parametrize(
    "edit", [list.pop, list.reverse, list.clear, lambda ids: ids.append(ids[0])]
)
def test_an_edit_on_the_server_stays_until_the_list_is_deleted(stand_in, upload, edit):
    upload(OLD)
    edit(only(stand_in).song_ids)
    edited = stand_in.titles()
    with pytest.raises(EditedError, match="Rename or delete it"):
        upload(NEW)
    assert stand_in.titles() == edited
    stand_in.playlists.clear()
    upload(NEW)
    assert stand_in.titles() == {"Mine": NEW}


def test_a_song_that_is_gone_or_retagged_is_no_edit(stand_in, upload):
    upload(OLD)
    del stand_in.files[stand_in.titled("dance3").id]
    stand_in.titled("organ2").title = "Renamed"
    upload(NEW)
    assert stand_in.titles() == {"Mine": NEW}


def test_ids_may_change_between_a_sync_and_an_upload(stand_in, upload):
    upload(OLD)
    stand_in.renumber()
    upload(NEW)
    assert stand_in.titles() == {"Mine": NEW}


def test_ids_may_even_pass_to_other_songs(shelf, stand_in, upload):
    shelf.sync()
    files = list(stand_in.files.values())
    for file, its_id in zip(files, reversed(list(stand_in.files)), strict=True):
        file.id = its_id
    stand_in.files = {file.id: file for file in files}
    upload(NEW)
    assert stand_in.titles() == {"Mine": NEW}


def test_a_song_whose_file_navidrome_has_lost_is_left_out(shelf, navidrome):
    connect(shelf, navidrome)
    shelf.sync()
    lost = navidrome.files.pop(navidrome.titled("dance3").id)
    remembering = Navidrome([lost])
    navidrome.interfere = lambda it: it.parameters.get("id") == [lost.id] and remembering.answer(it)
    assert len(shelf.upload(shelf.browse.listed_tracks(OLD), "Mine")[0].left_out) == 1
    assert navidrome.titles() == {"Mine": ["organ0", "organ2"]}


def test_a_failure_at_any_request_leaves_the_old_list_and_the_next_try_works(stand_in, upload):
    for lost_answer in (False, True):
        for step in range(1, 100):
            upload(OLD)
            stand_in.requests.clear()

            def interfere(request, step=step, lost_answer=lost_answer):
                if len(stand_in.requests) == step:
                    return (stand_in.answer(request) and HANG_UP) if lost_answer else Reply(500)
                return None

            stand_in.interfere = interfere
            try:
                upload(NEW)
                break
            except ServerError:
                assert stand_in.titles() == {"Mine": OLD}
            finally:
                stand_in.interfere = lambda request: None
        assert (step > 4, stand_in.titles()) == (True, {"Mine": NEW})


@pytest.mark.parametrize("exists", [False, True])
def test_a_list_is_still_segues_if_the_server_died_before_it_answered(stand_in, upload, exists):
    def die(request):
        if writes(request):
            stand_in.answer(request)
            stand_in.interfere = lambda _: HANG_UP
            return HANG_UP
        return None

    if exists:
        upload(["dance0"])
    stand_in.interfere = die
    with pytest.raises(ServerError):
        upload(OLD)
    stand_in.interfere = lambda _: None
    upload(NEW)
    assert stand_in.titles() == {"Mine": NEW}


def test_a_list_that_jellyfin_emptied_and_failed_to_fill_is_put_back(shelf, jellyfin):
    def empty_it(request):
        if writes(request) and len(json.loads(request.body)["Ids"]) == len(NEW):
            only(jellyfin).song_ids = []
            return Reply(500)
        return None

    connect(shelf, jellyfin)
    shelf.upload(shelf.browse.listed_tracks(OLD), "Mine")
    jellyfin.interfere = empty_it
    with pytest.raises(ServerError):
        shelf.upload(shelf.browse.listed_tracks(NEW), "Mine")
    assert jellyfin.titles() == {"Mine": OLD}


def test_a_server_may_keep_a_song_only_once(shelf, jellyfin):
    jellyfin.version = "10.10.7"
    connect(shelf, jellyfin)
    for titles in (OLD, NEW):
        assert shelf.upload(shelf.browse.listed_tracks(titles * 2), "Mine")[0].tracks == len(titles)


def test_a_long_list_goes_in_one_request(shelf, stand_in, upload):
    tracks = (shelf.tracks() * MOST_TRACKS)[: MOST_TRACKS + 1]
    with pytest.raises(InputError, match="at most 9,000"):
        shelf.upload(tracks, "Long")
    shelf.upload(tracks[1:], "Long")
    assert stand_in.titles() == {"Long": [track.title for track in tracks[1:]]}
    assert sum(map(writes, stand_in.requests)) == 1


def test_a_new_connection_knows_the_lists_of_the_old(shelf, stand_in, upload):
    upload(OLD)
    shelf.disconnect()
    connect(shelf, stand_in)
    upload(NEW)
    assert stand_in.titles() == {"Mine": NEW}


def test_two_uploads_at_once_make_one_list(stand_in, upload):
    threads = [threading.Thread(target=upload, args=[OLD]) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert stand_in.titles() == {"Mine": OLD}


def test_it_goes_to_each_server_even_if_one_is_down(shelf, navidrome, jellyfin):
    connect(shelf, navidrome), connect(shelf, jellyfin)
    shelf.upload(shelf.browse.listed_tracks(OLD), "Both")
    shelf.upload(shelf.browse.listed_tracks(OLD), "One", navidrome.url)
    navidrome.stop()
    with pytest.raises(ServerError, match=f"Cannot reach .* It did go up to {jellyfin.url}"):
        shelf.upload(shelf.browse.listed_tracks(NEW), "Both")
    assert (navidrome.titles(), jellyfin.titles()) == ({"Both": OLD, "One": OLD}, {"Both": NEW})


def test_a_servers_playlist_is_a_seed_as_it_is_now(shelf, stand_in):
    with pytest.raises(SeedError, match="needs a media server"):
        shelf.playlist("server:Sunday")
    connect(shelf, stand_in)
    stand_in.add(MediaFile("/music/new.mp3", "New", size=7, duration=100))
    stand_in.make_playlist("Sunday", ["dance0"], "guest", public=True)
    sunday = stand_in.make_playlist("Sunday", ["organ4", "New", "organ9"])
    assert [track.title for track in shelf.tracks_of("server: sunday")] == ["organ4", "organ9"]
    assert {track.genre for track in shelf.playlist("server:Sunday", 5, save="Like")} == {"Baroque"}
    shelf.sync()
    sunday.song_ids = [stand_in.titled("dance2").id]
    assert {track.genre for track in shelf.refresh_playlist("Like")} == {"Techno"}
    with pytest.raises(SeedError, match='Did you mean "Sunday"'):
        shelf.playlist("server:Sundy")
    sunday.song_ids = [stand_in.titled("New").id]
    with pytest.raises(SeedError, match="no song that is in the library"):
        shelf.playlist("server:Sunday")
    stand_in.stop()
    with pytest.raises(ServerError, match="Cannot reach"):
        shelf.playlist("server:Sunday")
