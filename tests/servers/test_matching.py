import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue.servers.client.contract import Song
from segue.servers.client.songs import SongMatch, SongMatcher
from tests.servers.catalogue import catalogue, make_copies

BLUE = {"artist": "Miles Davis", "album": "Kind of Blue", "title": "So What"}
PATH = "Miles Davis/Kind of Blue/01 - So What.flac"


@pytest.fixture
def add(empty_library):
    return lambda path, *more, **tags: catalogue(empty_library, f"/srv/music/{path}", *more, **tags)


@pytest.fixture
def match(empty_library):
    return lambda path="", **fields: SongMatcher(empty_library._store).match(
        Song("id", path, **{"size": 1000, "duration": 200} | fields)
    )


@pytest.mark.parametrize("mount", ["", "/music/", "/mnt/user/x/", "D:\\Media\\", "//nas/share/"])
def test_a_path_matches_wherever_the_music_is_mounted(add, match, mount):
    track = add(PATH, **BLUE)
    add("Other/Kind of Blue/01 - So What.flac")
    path = mount + (PATH.replace("/", "\\") if "\\" in mount else PATH)
    assert match(path) == SongMatch("path", track, True)
    assert match(path.upper(), size=1001) == SongMatch("path", track, False)


def test_the_size_outweighs_a_length_that_was_estimated(add, match):
    track = add(PATH, **BLUE)
    assert match(PATH, duration=950).track_id == track
    assert match(PATH, duration=950, size=5) == "unknown"


def test_a_made_up_path_does_not_lead_to_another_edition(add, match):
    first, remaster = add(PATH, **BLUE), add("Miles/Blue (2009)/1.flac", 1500, 201, **BLUE)
    assert match(PATH, **BLUE) == SongMatch("path", first, True)
    assert match(PATH, size=1500, **BLUE) == SongMatch("tags", remaster, True)


def test_a_musicbrainz_id_matches_other_tags_and_encodings(add, match):
    album = add("a.flac", musicbrainz_recording="AB-1", **BLUE)
    best_of = add("b.flac", 2000, musicbrainz_recording="ab-1", **BLUE | {"album": "Best of"})
    assert match(musicbrainz="ab-1", size=2000) == SongMatch("musicbrainz", best_of, True)
    assert match(musicbrainz="ab-1", size=5, album="Kind Of Blue") == SongMatch(
        "musicbrainz", album, False
    )
    assert match(musicbrainz="ab-1", size=5) == "ambiguous"
    assert match(musicbrainz="ab-1", size=5, duration=30) == "unknown"


def test_tags_match_as_servers_dress_them_up(add, match):
    track, untagged = add("x/1.flac", track_number=1, **BLUE), add("y/take 3.wav", 3000)
    for title in ("So What (Take 2)", "SÃ³ WhÃ¤t"):
        assert match("made/up.flac", number=1, **BLUE | {"title": title}).track_id == track
    unknown = {"artist": "[Unknown Artist]", "album": "[Unknown Album]"}
    assert match("a/b/take 3.wav", title="take 3", size=3000, **unknown).track_id == untagged
    assert match("a.opus", size=77, **BLUE) == SongMatch("tags", track, False)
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
    assert match(PATH, **BLUE).track_id in tracks


def test_a_disc_image_is_no_track_unless_the_server_divides_it_too(add, match):
    image = "Trio/Live at Home/image.flac"
    tracks = [add(image, 9000, 100, span=(100 * n, None), title=f"Part {n}") for n in range(3)]
    assert match(image, size=9000, duration=300) == "cue"
    assert match("[Unknown Artist]/[Unknown Album]/image.flac", size=9000, duration=300) == "cue"
    assert match(image, size=9000, duration=100, title="Part 1").track_id == tracks[1]


def test_the_work_for_a_song_does_not_grow_with_its_namesakes(empty_library, add, monkeypatch):
    with empty_library._store.transaction():
        tracks = [add(f"Band {n}x/Album {n}x/01.wav", title="Track 01") for n in range(300)]
    matcher, compared = SongMatcher(empty_library._store), []
    monkeypatch.setattr("segue.servers.client.songs._fits", lambda *pair: not compared.append(1))
    for n, track in enumerate(tracks):
        song = Song("id", f"/music/Band {n}x/Album {n}x/01.wav", "Track 01", size=1000)
        assert matcher.match(song).track_id == track
        assert not isinstance(matcher.match(song._replace(path="01.wav")), SongMatch)
    assert len(compared) == 300


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.builds(Song, st.text(), st.text(), st.text(), st.text(), st.text(), size=st.just(1000)))
def test_an_unrelated_song_of_the_same_size_is_unknown(empty_library, add, song):
    if not empty_library.count():
        add(PATH, **BLUE)
    assert SongMatcher(empty_library._store).match(song) == "unknown"
