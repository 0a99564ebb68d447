from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from segue.errors import EmptyLibraryError, ServerError
from segue.servers.client import contract, jellyfin, subsonic
from segue.store import Store
from segue.store.ratings import Rating
from tests.servers.catalogue import make_copies
from tests.servers.days import next_day
from tests.servers.fixtures import connect, ids
from tests.servers.navidrome import Navidrome, envelope
from tests.servers.stand_in import HANG_UP, MediaFile, Reply


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    for module in (contract, jellyfin, subsonic):
        monkeypatch.setattr(module, "PAGE", 10)


def songs_of(library, track_ids=None):
    """Return the songs of some tracks, or of all that the one server has."""
    with closing(Store(library.folder)) as store:
        [server] = store.servers.all()
        track_ids = track_ids or store.server_songs.all_track_ids(server.id)
        return store.server_songs.of_tracks(server.id, track_ids)


def tracks_of(library, item, its_id):
    with closing(Store(library.folder)) as store:
        [server] = store.servers.all()
        return store.server_songs.track_ids(server.id, item, its_id)


def mapping(library):
    """Return the server's id for each title."""
    songs = songs_of(library)
    return {track.title: songs[track.id][0].song for track in library.tracks_by_id(songs)}


def truth(server):
    return {file.title: file.id for file in server.files.values()}


def rewriting(server, *pairs):
    """Have the server misread what it is asked."""

    def interfere(request):
        for old, new in pairs:
            target, body = (
                request.target.replace(old, new),
                request.body.replace(old.encode(), new.encode()),
            )
            request = request._replace(target=target, body=body)
        return server.answer(request)

    server.interfere = interfere


def test_every_song_is_mapped_both_ways(shelf, stand_in):
    connect(shelf, stand_in)
    stand_in.add(MediaFile("/music/new.mp3", "New", size=7, duration=100))
    del stand_in.files[stand_in.titled("dance15").id]
    report = shelf.sync()
    assert (report.songs, report.matched, report.not_on_server) == (48, 47, 1)
    assert "matched 47 of 48 songs" in report.lines()[0]
    assert report.lines()[1].startswith("Not in Segue's library: 1 song, such as ")
    assert mapping(shelf) | {"New": stand_in.titled("New").id} == truth(stand_in)
    file = stand_in.titled("organ5")
    assert tracks_of(shelf, "song", file.id) == ids(shelf, "organ5")
    for item, its_id in (("album", file.album_id), ("artist", file.artist_id)):
        found = tracks_of(shelf, item, its_id)
        assert sorted(found) == sorted(ids(shelf, "artist:organ band 1"))
    assert tracks_of(shelf, "song", file.album_id) == []


def test_new_ids_replace_the_old(shelf, stand_in):
    connect(shelf, stand_in)
    shelf.sync()
    old = stand_in.titled("organ0").id
    stand_in.renumber()
    assert shelf.sync().warnings() == []
    assert mapping(shelf) == truth(stand_in)
    assert tracks_of(shelf, "song", old) == []


def test_a_copy_on_the_server_stands_for_the_recording(shelf, navidrome):
    (own,), (copy,) = ids(shelf, "organ0"), ids(shelf, "organ1")
    make_copies(shelf, own, copy)
    connect(shelf, navidrome)
    shelf.sync()
    assert [each.track_id for each in songs_of(shelf, [copy])[copy]] == [copy, own]
    del navidrome.files[navidrome.titled("organ0").id]
    shelf.upload(shelf.tracks_by_id([own]), "One")
    assert navidrome.titles() == {"One": ["organ1"]}


def test_stars_ratings_and_plays_come_in_and_follow_changes(shelf, stand_in, store):
    def opinion(title):
        return store.ratings.opinions().get(ids(shelf, title)[0])

    played = {"plays": 7, "played": "2026-03-04T05:06:07.1234567Z"}
    stand_in.titled("organ0").opinions = {"owner": {"rating": 2, "starred": True} | played}
    stand_in.titled("organ1").opinions = {"owner": {"starred": True}}
    stand_in.titled("organ2").opinions = {"guest": {"rating": 1}}
    connect(shelf, stand_in)
    report = shelf.sync()
    when = datetime(2026, 3, 4, 5, 6, 7, 123456, UTC).timestamp()
    assert (report.rated, report.played) == (2, 1)
    assert [opinion(f"organ{n}") for n in range(3)] == [(2, 7, 0, when), (5, 0, 0, None), None]

    with closing(Store(shelf.folder)) as store:
        store.ratings.replace("a later table", {ids(shelf, "organ0")[0]: Rating(4)})
    stand_in.titled("organ1").opinions = {}
    shelf.sync()
    assert (opinion("organ0").stars, opinion("organ1")) == (4, None)
    stand_in.titled("organ0").opinions["owner"]["rating"] = 1
    shelf.sync()
    assert opinion("organ0")[:2] == (1, 7)


