import numpy as np
import pytest

from segue.radio.evaluation.labels import Labels
from segue.radio.evaluation.simulation import by_genre, by_mood, changing, fickle, one_facet
from tests.indexes import index_of

ROWS = np.arange(2029)
INDEX = index_of(np.c_[ROWS, ROWS * 2 % 2029])
LABELS = Labels(ROWS // 1000, ROWS, ["a", "b", "small"], np.c_[ROWS, ROWS].astype(float))


@pytest.mark.parametrize("listener", [by_genre, fickle, changing])
def test_a_small_genre_gives_no_seeds(listener):
    assert listener(INDEX, LABELS, 2010) == []


def test_the_fickle_listener_refuses_15_percent_of_the_genre():
    (first,), (second,) = fickle(INDEX, LABELS, 0), fickle(INDEX, LABELS, 1)
    assert (first.wanted == (ROWS < 1000)).all()
    assert not first.accepted[1000:].any()
    assert first.accepted.sum() == pytest.approx(850, abs=35)
    assert (first.accepted != second.accepted).any()


def test_the_mood_listener_accepts_the_nearest_fifth():
    (mood,) = by_mood(INDEX, LABELS, 1000)
    assert list(ROWS[mood.accepted]) == list(range(1000 - 202, 1000 + 203))


def test_the_changing_listener_turns_to_another_large_genre_after_ten():
    for seed in range(20):
        before, after = changing(INDEX, LABELS, seed)
        assert (before.length, after.length) == (9, 10)
        assert (before.accepted == (ROWS < 1000)).all()
        assert (after.accepted == (ROWS // 1000 == 1)).all()


def test_the_facet_listener_goes_round_the_features():
    for seed in (0, 1):
        (mood,) = one_facet(INDEX, LABELS, seed)
        assert (mood.accepted == (INDEX.points[:, seed] < 405)).all()
    assert one_facet(index_of(ROWS), LABELS, 0) == []
