"""Chance that depends only on the track and the day, and never favours one two days running."""

from datetime import date

import numpy as np
from numpy.typing import ArrayLike, NDArray

DUE = 1 / 3
"""A track is due on the days when its turn is below this."""


def turns(track_ids: ArrayLike, day: date) -> NDArray[np.float64]:
    """Return where each track stands in the day's queue, from 0 to 1.

    Each goes round a circle with a stride of its own, of one to two thirds. So one that is due
    today is not due tomorrow, and tracks that meet today part again.
    """
    stride = DUE + (1 - 2 * DUE) * draws(track_ids, 1)
    return (draws(track_ids, 2) + day.toordinal() * stride) % 1


def draws(track_ids: ArrayLike, stream: int = 0) -> NDArray[np.float64]:
    """Return a fixed number from 0 to 1 for each track, by SplitMix64 (Steele et al. 2014)."""
    bits = (np.asarray(track_ids, np.uint64) * 3 + (stream + 1)) * 0x9E3779B97F4A7C15
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ bits >> shift) * factor
    return np.asarray((bits ^ bits >> 31) >> 11, np.float64) / 2**53