@pytest.mark.parametrize("mishap", ["down", "breaks off", "fails", "half", "empty"])
def test_a_server_in_trouble_removes_nothing(shelf, stand_in, mishap):
    for file in stand_in.files.values():
        file.opinions = {"owner": {"rating": 4}}
    connect(shelf, stand_in)
    shelf.sync()
    before, asked = mapping(shelf), len(stand_in.requests)
    if mishap in ("half", "empty"):
        stand_in.files = dict(list(stand_in.files.items())[: 24 * (mishap == "half")])
        assert "Nothing was removed" in shelf.sync().lines()[-1]
    else:
        reply = HANG_UP if mishap == "breaks off" else Reply(503)
        stand_in.interfere = lambda _: len(stand_in.requests) > asked + 2 and reply
        stand_in.renumber()
        if mishap == "down":
            stand_in.stop()
        with pytest.raises(ServerError):
            shelf.sync()
    assert mapping(shelf) == before
    assert {track.rating for track in shelf.tracks()} == {4}


def test_a_rating_outlasts_the_absence_of_one_of_two_copies(shelf, navidrome):
    rated = navidrome.add(
        replace(navidrome.titled("organ0"), id="", opinions={"owner": {"rating": 4}})
    )
    connect(shelf, navidrome)
    shelf.sync()
    del navidrome.files[rated.id]
    assert (shelf.sync().absent, shelf.tracks_of("organ0")[0].rating) == (1, 4)


def test_a_song_that_stays_away_loses_its_id_but_not_its_rating(shelf, navidrome, monkeypatch):
    navidrome.titled("organ0").opinions = {"owner": {"rating": 4}}
    connect(shelf, navidrome)
    shelf.sync()
    del navidrome.files[navidrome.titled("organ0").id]
    assert shelf.sync().absent == 1
    next_day(monkeypatch, 8)
    assert (shelf.sync().absent, mapping(shelf)) == (0, truth(navidrome))
    assert shelf.tracks_of("organ0")[0].rating == 4


@pytest.mark.parametrize(
    "misreadings",
    [
        [("songCount=10", "songCount=3"), ("limit=10", "limit=3")],
        [
            ("songOffset", "x"),
            ("songCount=10", "songCount=99"),
            ("startIndex", "x"),
            ("limit", "y"),
        ],
    ],
    ids=["gives less than a page", "gives all at once"],
)
def test_odd_paging_loses_no_song(shelf, stand_in, misreadings):
    connect(shelf, stand_in)
    rewriting(stand_in, *misreadings)
    assert (shelf.sync().warnings(), mapping(shelf)) == ([], truth(stand_in))


@pytest.mark.parametrize(
    "misreading", [("songOffset", "x"), ("query=", "query=zz"), ("search3", "x")]
)
def test_albums_are_walked_where_the_search_will_not_do(shelf, navidrome, misreading):
    connect(shelf, navidrome)
    rewriting(navidrome, misreading)
    assert (shelf.sync().songs, mapping(shelf)) == (48, truth(navidrome))


def test_a_server_that_only_ever_gives_the_first_page_is_named(shelf, stand_in):
    connect(shelf, stand_in)
    rewriting(stand_in, ("ffset", "x"), ("startIndex", "x"))
    report = shelf.sync()
    assert 10 <= report.matched < 48
    assert "the same page again" in report.lines()[-1]


def test_a_listing_without_end_is_refused(shelf, stand_in, monkeypatch):
    connect(shelf, stand_in)
    monkeypatch.setattr(contract, "MOST_SONGS", 25)
    with pytest.raises(ServerError, match="limit of 25 songs"):
        shelf.sync()


def test_fields_of_any_type_are_read_or_passed_over(shelf, navidrome):
    connect(shelf, navidrome)
    good = navidrome.child(navidrome.titled("organ0"), "owner")
    good |= {"id": 7, "size": str(good["size"]), "userRating": "9", "played": "0001-01-01T00:00:00"}
    odd = {"id": "\ud800", "title": 1999, "size": 1e400, "duration": {}, "path": ["x"], "played": 3}
    songs = [good, odd, {"title": "no id"}, None, {"id": "film", "isVideo": True}]
    navidrome.interfere = lambda request: envelope(
        {"searchResult3": {"song": songs if request.parameters["songOffset"] == ["0"] else None}}
    )
    assert (shelf.sync().songs, mapping(shelf)) == (2, {"organ0": "7"})
    assert shelf.tracks_of("organ0")[0].rating == 5


def test_an_empty_library_has_nothing_to_sync(empty_library):
    with Navidrome() as server:
        connect(empty_library, server)
        with pytest.raises(EmptyLibraryError):
            empty_library.sync()
