"""Which tracks of the stored sample a method is fitted on: the music, and few near-copies.

It goes by sound alone, so tags and folders make no difference.
"""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import canberra
from segue.analysis.methods import Method, unpack, unpack_summaries
from segue.store.descriptions import Sampled

ENOUGH = 30
"""With fewer songs, and mostly other audio, that audio is what the library is for."""

CROWD, ALIKE = 10, 0.3
"""A song seldom has so many others within this Canberra distance. A book's chapter always does."""

STILL = 0.025
"""The median size of a detail. Less is a loop or a drone, whose excerpts all sound the same."""

MONOTONOUS_SHARE = 0.05
"""How many tracks that are still or in a crowd are kept, as a share of the others."""

_COMPARED = 256
"""So many values of a summary give the distance well enough."""


def representatives(method: Method, sample: list[Sampled]) -> list[Sampled]:
    is_music = np.array([track.is_music for track in sample], bool)
    if _are_enough(is_music):
        sample = list(compress(sample, is_music))
    # The other methods are the papers' own, and are fitted on an even draw as they were there.
    if not method.has_vectors or len(sample) <= 2 * ENOUGH:
        return sample
    varied = ~(_in_crowd(method, sample) | _is_still(method, sample))
    if not _are_enough(varied):
        return sample
    room = max(MONOTONOUS_SHARE * varied.sum(), 2 * ENOUGH - varied.sum())
    return list(compress(sample, varied | (np.cumsum(~varied) <= room)))


def _are_enough(wanted: NDArray[np.bool_]) -> bool:
    return bool(wanted.sum() >= min(ENOUGH, len(wanted) / 2))


def _in_crowd(method: Method, sample: list[Sampled]) -> NDArray[np.bool_]:
    summaries = unpack_summaries(method, [track.summary for track in sample])
    sketches = summaries[:, :: 1 + summaries.shape[1] // _COMPARED].astype(np.float32)
    alike = np.zeros((len(sample), len(sample)), bool)
    for row, sketch in enumerate(sketches):
        alike[row, :row] = canberra(sketch, sketches[:row]) < ALIKE
    return np.array((alike | alike.T).sum(axis=1) >= CROWD)


def _is_still(method: Method, sample: list[Sampled]) -> NDArray[np.bool_]:
    details = (unpack(method, track.summary, track.detail).detail for track in sample)
    sizes = [np.inf if d is None else np.median(np.abs(d, dtype=np.float32)) for d in details]
    return np.less(sizes, STILL)
