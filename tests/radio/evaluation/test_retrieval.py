import numpy as np
import pytest

from segue.errors import InputError
from segue.radio.evaluation import score
from segue.radio.evaluation.labels import Label, Labels


def on_a_line(positions):
    return np.abs(np.subtract.outer(positions, positions)).astype(np.float32)


def test_a_case_worked_by_hand():
    labels = [
        Label("a", "x", (0,)),
        Label("A", "X", (0,)),
        Label("a", "y", (1,)),
        Label("b", None, (4,)),
    ]
    scores = score(on_a_line([0, 1, 3, 4]), Labels.of(labels))
    assert scores.precision == pytest.approx(100 * (1 / 2 + 1 / 2 + 2 / 3 + 0) / 4)
    assert (scores.nearest, scores.reach) == (50, 100)
    assert scores.mood == pytest.approx(((2.5 + 2.5 + 5 / 3 + 11 / 3) / 4) / (26 / 10))


def test_an_outlier_is_out_of_reach():
    labels = Labels.of([Label("a")] * 11 + [Label("b")])
    scores = score(on_a_line([*range(11), 99]), labels)
    assert scores.precision == scores.reach == pytest.approx(100 * 11 / 12)
    assert scores.mood is None


def test_one_artist_is_too_few():
    with pytest.raises(InputError, match="one artist"):
        score(on_a_line([0, 1]), Labels.of([Label("a", "x")] * 2))
