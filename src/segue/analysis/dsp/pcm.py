"""16-bit audio."""

from segue.analysis.dsp.spectrum import FULL_SCALE, ROUNDING_POWER

__all__ = ["FULL_SCALE", "ROUNDING_POWER"]
