import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from segue.analysis.dsp.linear import unit
from segue.maps.layout import lay_out, place


def clusters(n):
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((10, 32))
    return unit(centres[np.arange(n) % 10] + 0.4 * rng.standard_normal((n, 32))).astype(np.float32)


def test_tracks_beyond_the_sample_join_their_own_kind():
    points = clusters(400)
    positions = lay_out(points, sample=100)
    assert trustworthiness(points, positions, n_neighbors=10, metric="cosine") > 0.95


@pytest.mark.parametrize("n", [1, 2, 4, 5, 8])
def test_a_few_tracks_that_are_all_the_same_each_get_a_place(n):
    positions = lay_out(np.repeat(clusters(1), n, axis=0))
    assert np.isfinite(positions).all()
    assert len(np.unique(positions, axis=0)) == n


@pytest.mark.parametrize("n", [8, 12, 200])
def test_neighbours_lie_at_the_scale_that_placing_assumes(n):
    positions = lay_out(clusters(n))
    gaps = np.sort(np.linalg.norm(positions[:, None] - positions, axis=2))[:, 1]
    assert 0.1 < np.median(gaps) < 5


def test_a_track_like_two_clusters_joins_one_and_not_the_gap():
    anchors = np.repeat(np.eye(2, dtype=np.float32), 4, axis=0)
    positions = np.repeat(np.float32([[-50, 0], [50, 0]]), 4, axis=0)
    [[x, _]] = place(unit(np.float32([[1, 1.01]])), anchors, positions)
    assert x == pytest.approx(50, abs=1)
