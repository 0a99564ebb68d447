from pathlib import Path

import pytest

from segue.errors import InputError
from segue.selection.criteria import criteria
from segue.track import Track

TRACK = Track(
    id=1,
    path=Path("/music/Bjo\u0308rk/Post [Live]/1.flac"),
    duration=200.2,
    artist="Björk feat. The Brodsky Quartet",
    album_artist="Various Artists",
    genre="Trip-Hop; R'n'B",
    year=1995,
    composer="Vivaldi",
)


@pytest.mark.parametrize(
    ("field", "met", "not_met"),
    [
        ("genre", ["trip hop", "TripHop", "R&B", "rnb", "pop, hop"], ["rip", "hip hop", "hop r&b"]),
        ("artist", ["bjork", "Brodsky Quartet", "various artists", "Vivaldi"], ["Brodsky", "bjo"]),
        ("folder", ["/music/", "/music/Björk", "Björk"], ["/mus", "/music/Björk/Post"]),
        ("pattern", ["[live]", "*.FLAC", "björk/*/?.flac"], ["*.mp3", "[l]"]),
        (
            "year",
            [1995, "1990s", "1990 – 1999", "1995-", "-1995", "1990..1995"],
            ["1996-", "1980s"],
        ),
        ("duration", ["3:20-", "0-3:20", "90s-4m", "-1:00:00", "2 min to 1h"], ["3:21-", "-3m"]),
    ],
)
def test_values_as_people_type_them(field, met, not_met):
    for value in met + not_met:
        assert criteria({field: value}, [Path("/music")])[field].matches(TRACK) == (value in met), (
            value
        )


@pytest.mark.parametrize(
    "values",
    [
        {"year": "95"},
        {"year": "2000-1990"},
        {"duration": "2-8"},
        {"duration": "3:00"},
        {"duration": "-"},
        {"artist": " "},
        {"genre": [["rock"]]},
    ],
)
def test_unclear_values_are_refused(values):
    with pytest.raises(InputError):
        criteria(values)


def test_a_folder_is_known_through_links(tmp_path):
    (tmp_path / "disk" / "talk").mkdir(parents=True)
    (tmp_path / "music").symlink_to(tmp_path / "disk")
    track = Track(id=1, path=tmp_path / "music" / "talk" / "1.mp3", duration=1)
    folder = criteria({"folder": tmp_path / "disk" / "talk"}, [tmp_path / "music"])["folder"]
    assert folder.matches(track)
