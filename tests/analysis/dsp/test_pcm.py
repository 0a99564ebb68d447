import numpy as np
import pytest

from segue.analysis.dsp.spectrum import ROUNDING_POWER, to_16_bits


def test_rounds_and_clips():
    samples = np.array([-2, -0.4 / 32768, 0.6 / 32768, 0.5, 1], np.float32)
    assert (to_16_bits(samples) * 32768).tolist() == [-32768, 0, 1, 16384, 32767]


def test_the_power_of_rounding_is_the_measured_one():
    samples = np.random.default_rng(0).uniform(-0.1, 0.1, 100_000).astype(np.float32)
    error = to_16_bits(samples) - samples
    assert np.mean(error**2) / ROUNDING_POWER == pytest.approx(1, abs=0.02)
