"""Spherical k-means (Dhillon and Modha 2001). scikit-learn takes longer to import than to run."""

import numpy as np

from segue.analysis.dsp.linear import unit
from segue.analysis.methods import Floats

_STARTS = 10
_MOST_ROUNDS = 30
_LOYALTY = 1.03
"""How much tighter new clusters must be, before they take the place of those that were there."""


def centres_of(points: Floats, k: int, known: Floats) -> Floats:
    """Return `k` centres for unit vectors: where the `known` lead, unless others fit better."""
    rng, found = np.random.default_rng(0), []
    starts = [(known[:0], 1.0), *([(known[:k], _LOYALTY)] if len(known) else [])]
    for start, favour in starts * _STARTS:
        centres = _settled(points, _seeded(points, k, start, rng))
        found.append((favour * float((points @ centres.T).max(axis=1).sum()), centres))
    return max(found, key=lambda pair: pair[0])[1]


def _seeded(points: Floats, k: int, centres: Floats, rng: np.random.Generator) -> Floats:
    """Add centres, each drawn by its distance from the others, as k-means++ does."""
    while len(centres) < k:
        gaps = (1 - (points @ centres.T).max(axis=1, initial=-1)).clip(1e-9).astype(float)
        centres = np.vstack([centres, points[rng.choice(len(points), p=gaps / gaps.sum())]])
    return centres


def _settled(points: Floats, centres: Floats) -> Floats:
    """Lloyd's iteration. A centre that loses all its points stays where it is."""
    for _ in range(_MOST_ROUNDS):
        members = (points @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        sums = members.astype(np.float32) @ points
        moved = np.where(members.any(axis=1)[:, None], unit(sums), centres)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres
