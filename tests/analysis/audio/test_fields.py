"""What is made of a tag's text, whatever the format that held it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.audio.fields import KNOWN, LONGEST_TAG, MOST_VALUES, NAMES, Values, file_tags


def tags(**values):
    return file_tags(Values(values.items()))


@pytest.mark.parametrize("name", ["AC/DC", "Singer/Songwriter", "Earth, Wind & Fire", "80s"])
def test_one_name_stays_whole(name):
    found = tags(artist=name, artists=name, genre=name)
    assert found.artists == found.genres == [name]


@pytest.mark.parametrize("text", ["A;B", "A; B;", "A\0B\0", " A ;; B\0A"])
def test_several_names(text):
    found = tags(artist=text, genre=text, composer=text)
    assert found.artists == found.genres == ["A", "B"]
    assert found.artist == found.genre == found.composer == "A; B"


@pytest.mark.parametrize("listed", ["A\0B", "A; B", "A/B"])
def test_a_credit_beside_a_list(listed):
    found = tags(artist="A feat. B", artists=listed)
    assert (found.artist, found.artists) == ("A feat. B", ["A", "B"])


def test_the_album_artist_stands_in_only_where_no_tag_has_an_artist():
    assert tags(albumartist="A; B").artists == ["A", "B"]
    assert file_tags(Values([("TPE2", "Various")]), Values([("Artist", "A")])).artist == "A"


def test_values_are_bounded():
    assert len(tags(genre=";".join(map(str, range(5000)))).genres) == MOST_VALUES


@pytest.mark.parametrize(
    ("values", "field", "right"),
    [
        ({"title": "One; two\nthree"}, "title", "One; two three"),
        ({"date": "2011", "originaldate": "1973-03-01"}, "year", 1973),
        ({"date": "25/03/1987", "originalyear": "0000"}, "year", 1987),
        ({"date": "2999"}, "year", None),
        ({"tracknumber": "03/12"}, "track_number", 3),
        *(({"tracknumber": text}, "track_number", None) for text in ("A1", "0", "9" * 900)),
        ({"movement": "Largo"}, "movement", "Largo"),
        ({"movement": "2"}, "movement", None),
        ({"compilation": "0"}, "compilation", False),
        ({"musicbrainz_albumid": "unknown"}, "musicbrainz_album", None),
        ({"bpm": "120,5"}, "bpm", 120.5),
        *(({"bpm": text}, "bpm", None) for text in ("0", "nan", "inf", "1e99", "65535")),
        ({"replaygain_track_gain": "+0.00 dB"}, "track_gain", 0),
        ({"replaygain_track_gain": "-inf dB"}, "track_gain", None),
        ({"r128_album_gain": "-2944"}, "album_gain", -6.5),
    ],
)
def test_a_value(values, field, right):
    assert getattr(tags(**values), field) == right


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("POPM", {0: None, 1: 1, 64: 2, 128: 3, 196: 4, 255: 5, 51: 1, 204: 4, 186: 3.5}),
        ("WM/SharedUserRating", {0: None, 1: 1, 25: 2, 50: 3, 75: 4, 99: 5, 19: 1}),
        ("FMPS_RATING", {-1: None, 0: None, 0.1: 0.5, 0.6: 3, 1: 5, 7: None}),
        ("RATING", {0: None, 0.8: 4, 1: 1, 4.5: 4.5, 20: 1, 90: 4.5, 100: 5, 999: None}),
    ],
)
def test_stars(name, scale):
    assert {value: tags(**{name: str(value)}).stars for value in scale} == scale


@given(st.binary() | st.text().map(str.encode), st.integers(1, 3000))
def test_any_value_becomes_one_short_line(value, repeats):
    found = tags(**dict.fromkeys(KNOWN, (value * repeats).decode(errors="surrogateescape")))
    for text in [*vars(found).values(), *found.artists, *found.genres]:
        if isinstance(text, str):
            assert 0 < len(text) <= LONGEST_TAG
            assert len(text.splitlines()) == 1
            assert b"\0" not in text.encode()


@pytest.mark.parametrize("field", ["title", "album", "work", "movement"])
def test_a_repeated_text_keeps_each_value_once(field):
    name = NAMES[field][0]
    pairs = [(name, "Caves"), (name, " "), (name, "Desert\0Jungle"), (name, "Caves")]
    assert getattr(file_tags(Values(pairs)), field) == "Caves; Desert; Jungle"
