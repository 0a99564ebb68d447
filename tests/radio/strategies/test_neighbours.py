"""The strategies of Gärtner et al. 2007, and their adaptive distance."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.radio.strategies import strategy_named
from segue.radio.strategies.contract import Feedback, feature_covariance, typical_distance
from segue.radio.strategies.neighbours import MEMORY, Adaptation, best_weights, subset_weights
from tests.indexes import index_of


def ranking(name, points, liked, skipped, fit=None):
    index = index_of(points, fit=fit)
    strategy = strategy_named(name)(index, 0)
    for verdict, rated in ((True, liked), (False, skipped)):
        for point in rated:
            strategy.rate(np.float32(point).reshape(-1), verdict)
    return list(strategy.ranked(np.zeros(len(index), bool), len(index)))


def test_s1_goes_by_the_nearest_accepted_track_and_ignores_skips():
    # Distances to the nearer of 0 and 10: 3, 1, 4, 2.
    assert ranking("s1", [3, 9, -4, 12], liked=[0, 10], skipped=[9.1]) == [1, 3, 0, 2]


def test_s2_prefers_tracks_whose_nearest_verdict_is_a_yes():
    # 2 is nearest to the accepted 0, but nearer still to the skipped 3.
    assert ranking("s2", [2, -9, -5], liked=[0], skipped=[3]) == [2, 1, 0]


def test_s2_falls_back_on_the_lowest_ratio():
    # The ratios are 2/1, 4/1, 13/10 and 6/3 less a little.
    assert ranking("s2", [2, 4, 13, 6.1], liked=[0], skipped=[3]) == [2, 3, 0, 1]


def test_adaptation_drops_a_useless_feature_at_the_vth_skip():
    points = [[0.1, 30], [3, 0]]
    liked, skipped = [[0, 0], [0, 9]], [[5, 0], [5, 9]]
    fit = {"feature_covariance": np.eye(2)}
    assert ranking("s1:1,1,1,3", points, liked, skipped, fit) == [1, 0]
    assert ranking("s1:1,1,1,2", points, liked, skipped, fit) == [0, 1]


def test_old_verdicts_are_forgotten_unless_pinned():
    index = index_of([0, 10, 20])
    strategy = strategy_named("s1")(index, 0)
    strategy.rate(index.points[0], True, pinned=True)
    strategy.rate(index.points[1], True)
    for _ in range(MEMORY - 2):
        strategy.rate(index.points[2], True)
    assert list(strategy.costs()) == [0, 0, 0]
    strategy.rate(index.points[2], True)
    assert list(strategy.costs()) == [0, 10, 0]


def plain_scores(points, liked, skipped, vector):
    """Section 3.3 of the paper, one subset and one track at a time."""
    table = np.abs(points[:, None] - points).astype(float)
    pairs = np.triu_indices(len(points), 1)
    table /= table[pairs].std(axis=0)
    scores = {}
    for subset in list(product([False, True], repeat=points.shape[1]))[1:]:
        distance = table[:, :, list(subset)].sum(axis=2)
        distance /= distance[pairs].std()
        sums = [
            sum(min((distance[a, b] for b in others if a != b), default=0) for a in tracks)
            for tracks, others in ((liked, liked), (skipped, skipped), (liked, skipped))
        ]
        scores[subset] = vector[0] * sums[0] + vector[1] * sums[1] - vector[2] * sums[2]
    return scores


@settings(max_examples=12)
@given(
    seed=st.integers(0, 999),
    liked=st.integers(1, 8),
    skipped=st.sampled_from([1, 2, 5, 30]),
    vector=st.sampled_from([(1, 1, 1), (0, 0, 1), (1, 0, 1), (0, 1, 1), (2, 0.5, 1)]),
)
def test_the_search_agrees_with_a_plain_loop(seed, liked, skipped, vector):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(40, 9)) @ rng.normal(size=(9, 9))).astype(np.float32)
    covariance = np.cov(np.abs(points[:, None] - points)[np.triu_indices(40, 1)].T, bias=True)
    index = index_of(points, fit={"feature_covariance": covariance})
    verdicts = [Feedback(points[row], row < liked, False) for row in range(liked + skipped)]
    chosen = best_weights(index, verdicts, Adaptation(*vector, 5)) > 0
    scores = plain_scores(points, range(liked), range(liked, liked + skipped), vector)
    assert len(scores) == 511
    assert scores[tuple(chosen)] == pytest.approx(min(scores.values()), abs=1e-3)


def test_centring_stops_a_feature_from_winning_by_its_low_mean():
    # Nearly all tracks agree on the second feature. Only the first tells the verdicts apart.
    points = np.c_[np.arange(100), np.arange(100) > 95]
    index = index_of(points)
    verdicts = [Feedback(index.points[row], row < 50, False) for row in (0, 4, 70, 75)]
    assert list(best_weights(index, verdicts, Adaptation(1, 1, 0, 5)) > 0) == [False, True]
    assert best_weights(index, verdicts, Adaptation(1, 1, 0, 5, centred=True))[0] > 0


def test_a_tie_keeps_every_feature():
    index = index_of(np.random.default_rng(0).normal(size=(9, 3)))
    verdicts = [Feedback(index.points[row], row == 0, False) for row in range(5)]
    assert best_weights(index, verdicts, Adaptation(1, 0, 0, 5)).all()


def test_both_normalisations_by_hand():
    # Deviations of 2 and 3 with a correlation of 0.5: the sum of the two has a variance of 3.
    expected = [[1 / 2 / 3**0.5, 1 / 3 / 3**0.5], [1 / 2, 0], [0, 1 / 3]]
    np.testing.assert_allclose(subset_weights(np.float32([[4, 3], [3, 9]])), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("adaptation", "skips"),
    [
        (Adaptation(1, 1, 1, 10), [10, 20, 30]),
        (Adaptation(1, 1, 1, 16, shrinking=True), [16, 24, 28, 30, 31, 32, 33]),
    ],
)
def test_when_it_adapts(adaptation, skips):
    assert [skip for skip in range(1, 34) if adaptation.is_due(skip)] == skips


def test_sampled_spread_is_near_the_closed_form():
    # Between uniform numbers, the distance has a median of 1 − √½ and a variance of 1/18.
    points = np.random.default_rng(0).random((5000, 2))
    assert typical_distance(index_of(points[:, 0])) == pytest.approx(1 - 0.5**0.5, rel=0.1)
    covariance = feature_covariance(index_of(points * [1, 3]))
    np.testing.assert_allclose(covariance * 18, [[1, 0], [0, 9]], rtol=0.2, atol=0.3)
