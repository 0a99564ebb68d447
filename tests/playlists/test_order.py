from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.playlists.order import flow
from tests.indexes import clustered, index_of


def ordered(index, artists=None, gap=0):
    keys = [frozenset(name) for name in artists or [""] * len(index)]
    return flow(index, index.points, keys, gap)


@pytest.mark.parametrize("longest_leg", [7, 1000])
def test_points_on_a_line_come_in_order(longest_leg, monkeypatch):
    monkeypatch.setattr("segue.playlists.order.LONGEST_LEG", longest_leg)
    places = np.array([0, *1 + np.random.default_rng(0).permutation(59)])
    assert places[ordered(index_of(places))].tolist() == list(range(60))


def test_short_lists_are_near_the_best_of_all_orders():
    ratios = []
    orders = np.array([(0, *rest) for rest in permutations(range(1, 8))])
    for seed in range(20):
        index = index_of(np.random.default_rng(seed).random((8, 3)))
        squares = index.pairwise(index.points) ** 2
        order = ordered(index)
        best = squares[orders[:, :-1], orders[:, 1:]].sum(axis=1).min()
        ratios.append(squares[order[:-1], order[1:]].sum() / best)
    assert np.mean(ratios) < 1.05


def test_artists_are_spaced_though_their_tracks_sound_alike():
    groups = np.repeat(np.arange(12), 5)
    order = ordered(clustered(groups, spread=0.3), [chr(97 + group) for group in groups], gap=3)
    assert all(len(set(groups[order[i : i + 4]])) == 4 for i in range(57))


@given(
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from("abc")), min_size=1), st.integers(0, 6)
)
def test_every_track_is_kept_and_the_first_stays(tracks, gap):
    places, artists = zip(*tracks, strict=True)
    order = ordered(index_of(places), artists, gap)
    assert order[0] == 0
    assert sorted(order) == list(range(len(tracks)))


def test_the_product_of_vectors_gives_the_methods_own_distances():
    index = clustered([0, 0, 1, 2])
    expected = [index.distances(point) for point in index.points]
    np.testing.assert_allclose(index.pairwise(index.points), expected, atol=1e-6)
