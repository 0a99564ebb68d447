import numpy as np
import pytest

from segue.analysis.gaertner import CHUNK, likelihood_ratios, models


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([[1]], [[4]], np.log(2.5 / 2)),
        ([[1, 0], [0, 9]], [[9, 0], [0, 1]], np.log(25 / 9)),
        ([[2, 1], [1, 2]], [[2, -1], [-1, 2]], np.log(4 / 3)),
        ([[2, 1], [1, 2]], [[2, 1], [1, 2]], 0),
    ],
)
def test_cases_worked_by_hand(first, second, expected):
    points = models(np.array([first, second], float))
    found = likelihood_ratios(points[0], points[1:], [len(first)])
    assert found.item() == pytest.approx(expected, abs=2e-4)


def test_several_features_of_many_tracks_follow_the_formula():
    rng, sizes = np.random.default_rng(0), [20, 1, 5]
    roots = [rng.standard_normal((CHUNK + 3, 100, size)) for size in sizes]
    features = [root.mT @ root for root in roots]
    points = np.hstack([models(covariances) for covariances in features])
    for found, spreads in zip(likelihood_ratios(points[7], points, sizes), features, strict=True):
        own = np.log(np.linalg.det(spreads))
        expected = np.log(np.linalg.det((spreads + spreads[7]) / 2)) - own / 2 - own[7] / 2
        np.testing.assert_allclose(found, expected, atol=1e-3)
