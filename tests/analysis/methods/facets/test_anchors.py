import numpy as np
import pytest

from segue.analysis.facets import method


def on_circle(*distances):
    angles = np.arccos(1 - 2 * np.array(distances))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


@pytest.mark.parametrize(("distance", "step"), [(0, 0), (method.KERNEL_PEAK, 1), (0.7, 0)])
def test_only_a_neighbour_draws_a_point(distance, step):
    anchor = on_circle(distance)
    moved = method.shift(on_circle(0), anchor, np.ones(1, np.float32))
    np.testing.assert_allclose(moved, step * anchor, atol=1e-3)


def test_anchors_in_a_crowd_weigh_less():
    _, weights = method.choose(on_circle(0, *[method.KERNEL_PEAK] * 9))
    np.testing.assert_allclose(weights, [1 / 9, *[1] * 9], rtol=0.02)


def test_a_large_sample_is_thinned():
    chosen, weights = method.choose(on_circle(*np.linspace(0, 1, 2000)))
    assert len(np.unique(chosen, axis=0)) == len(weights) == method.MOST
