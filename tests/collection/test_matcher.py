from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue.collection.matcher import SongInfo, SongMatcher, match_by_name
from segue.servers.client.contract import Song
from segue.servers.client.songs import song_info
from tests.servers.catalogue import catalogue, make_copies

BLUE = {"artist": "Miles Davis", "album": "Kind of Blue", "title": "So What"}
PATH = "Miles Davis/Kind of Blue/01 - So What.flac"


@pytest.fixture
def add(empty_library):
    return lambda path, *more, **tags: catalogue(empty_library, f"/srv/music/{path}", *more, **tags)


@pytest.fixture
def match(store):
    """Match a server's song. Return the way, the track and `same_file`, or else the reason."""

    def match(path="", **fields):
        song = Song("id", path, **{"size": 1000, "duration": 200} | fields)
        found = SongMatcher(store).match(song_info(song))
        return (found.outcome, found.track_id, found.same_file) if found.track_id else found.outcome

    return match


@pytest.mark.parametrize("mount", ["", "/music/", "/mnt/user/x/", "D:\\Media\\", "//nas/share/"])
def test_a_path_matches_wherever_the_music_is_mounted(add, match, mount):
    track = add(PATH, **BLUE)
    add("Other/Kind of Blue/01 - So What.flac")
    path = mount + (PATH.replace("/", "\\") if "\\" in mount else PATH)
    assert match(path) == ("path", track, True)
    assert match(path.upper(), size=1001) == ("path", track, False)


def test_the_size_outweighs_a_length_that_was_estimated(add, match):
    track = add(PATH, **BLUE)
    assert match(PATH, duration=950)[1] == track
    assert match(PATH, duration=950, size=5) == "unknown"


def test_a_made_up_path_does_not_lead_to_another_edition(add, match):
    first, remaster = add(PATH, **BLUE), add("Miles/Blue (2009)/1.flac", 1500, 201, **BLUE)
    assert match(PATH, **BLUE) == ("path", first, True)
    assert match(PATH, size=1500, **BLUE) == ("tags", remaster, True)


def test_a_musicbrainz_id_matches_other_tags_and_encodings(add, match):
    album = add("a.flac", musicbrainz_recording="AB-1", **BLUE)
    best_of = add("b.flac", 2000, musicbrainz_recording="ab-1", **BLUE | {"album": "Best of"})
    assert match(musicbrainz="ab-1", size=2000) == ("musicbrainz", best_of, True)
    assert match(musicbrainz="ab-1", size=5, album="Kind Of Blue") == ("musicbrainz", album, False)
    assert match(musicbrainz="ab-1", size=5) == "ambiguous"
    assert match(musicbrainz="ab-1", size=5, duration=30) == "unknown"


def test_tags_match_as_servers_dress_them_up(add, match):
    track, untagged = add("x/1.flac", track_number=1, **BLUE), add("y/take 3.wav", 3000)
    for title in ("So What (Take 2)", "SÃ³ WhÃ¤t"):
        assert match("made/up.flac", number=1, **BLUE | {"title": title})[1] == track
    unknown = {"artist": "[Unknown Artist]", "album": "[Unknown Album]"}
    assert match("a/b/take 3.wav", title="take 3", size=3000, **unknown)[1] == untagged
    assert match("a.opus", size=77, **BLUE) == ("tags", track, False)
    assert match("a.opus", size=77, **BLUE | {"album": "Live at Newport"}) == "unknown"
    assert match("a.opus", size=77, **BLUE | {"title": "So What (Live)"}) == "unknown"


def test_one_size_and_one_title_prove_nothing_against_the_other_tags(add, match):
    add("a/intro.wav", artist="One", album="First", title="Intro")
    assert match("Two/Second/Intro.wav", artist="Two", album="Second", title="Intro") == "unknown"
    assert match("intro.wav", size=5, artist="Two", album="Second", title="Intro") == "unknown"


def test_an_ambiguous_song_stays_unmatched_unless_all_are_copies(empty_library, add, match):
    tracks = [add(f"{folder}/So What.wav", **BLUE) for folder in ("clean", "explicit")]
    assert match(PATH, **BLUE) == match("So What.wav") == match(size=5, **BLUE) == "ambiguous"
    make_copies(empty_library, *tracks)
    assert match(PATH, **BLUE)[1] in tracks


