"""Determinants of many small symmetric matrices at once."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray


def log_determinants(triangles: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the log determinants of positive definite matrices, overwriting them.

    Each column of `triangles` is one matrix's upper triangle, row by row. Cholesky's method
    runs along all the columns together, several times faster than a LAPACK call for each.
    """
    size = isqrt(2 * len(triangles))
    factor = np.empty((size, size, triangles.shape[1]), np.float32)
    pivots = np.empty((size, triangles.shape[1]), np.float32)
    start = 0
    for i in range(size):
        row = triangles[start : start + size - i]
        if i:
            row -= np.einsum("kn,kjn->jn", factor[:i, i], factor[:i, i:])
        np.sqrt(row[0], out=pivots[i])
        np.divide(row[1:], pivots[i], out=factor[i, i + 1 :])
        start += size - i
    logs: NDArray[np.float32] = np.log(pivots).sum(axis=0)
    return 2 * logs
