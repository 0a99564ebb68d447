"""One Gaussian for each kind of frame: how a track's are stored, and the LDA between tracks.

A linear transform of the frames is a linear transform of their Gaussian, so no frame is kept.
A covariance is stored as its Cholesky factor, which stays positive definite when rounded.
"""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from segue.analysis.dsp.linear import Array, covariance, discriminants
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.gaertner.features import SIZES

# These keep the covariance of a steady tone invertible, and are far too small to affect music.
VARIANCE_FLOOR = 1e-6
LOADING = 1e-9

_LENGTHS = [size + size * (size + 1) // 2 for size in SIZES.values()]
_STARTS = dict(zip(SIZES, accumulate(_LENGTHS, initial=0), strict=False))


class Gaussians(NamedTuple):
    """The Gaussians of one kind of frame, one for each track."""

    means: Array
    roots: Array
    """Upper triangular, with covariance = root' · root."""

    def covariances(self, transform: Array) -> Array:
        """Return the covariances of frames · transform."""
        roots = self.roots @ transform
        result: Array = roots.mT @ roots
        return result

    def lda(self, kept: int) -> tuple[Array, Array]:
        """Return the largest eigenvalues of total over within-track covariance, and their axes.

        Each track is a class, and all classes weigh the same. On log mel bands, this takes the
        place of the MFCCs' cosine transform (Eisele et al. 1996).
        """
        stacked = self.roots.reshape(-1, self.roots.shape[-1])
        within = stacked.T @ stacked / len(self.roots)
        return discriminants(within + covariance(self.means), within, kept)


def summarise(frames: Mapping[str, Floats]) -> Floats:
    """Estimate a track's Gaussians, and lay them out in one flat array."""
    parts = []
    for kind, size in SIZES.items():
        rows = frames[kind].astype(np.float64)
        spread = covariance(rows)
        spread = spread + np.diag(LOADING * spread.diagonal() + VARIANCE_FLOOR)
        root = np.linalg.cholesky(spread, upper=True)
        parts += [rows.mean(axis=0), root[np.triu_indices(size)]]
    return np.concatenate(parts, dtype=np.float32)


def unpack(summaries: Floats, kind: str) -> Gaussians:
    """Return the Gaussians of one kind of frame from rows made by `summarise`."""
    size, values = SIZES[kind], summaries[:, _STARTS[kind] :]
    rows, columns = np.triu_indices(size)
    roots = np.zeros((len(summaries), size, size))
    roots[:, rows, columns] = values[:, size : size + len(rows)]
    return Gaussians(values[:, :size].astype(np.float64), roots)
