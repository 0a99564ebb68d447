import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segue.collection.index.embedding import nearest


@given(st.integers(0, 5000), st.integers(0, 60), st.floats(0, 1), st.integers(2, 10000))
def test_nearest_is_a_stable_sort_of_the_finite_distances(size, n, barred, levels):
    rng = np.random.default_rng(size)
    distances = rng.integers(levels, size=size).astype(np.float32)
    distances[rng.random(size) < barred] = np.inf
    order = distances.argsort(kind="stable")[:n]
    assert nearest(distances, n).tolist() == order[np.isfinite(distances[order])].tolist()
