import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct
from scipy.signal import get_window, lfilter

from segue.analysis.dsp.spectrum import EDGES, c0_shift, mfccs
from tests.music import song

RATE = 22050
SAMPLES = song("dance", seconds=1, rate=RATE)


def measure(*pieces):
    return np.concatenate(list(mfccs(pieces, rate=RATE, size=2048, hop=1024, kept=8)))


def test_the_edges_are_slaneys():
    assert len(EDGES) == 42
    assert EDGES[[0, 12, 41]] == pytest.approx([133.333, 933.333, 6853.8], rel=1e-4)


def test_agrees_with_the_definition_in_double_precision():
    emphasised = lfilter([1, -0.97], 1, SAMPLES.astype(float))
    hz = np.arange(1025) * RATE / 2048
    corners = zip(EDGES, EDGES[1:], EDGES[2:], strict=False)
    filters = np.array([np.interp(hz, [a, b, c], [0, 2 / (c - a), 0]) for a, b, c in corners])
    expected = []
    for start in range(0, len(SAMPLES) - 2047, 1024):
        spectrum = np.fft.rfft(emphasised[start : start + 2048] * get_window("hamming", 2048))
        expected.append(dct(np.log10(filters @ np.abs(spectrum)), norm="ortho")[:8])
    np.testing.assert_allclose(measure(SAMPLES), expected, atol=1e-4)


@given(st.lists(st.integers(0, len(SAMPLES)), max_size=12))
def test_how_the_track_is_cut_does_not_matter(cuts):
    pieces = np.split(SAMPLES, sorted(cuts))
    np.testing.assert_allclose(measure(*pieces), measure(SAMPLES), atol=1e-4)


def test_a_gain_only_moves_c0():
    moved = measure(10 * SAMPLES) - measure(SAMPLES)
    np.testing.assert_allclose(moved[:, 0], c0_shift(20), atol=1e-4)
    np.testing.assert_allclose(moved[:, 1:], 0, atol=1e-4)


def test_silence_is_as_loud_as_the_noise_of_rounding():
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, RATE).astype(np.float32) / 32768
    np.testing.assert_allclose(measure(0 * noise)[0], measure(noise).mean(axis=0), atol=0.25)
