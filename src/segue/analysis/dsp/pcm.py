"""16-bit audio."""

import numpy as np
from numpy.typing import NDArray

FULL_SCALE = 32768

ROUNDING_POWER = 1 / (12 * FULL_SCALE**2)
"""The mean square of the error of rounding to 16 bits, with full scale at ±1."""


def to_16_bits(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Round and clip samples to the values that 16 bits can hold. Full scale stays at ±1."""
    steps: NDArray[np.float32] = np.rint(samples * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1)
    return steps / np.float32(FULL_SCALE)
