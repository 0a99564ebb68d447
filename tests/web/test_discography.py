"""Artists, albums and mixes through the API."""

import shutil
from contextlib import closing

import pytest

import segue
from segue.store import Store
from tests.music import song, write
from tests.programs import eventually
from tests.web.conftest import running
from tests.web.records import MARKUP, PRELUDES, RATE, records

__all__ = ["records"]


@pytest.fixture
def library(records, tmp_path, workers):
    with segue.Library(shutil.copytree(records, tmp_path / "copy")) as library:
        yield library


@pytest.fixture
def store(library):
    with closing(Store(library.folder)) as opened:
        yield opened


@pytest.fixture
def get(library):
    with running(library) as client:
        yield lambda path, **query: client.get(path, params=query).json()


def column(rows, name):
    return [row[name] for row in rows]


def test_names_are_found_by_their_own_words_only(get):
    assert column(get("artists", q="shi"), "name") == ["Day Shift", "Night Shift"]
    assert column(get("artists", q="FREDERIC"), "name") == ["Frédéric Chopin"]
    assert column(get("albums", q="live nig"), "title") == ["Night Shift Live"]
    for text in ("floor", "", '"*'):
        assert get("artists", q=text) == get("albums", q=text) == []


def test_an_album_is_in_order_across_its_discs_as_a_page_and_as_a_seed(get, library):
    album = get(f"tracks/{library.track('No. 6').id}/album")
    assert column(album["tracks"], "title") == PRELUDES
    assert column(album["tracks"], "disc_number") == [1, 1, 1, 1, 2, 2, 2]
    assert get(f"albums/{album['id']}") == album
    assert [track.title for track in library.tracks_of("album:preludes")] == PRELUDES


def test_a_second_copy_of_an_album_doubles_nothing(get, library, tmp_path):
    for n in (3, 4, 5):
        tags = {"title": f"Floor {n}", "artist": "Day Shift", "album": "Day Shift Live"}
        write(tmp_path / f"lossy/{n}.mp3", song("dance", n, 21, RATE), RATE, **tags)
    library.add(tmp_path / "lossy")
    artist = get("artist", name="day shift")
    [album] = artist["albums"]
    assert [path[-6:] for path in column(get(f"albums/{album['id']}")["tracks"], "path")] == [
        f"{n}.flac" for n in (3, 4, 5)
    ]
    assert artist["length"] == len(get("artist/tracks", name="day shift")["tracks"]) == 3


def test_a_track_on_two_albums_has_its_place_on_each(get, library, tmp_path):
    for place, n in enumerate([5, 0], 1):
        tags = {
            "title": f"Hit {place}",
            "artist": f"DJ {n}",
            "album": "Hits 9",
            "track": str(place),
        }
        write(tmp_path / f"hits/{n}.flac", song("dance", n, 21, RATE), RATE, **tags)
    library.add(tmp_path / "hits")
    [hits] = get("albums", q="hits")
    assert (hits["artist"], hits["artists"], library.count()) == ("Various artists", [], 16)
    assert column(get(f"albums/{hits['id']}")["tracks"], "title") == ["Hit 1", "Hit 2"]


def test_guests_composers_and_any_characters_have_a_page(get):
    [track] = get("tracks", q="floor 0")["tracks"]
    assert track["artists"] == ["Night Shift", "Guest"]
    for name, length in {"Guest": 1, "Frédéric Chopin": 7, MARKUP: 1}.items():
        assert get("artist", name=name)["length"] == length
    last = get("artist/tracks", name="Ada Pianist", offset=5, limit=2)
    assert (len(last["tracks"]), last["more"]) == (2, False)


def test_what_is_not_there_is_named(get):
    [track] = get("tracks", q="untagged")["tracks"]
    assert (track["artists"], track["on_album"]) == ([], False)
    assert get(f"tracks/{track['id']}/album") == {"detail": "That track is on no album."}
    assert "no artist “Nobody”" in get("artist/similar", name="Nobody")["detail"]
    assert "no longer" in get("albums/999")["detail"]


def test_the_similar_are_those_of_the_command_line(get, library):
    expected = [each.artist for each in library.similar("artist:night shift", 3)]
    assert column(get("artist/similar", name="Night Shift", limit=3), "name") == expected
    assert expected[0] == "Day Shift"
    [album] = get("albums", q="day")
    assert get(f"albums/{album['id']}/similar")[0]["title"] == "Night Shift Live"


def test_mixes_wait_for_a_scan_and_are_then_made_elsewhere(get, library, monkeypatch, database):
    database.rows("DELETE FROM playlists")
    monkeypatch.setattr("segue.playlists.mixes.manager.MixManager.mixes", None)
    with library.scanner.lock.hold():
        assert get("mixes") == {"mixes": [], "making": False, "scanning": True, "error": None}
    assert get("mixes")["making"]
    mixes = eventually(lambda: get("mixes")["mixes"])
    monkeypatch.undo()
    assert column(mixes, "name") == [mix.name for mix in library.mixes()]
