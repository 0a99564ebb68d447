import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import InputError
from segue.radio.strategies import STRATEGIES, strategy_named
from tests.indexes import Axes, clustered, index_of

every_strategy = pytest.mark.parametrize("name", [*STRATEGIES, "s2:1,0.5,1,2"])
INDEXES = [clustered(np.arange(60) % 3), index_of(np.random.default_rng(0).normal(size=(60, 3)))]


def nothing(index):
    return np.zeros(len(index), bool)


@every_strategy
@given(
    index=st.sampled_from(INDEXES),
    verdicts=st.lists(st.tuples(st.integers(0, 59), st.booleans(), st.booleans()), max_size=40),
)
def test_replaying_gives_the_same_ranking_as_living_through_it(name, index, verdicts):
    live, replayed = (strategy_named(name)(index, 7) for _ in range(2))
    for row, liked, pinned in verdicts:
        live.ranked(nothing(index), 3)
        for strategy in (live, replayed):
            strategy.rate(index.points[row], liked, pinned=pinned)
    np.testing.assert_allclose(live.costs(), replayed.costs(), rtol=1e-4, atol=1e-5)


@every_strategy
def test_ranks_each_available_row_once(name):
    index = index_of(np.arange(20).reshape(10, 2), missing=[4])
    strategy = strategy_named(name)(index, 0)
    strategy.rate(np.float32([-1, 3]), True, pinned=True)
    strategy.rate(index.points[7], False)
    excluded = np.isin(np.arange(10), [0, 7])
    ranking = strategy.ranked(excluded, 99)
    assert sorted(ranking) == [1, 2, 3, 5, 6, 8, 9]
    assert list(strategy.ranked(excluded, 2)) == list(ranking[:2])
    assert len(strategy.ranked(~nothing(index), 5)) == 0


@every_strategy
@pytest.mark.parametrize("tracks", [1, 2, 5])
@pytest.mark.parametrize("verdicts", [[], [False] * 20, [True, False] * 20])
def test_identical_tracks_have_finite_costs(name, tracks, verdicts):
    index = index_of(np.ones((tracks, 2)))
    strategy = strategy_named(name)(index, 0)
    for liked in verdicts:
        strategy.rate(index.points[0], liked)
    assert np.isfinite(strategy.costs()).all()
    assert len(strategy.ranked(nothing(index), 9)) == tracks


class Counting(Axes):
    rows = 0

    def distances(self, fit, point, points):
        self.rows += len(points) == 2000
        return super().distances(fit, point, points)


@pytest.mark.parametrize(("name", "most"), [("gp", 128), ("s2", 1000)])
def test_a_long_history_costs_a_bounded_number_of_rows(name, most):
    index = index_of(np.arange(2000), Counting(1))
    strategy = strategy_named(name)(index, 0)
    for step in range(5000):
        strategy.rate(index.points[step % 2000], step % 3 > 0)
    assert index.method.rows == 0
    strategy.ranked(nothing(index), 1)
    assert 0 < index.method.rows <= most
    index.method.rows = 0
    strategy.rate(index.points[0], False)
    strategy.ranked(nothing(index), 1)
    strategy.ranked(nothing(index), 1)
    assert index.method.rows == 1


def test_the_fixed_list_follows_the_seeds_alone():
    index = index_of([0, 1, 3, 8, 10])
    strategy = strategy_named("Fixed")(index, 0)
    strategy.rate(np.float32([0.4]), True, pinned=True)
    strategy.rate(np.float32([10.5]), True, pinned=True)
    strategy.rate(index.points[2], True)
    assert list(strategy.ranked(nothing(index), 5)) == [0, 4, 1, 3, 2]


@pytest.mark.parametrize("name", ["s3", "s2:1,1,1", "s2:1,1,1,0", "gp:1,1,1,5", "s1:-1,1,1,5", ""])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(InputError, match="Choose from: gp, s1, s2"):
        strategy_named(name)


@every_strategy
@pytest.mark.parametrize("verdicts", [1, 130])
@pytest.mark.parametrize("liked", [True, False])
def test_supposing_foretells_a_verdict_and_leaves_no_trace(name, verdicts, liked):
    index = INDEXES[0]
    asked, told, untouched = (strategy_named(name)(index, 7) for _ in range(3))
    for strategy in (asked, told, untouched):
        for turn in range(verdicts):
            strategy.rate(index.points[turn % 60], turn % 3 == 0, pinned=not turn)
    told.rate(index.points[5], liked)
    with asked.supposing(index.points[5], liked) as supposed:
        np.testing.assert_allclose(supposed.costs(), told.costs(), rtol=1e-4, atol=1e-5)
    for strategy in (asked, untouched):
        strategy.rate(index.points[9], not liked)
    np.testing.assert_allclose(asked.costs(), untouched.costs(), rtol=1e-4, atol=1e-5)
