from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.store.albums import AlbumEntry, in_playing_order

# Each is a path, an album tag, a disc and a track number, in the order that they should play.
ALBUMS = {
    "tags alone": [("z", "A", 1, 1), ("y", "A", 1, 2), ("x", "A", 2, 1), ("w", "A", 10, 1)],
    "disc folders": [("CD1/b", "A", None, 1), ("CD1/a", "A", None, 2), ("CD2/a", "A", None, 1)],
    "every disc the first": [
        ("Disc 2/a", "A", 1, 1),
        ("Disc 2/b", "A", 1, 2),
        ("cd10/a", "A", 1, 1),
    ],
    "disc in the title": [
        ("c", "A [CD 1]", None, 1),
        ("b", "A [CD 1]", None, 2),
        ("a", "A (Disc 2)", None, 1),
    ],
    "all in the first folder": [("CD1/b", "A", 1, 1), ("CD1/c", "A", 1, 2), ("CD1/a", "A", 2, 1)],
    "sides": [(f"Side {side}/{9 - n}", "A", None, n) for side in "AB" for n in (1, 2)],
    "filed by artist": [
        ("Zed/A/x", "A", None, 1),
        ("Abe/A/x", "A", None, 2),
        ("Max/A/x", "A", None, 3),
    ],
    "names alone": [
        ("2 b", "A", None, None),
        ("10 a", "A", None, None),
        ("bonus", "A", None, None),
    ],
    "a bonus with no number": [("b", "A", None, 1), ("c", "A", 1, 2), ("a", "A", None, None)],
}


def entries_of(name):
    return [
        AlbumEntry(id, id, Path("/music", f"{path}.flac"), None, None, None, *tags)
        for id, (path, *tags) in enumerate(ALBUMS[name])
    ]


@pytest.mark.parametrize("name", ALBUMS)
@given(data=st.data())
def test_an_album_plays_in_order_however_it_was_scanned(name, data):
    ordered = in_playing_order(data.draw(st.permutations(entries_of(name))))
    assert [entry.track_id for entry in ordered] == list(range(len(ordered)))


def test_a_disc_gets_the_number_of_its_folder():
    ordered = in_playing_order(entries_of("every disc the first"))
    assert [entry.disc_number for entry in ordered] == [2, 2, 10]
