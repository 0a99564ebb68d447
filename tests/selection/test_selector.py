from pathlib import Path

import pytest

from segue.selection.selector import ArtistSeparation, separation_keys
from segue.track import Track


def track(artist=None, title=None, folder="a", **tags):
    return Track(id=1, path=Path(folder, "x.mp3"), duration=1, artist=artist, title=title, **tags)


@pytest.mark.parametrize(
    ("a", "b", "tied"),
    [
        (track("The Beatles"), track("beatles"), True),
        (track("A feat. B"), track("B"), True),
        (track("!!!"), track("!!!"), True),
        (track(), track(), False),
        (track("Unknown Artist"), track("[unknown]"), False),
        (track("Various Artists"), track("Various Artists"), False),
        (track("A", album_artist="Various"), track("B", album_artist="Various"), False),
        (track("A", album="Now 5"), track("B", album="Now 5"), True),
        (track("A", album="Hits"), track("B", album="Hits", folder="b"), False),
        (track(album="Unknown Album"), track(album="Unknown Album"), False),
    ],
)
def test_what_separates_two_tracks(a, b, tied):
    assert bool(separation_keys(a) & separation_keys(b)) == tied


def test_an_artist_may_return_after_the_gap_but_not_with_the_same_song():
    separation, again = ArtistSeparation(3), track("A", "Song (Part 2)")
    separation.note(track("A", "Song"))
    for early in (3, 2, 1, 0):
        assert separation.shortfall(again, separation_keys(again)) == early
        separation.note(track())
    live = track("A", "Song (Live in Oslo)")
    assert separation.shortfall(live, separation_keys(live))
