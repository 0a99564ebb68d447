import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from segue.radio.strategies import gaussian
from segue.radio.strategies.contract import Feedback, typical_distance
from segue.radio.strategies.gaussian import CAPACITY, SHARPNESS, GaussianProcess, Memory
from tests.indexes import Axes, clustered, index_of

GROUPS = np.arange(1200) % 4
INDEX = clustered(GROUPS)


class Session:
    def __init__(self, *seeds, index=INDEX):
        self.strategy, self.played = GaussianProcess(index), np.zeros(len(index), bool)
        for row in seeds:
            self.rate(row, True, pinned=True)

    def rate(self, row, liked, pinned=False):
        self.played[row] = True
        self.strategy.rate(self.strategy.index.points[row], liked, pinned=pinned)

    def hear(self, tracks, accepted_groups):
        """Return the groups of the next tracks."""
        heard = []
        for _ in range(tracks):
            (row,) = self.strategy.ranked(self.played, 1)
            heard.append(GROUPS[row])
            self.rate(row, GROUPS[row] in accepted_groups)
        return np.array(heard)


def outside_means(rows, liked):
    """Between unit vectors, (1 − cosine) / 2 is a quarter of the squared distance."""
    kernel = RBF(np.sqrt(2 * typical_distance(INDEX) / SHARPNESS))
    model = GaussianProcessRegressor(kernel, alpha=gaussian.NOISE, optimizer=None)
    model.fit(INDEX.points[rows], np.where(liked, 1, -1) - gaussian.PRIOR_MEAN)
    return model.predict(INDEX.points) + gaussian.PRIOR_MEAN


@given(st.dictionaries(st.integers(0, 1199), st.booleans(), min_size=1, max_size=30))
def test_without_forgetting_it_agrees_with_scikit_learn(verdicts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gaussian, "STEADY", 1)
        patch.setattr(gaussian, "MOVING", 1)
        session = Session()
        for row, liked in verdicts.items():
            session.rate(row, liked)
        means = -session.strategy.costs()
    np.testing.assert_allclose(means, outside_means([*verdicts], [*verdicts.values()]), atol=1e-4)


def test_a_guess_is_weighed_by_how_well_it_predicted_each_verdict():
    memory = Memory(INDEX)
    memory.add(Feedback(INDEX.points[0], True, True))
    memory.add(Feedback(INDEX.points[4], False, False))
    observed = memory.recall()
    rates = np.array([0.998, 0.85, 0.998, 0.998, 0.998, 0.998])
    predicted = -0.5 + 1.5 / 1.3 * rates * observed.grams[[0, 0, 1, 2, 3, 4], 0, 1]
    odds = np.exp([0, -2, -4, -4, -4, -4]) / (1 + np.exp(2.5 * predicted)) ** 2
    np.testing.assert_allclose(gaussian.regress(observed)[0], odds / odds.sum(), rtol=1e-5)


def test_it_follows_a_mood_that_moves_all_day():
    session = Session(0)
    for group in [0, 2, 1, 3, 0, 1]:
        assert (session.hear(100, [group])[10:] == group).mean() > 0.95


def test_a_stray_skip_does_not_turn_it_away():
    session = Session(0)
    for _ in range(10):
        assert not session.hear(5, [0]).any()
        assert not session.hear(1, []).any()


def test_it_learns_which_feature_the_listener_hears():
    index = clustered([0] * 600, spread=9)
    memory = Memory(index)
    order = index.compare(index.points[0])[2].argsort()
    for near, far in zip(order[:20], order[-20:], strict=True):
        memory.add(Feedback(index.points[near], True, False))
        memory.add(Feedback(index.points[far], False, False))
    assert gaussian.regress(memory.recall())[0].argmax() == 2 + 2


def test_seeds_take_turns_for_hours():
    heard = Session(0, 1, 2).hear(300, [0, 1, 2])
    assert np.bincount(heard[-90:], minlength=4).tolist() == [30, 30, 30, 0]


def test_a_seed_whose_tracks_are_skipped_loses_its_turn():
    heard = Session(0, 1, 2).hear(40, [0, 2])
    assert np.bincount(heard[-20:], minlength=4).tolist() == [10, 0, 10, 0]


def test_many_seeds_do_not_hold_back_a_change_of_mood():
    session = Session(*range(0, 120, 4))
    session.hear(20, [0])
    assert (session.hear(60, [1])[30:] == 1).all()


def test_staying_away_outlasts_the_memory_of_skips():
    costs = {}
    for pinned in (True, False):
        session = Session(0)
        session.rate(1, False, pinned=pinned)
        for row in range(CAPACITY[False, False]):
            session.rate(4 * row + 2, False)
            session.rate(4 * row + 4, True)
        costs[pinned] = session.strategy.costs()[1]
    assert costs[True] > 0.8 > costs[False]


def test_it_needs_no_vectors_and_is_not_drawn_to_hubs():
    points = INDEX.points.copy()
    points[3::4] = 0.05 * points[3::4]
    session = Session(0, index=index_of(points))
    assert (session.hear(60, [0]) == 0).mean() > 0.95


class Arbitrary(Axes):
    table = np.random.default_rng(0).random((80, 80), np.float32) ** 4

    def distances(self, fit, point, points):
        return self.table[int(point[0]), points[:, 0].astype(int)]


def test_distances_that_no_geometry_could_give_leave_the_costs_bounded():
    session = Session(0, index=index_of(np.arange(80), Arbitrary(1)))
    for _ in range(70):
        session.hear(1, [0, 1])
        assert np.abs(session.strategy.costs()).max() < 10
