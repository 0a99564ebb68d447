"""How partials move: a voice glides, a piano holds still, and noise has none to follow."""

from typing import NamedTuple

import numpy as np

from segue.analysis.dsp.series import averages, change, lagged_product, mean_product
from segue.analysis.methods.contract import Floats

BINS = slice(2, 162)
"""From 40 to 3,350 Hz, in frames of 48 ms. Every codec, and a telephone, keeps most of these."""

FLOOR = 2e-3
"""The power laid under each bin, where that of a mean bin is 1."""

LEAST_SLOPE = 0.7
"""Changes of less than 3 dB count for little, since codecs make as much."""

REGISTERS = (0, 10, 20, 32, 48, 72, 104, 156)


class Partials(NamedTuple):
    """Each array is (excerpts, bands, frames). All but the first have a band for each register."""

    ripple: Floats
    """How far each bin's log power stands above that of the bins two away."""

    sharpness: Floats
    """The mean square of the spectrogram's slope along frequency."""

    unrest: Floats
    """The same along time."""

    glide: Floats
    """The correlation of the two slopes: toward −1 where partials rise, and 1 where they fall."""

    def hold(self) -> float:
        """Return how well the ripple matches that of the next frame: 0 for noise, 1 for a chord."""
        power = mean_product(self.ripple, self.ripple).mean()
        return float(lagged_product(self.ripple, 1).mean() / (power + 1e-3))


def follow(power: Floats) -> Partials:
    """Take the structure tensor (Bigün and Granlund 1987) of a spectrogram of the BINS."""
    levels = np.log(power + FLOOR)
    ripple = levels[:, 2:-2] - (levels[:, :-4] + levels[:, 4:]) * 0.5
    across = levels[:, 3:-1] - levels[:, 1:-3]
    across, along = across[..., 1:] + across[..., :-1], change(levels[:, 2:-2], 1)
    registers = averages(*REGISTERS)
    sharpness = registers @ np.square(across) + 4 * LEAST_SLOPE**2
    unrest = registers @ np.square(along) + LEAST_SLOPE**2
    glide = registers @ (across * along) / np.sqrt(sharpness * unrest)
    return Partials(ripple, sharpness, unrest, glide)
