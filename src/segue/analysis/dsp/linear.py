"""Linear algebra: covariances, the maps learned from them, and unit vectors.

Observations are rows.
"""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]


def covariance(rows: Array) -> Array:
    """Return the covariance of (..., rows, columns), divided by the number of rows."""
    centred = rows - rows.mean(axis=-2, keepdims=True)
    result: Array = centred.mT @ centred / rows.shape[-2]
    return result


def principal_axes(matrix: Array, kept: int) -> tuple[Array, Array]:
    """Return a symmetric matrix's largest eigenvalues, falling, and their vectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1][:kept], vectors[:, ::-1][:, :kept]
    # The sign of an eigenvector is arbitrary, and differs between builds of LAPACK.
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))]
    return values, vectors * np.sign(largest)


def discriminants(between: Array, within: Array, kept: int) -> tuple[Array, Array]:
    """Solve between · v = λ within · v, as in linear discriminant analysis (Fisher 1936).

    Return the largest λ, falling, and their v as columns, scaled so that v' · within · v = 1.
    `within` must be positive definite.
    """
    whiten = np.linalg.inv(np.linalg.cholesky(within))
    ratios, axes = principal_axes(whiten @ between @ whiten.T, kept)
    return ratios, whiten.T @ axes


def matrix_log(matrices: Array, ridge: float) -> Array:
    """Return log(matrix + ridge · I) for each covariance in (..., n, n)."""
    values, vectors = np.linalg.eigh(matrices)
    result: Array = (vectors * np.log(values.clip(min=0) + ridge)[..., None, :]) @ vectors.mT
    return result


def log_covariance(rows: Array, ridge: float) -> Array:
    """Return one half of the covariance's logarithm, flat: log-Euclidean (Arsigny et al. 2006)."""
    lower = np.tri(rows.shape[-1], dtype=bool)
    return matrix_log(covariance(rows), ridge)[..., lower]


def log_determinants(triangles: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the log determinants of many small positive definite matrices, overwriting them.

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


def canberra(these: Array, those: Array) -> Array:
    """Return the mean of |a − b| / (|a| + |b|) along rows, where either is not 0: from 0 to 1."""
    sizes = np.abs(these) + np.abs(those)
    shares = np.abs(these - those) / (sizes + np.float32(1e-30))
    result: Array = shares.sum(axis=-1) / np.maximum(np.count_nonzero(sizes, axis=-1), 1)
    return result


def unit(rows: Array) -> Array:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(rows, rows))[..., None]
    result: Array = rows / np.maximum(lengths, np.finfo(rows.dtype).tiny)
    return result


def balanced(points: Array, edges: NDArray[np.intp], shares: Array) -> Array:
    """Give the part of each point between two edges its share of a squared length of 1."""
    parts, lengths = np.hsplit(points, edges[1:-1]), np.sqrt(shares)
    return np.hstack([unit(part) * length for part, length in zip(parts, lengths, strict=True)])


def soft_length(rows: Array) -> Array:
    """Return a column of lengths, to divide by: long rows come to nearly 1, and short stay short.

    The direction of a short row is noise, as among copies of one track.
    """
    result: Array = np.sqrt(np.vecdot(rows, rows) + 1)[:, None]
    return result
