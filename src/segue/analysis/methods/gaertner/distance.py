"""Section 3.1: the likelihood ratio test between Gaussians that are taken to share a mean.

d(A, B) = log |A/2 + B/2| − log |A| / 2 − log |B| / 2    (after Gish et al. 1991)

A model holds a track's own terms of that: the upper triangle of A/2, then log |A| / 2.
"""

from collections.abc import Sequence

import numpy as np

from segue.analysis.dsp.determinants import log_determinants
from segue.analysis.dsp.linear import Array
from segue.analysis.methods.contract import Floats

LOADING = 1e-4
"""Diagonal loading: the share added to each variance, lest elimination in float32 break down."""

CHUNK = 1024
"""Tracks compared at a time: few enough for the processor's cache."""


def models(covariances: Array) -> Floats:
    """Turn covariances, of shape (tracks, size, size), into one model a row."""
    rows, columns = np.triu_indices(covariances.shape[-1])
    triangles = (covariances[:, rows, columns] * (1 + LOADING * (rows == columns))).astype("f4")
    return np.column_stack([triangles / 2, log_determinants(triangles.T.copy()) / 2])


def likelihood_ratios(point: Floats, points: Floats, sizes: Sequence[int]) -> Floats:
    """Return d as (features, points). A point is one model for each of `sizes`, end to end."""
    result = np.empty((len(sizes), len(points)), np.float32)
    for first in range(0, len(points), CHUNK):
        sums = np.add(points[first : first + CHUNK].T, point[:, None], order="C")
        start = 0
        for row, size in zip(result, sizes, strict=True):
            end = start + size * (size + 1) // 2
            row[first : first + CHUNK] = log_determinants(sums[start:end]) - sums[end]
            start = end + 1
    return np.maximum(result, 0, out=result)
