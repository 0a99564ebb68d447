import numpy as np

from segue.radio.strategies import strategy_named
from segue.radio.strategies.neighbours import MEMORY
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
