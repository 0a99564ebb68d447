import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.dsp.linear import log_determinants


@given(st.integers(1, 20), st.integers(0, 40), st.integers(0, 100))
def test_agrees_with_lapack(size, count, seed):
    roots = np.random.default_rng(seed).standard_normal((count, 2 * size, size))
    matrices = roots.mT @ roots
    triangles = matrices[:, *np.triu_indices(size)].T.astype(np.float32)
    expected = np.linalg.slogdet(matrices).logabsdet
    np.testing.assert_allclose(log_determinants(triangles), expected, atol=1e-3)
