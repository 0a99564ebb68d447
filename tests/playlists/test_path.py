import numpy as np
import pytest

from segue.errors import InputError
from segue.playlists.path import _route


@pytest.mark.parametrize(("stops", "between"), [(41, 3), (41, 39), (901, 9), (901, 449), (3, 1)])
def test_stops_on_a_line_are_evenly_spaced(stops, between):
    places = np.linspace(0, 1, stops, dtype=np.float32)
    distances, clash = np.abs(places[:, None] - places), np.zeros((stops, stops), bool)
    route = _route(distances, places, clash, 3, between)
    assert route == list(range(0, stops, (stops - 1) // (between + 1)))


@pytest.mark.parametrize("n", [2, 3, 12, 48])
def test_a_path_has_its_ends_and_no_track_twice(shelf, n):
    path = shelf.path("organ0", "dance0", n)
    assert (path[0].title, path[-1].title, len(set(path)), len(path)) == ("organ0", "dance0", n, n)
    assert path.notice is None


def test_a_path_never_turns_back_and_spaces_its_artists(shelf):
    path = shelf.path("organ0", "dance0", 10)
    first, last = (
        {match.track: match.similarity for match in shelf.similar(end, 47)}
        for end in (path[0], path[-1])
    )
    lead = [last[track] - first[track] for track in path[1:-1]]
    assert lead == sorted(lead)
    assert all(len({track.artist for track in path[i : i + 4]}) == 4 for i in range(7))


def test_filters_bind_all_but_the_ends(shelf):
    path = shelf.path("organ0", "dance0", 30, genre="rock")
    assert [track.genre for track in path] == ["Baroque", *["Folk Rock"] * 16, "Techno"]
    assert "Found only 18 tracks" in path.notice


def test_a_path_needs_two_ends(shelf):
    with pytest.raises(InputError, match="two different"):
        shelf.path("organ0", "organ0")
    with pytest.raises(InputError, match="at least 2"):
        shelf.path("organ0", "organ1", 1)
