"""How calm or intense a track sounds, at any volume."""

import numpy as np

from segue.analysis.methods.facets.spectra import Spectra

FLUX, FLUX_STEP = 0.06, 0.012
HOLD, HOLD_STEP = 0.45, 0.3
"""What a middling song has of each cue, and the change that counts as one step."""


def energy(spectra: Spectra, activity: float) -> float:
    """Music is intense where much begins all the time, and where noise drowns the held notes."""
    flux = (spectra.onsets.mean() - FLUX) / FLUX_STEP
    noisiness = (HOLD - spectra.partials.hold()) / HOLD_STEP
    # Rain and hiss have both, but nothing happens in them.
    happening = np.clip(2 * activity - 1.5, 0, 1)
    return float(happening / (1 + np.exp(-flux - noisiness)))