def test_a_disc_image_is_no_track_unless_the_server_divides_it_too(add, match):
    image = "Trio/Live at Home/image.flac"
    tracks = [add(image, 9000, 100, span=(100 * n, None), title=f"Part {n}") for n in range(3)]
    assert match(image, size=9000, duration=300) == "cue"
    assert match("[Unknown Artist]/[Unknown Album]/image.flac", size=9000, duration=300) == "cue"
    assert match(image, size=9000, duration=100, title="Part 1")[1] == tracks[1]


def test_the_work_for_a_song_does_not_grow_with_its_namesakes(store, add, monkeypatch):
    tracks = [add(f"Band {n}x/Album {n}x/01.wav", title="Track 01") for n in range(300)]
    matcher, compared = SongMatcher(store), []
    monkeypatch.setattr("segue.collection.matcher._fits", lambda *pair: not compared.append(1))
    for n, track in enumerate(tracks):
        song = Song("id", f"/music/Band {n}x/Album {n}x/01.wav", "Track 01", size=1000)
        assert matcher.match(song_info(song)).track_id == track
        assert not matcher.match(song_info(song._replace(path="01.wav"))).track_id
    assert len(compared) == 300


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.builds(Song, st.text(), st.text(), st.text(), st.text(), st.text(), size=st.just(1000)))
def test_an_unrelated_song_of_the_same_size_is_unknown(empty_library, store, add, song):
    if not empty_library.count():
        add(PATH, **BLUE)
    assert SongMatcher(store).match(song_info(song)).outcome == "unknown"


def found(store, **known):
    match = SongMatcher(store).match(SongInfo(**known))
    return match.outcome, [track.id for track in match.tracks]


def test_a_real_path_decides_whatever_the_tags_say(store, add, match):
    track, other = add(PATH, **BLUE), {"artist": "One", "title": "Two", "album": "Three"}
    for path in (PATH, f"../music/{PATH}", f"D:/Music/{PATH}"):
        assert found(store, paths=[path], folder=Path("/srv/music"), **other) == ("path", [track])
    assert match(PATH, size=5, **other) == "unknown"


def test_a_title_picks_a_track_of_a_disc_at_a_real_path(store, add):
    tracks = [add("a/disc.flac", span=(100 * n, None), title=f"Part {n}") for n in range(2)]
    disc = {"paths": ["a/disc.flac"], "folder": Path("/srv/music")}
    assert found(store, **disc, title="part 1") == ("path", tracks[1:])
    assert found(store, **disc, title="Part 9") == ("cue", [])
    assert found(store, **disc) == ("ambiguous", tracks)


def test_each_clue_serves_any_song_that_has_it(store, add):
    studio = add("a.flac", 1000, 200, musicbrainz_recording="ab-1", **BLUE)
    live = add("b.flac", 2000, 400, **BLUE | {"album": "At Newport"})
    names = {"artist": "Miles Davis feat. Bill", "title": "so what", "folder": Path("/")}
    assert found(store, **names) == ("ambiguous", [studio, live])
    assert found(store, **names, album="at newport") == ("tags", [live])
    assert found(store, **names, album="Best of", duration=201) == ("tags", [studio])
    assert found(store, **names, size=2000) == ("tags", [live])
    assert found(store, **names, paths=["gone.mp3"], musicbrainz="ab-1") == (
        "musicbrainz",
        [studio],
    )
    assert found(store, **names, duration=30) == found(store) == ("unknown", [])


def test_a_lost_track_needs_its_exact_length_and_then_a_file_name_will_do(store, add):
    [tagged, untagged] = store.tracks.by_ids([add(PATH, **BLUE), add("Tape/side a.flac")])
    assert match_by_name(store, replace(tagged, path=Path("x.mp3"), duration=200.2)) == tagged
    assert not match_by_name(store, replace(tagged, duration=201))
    assert match_by_name(store, replace(untagged, path=Path("/old/tape/Side A.mp3"))) == untagged
    assert not match_by_name(store, replace(untagged, path=Path("/old/other/side a.mp3")))
