"""The shape of a spectrum within each of its sub-bands."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class BandShapes(NamedTuple):
    """Eight measures, each of shape (frames, bands). Frequency counts bins from a band's first."""

    centroid: Floats
    bandwidth: Floats
    skewness: Floats
    kurtosis: Floats
    flatness: Floats
    crest: Floats
    shannon: Floats
    renyi: Floats


def band_shapes(power: Floats, *, bands: int) -> BandShapes:
    """Measure equal sub-bands of a positive power spectrogram, of shape (frames, bins).

    The moments are from Peeters 2004, and the rest from Ramalingam and Krishnan 2005.
    The moments and the Shannon entropy are those of a band scaled to sum to 1.
    The Rényi entropy of order 2 is that of the unscaled magnitudes, so it follows the level.
    """
    # With a band's few bins on the first axis, each sum runs over long rows, which is faster.
    bins = np.ascontiguousarray(power.reshape(len(power), bands, -1).transpose(2, 0, 1))
    total = bins.sum(axis=0)
    share = bins / total
    log_share = np.log2(share)
    position = np.arange(len(bins), dtype=np.float32)[:, None, None]
    centroid = (share * position).sum(axis=0)
    offset = position - centroid
    squares = share * offset * offset
    variance = squares.sum(axis=0)
    bandwidth = np.sqrt(variance)
    return BandShapes(
        centroid=centroid,
        bandwidth=bandwidth,
        skewness=(squares * offset).sum(axis=0) / (variance * bandwidth),
        kurtosis=(squares * offset * offset).sum(axis=0) / (variance * variance),
        flatness=np.exp2(log_share.mean(axis=0)) * len(bins),
        crest=share.max(axis=0) * len(bins),
        shannon=-(share * log_share).sum(axis=0),
        renyi=-np.log2(total),
    )
