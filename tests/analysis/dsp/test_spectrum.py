"""Spectrograms, the shapes of their bands, cepstra and 16-bit samples."""

from math import comb

import librosa
import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.fft import dct
from scipy.signal import get_window, lfilter

from segue.analysis.dsp import spectrum
from segue.analysis.dsp.spectrum import (
    EDGES,
    ROUNDING_POWER,
    band_shapes,
    c0_shift,
    mfccs,
    to_16_bits,
)
from tests.music import song


@given(st.integers(0, 200), st.integers(1, 40), st.integers(1, 40))
def test_frames_are_every_whole_slice(length, size, hop):
    samples = np.arange(length, dtype=np.float32)
    slices = [samples[i : i + size] for i in range(0, length - size + 1, hop)]
    assert np.array_equal(spectrum.frames(samples, size, hop), np.reshape(slices, (-1, size)))


@pytest.mark.slow
@pytest.mark.parametrize(("size", "hop"), [(768, 512), (1024, 256)])
def test_magnitudes_match_librosa(size, hop):
    samples = np.random.default_rng(0).standard_normal(9000, np.float32)
    sizes = spectrum.magnitudes(samples, spectrum.hann(size), hop)
    expected = np.abs(librosa.stft(samples, n_fft=size, hop_length=hop, center=False)).T
    assert sizes.dtype == np.float32
    np.testing.assert_allclose(sizes, expected, atol=1e-4)


def test_a_sine_on_a_bin_fills_three_bins():
    sine = np.sin(2 * np.pi * 20 * np.arange(256) / 256).astype(np.float32)
    expected = np.zeros(129)
    expected[19:22] = 32, 64, 32
    sizes = spectrum.magnitudes(sine, spectrum.hann(256), 256)
    np.testing.assert_allclose(sizes, [expected], atol=1e-4)


@pytest.mark.slow
def test_mel_filters_match_librosa():
    expected = librosa.filters.mel(
        sr=16000, n_fft=768, n_mels=48, fmin=30, fmax=7300, htk=True, norm=None
    )
    np.testing.assert_allclose(
        spectrum.mel_filters(16000, 768, 48, 30, 7300), expected.T, atol=1e-6
    )


@given(st.lists(st.integers(0, 1000), min_size=4, max_size=12, unique=True).map(sorted))
def test_triangles_sum_to_one_between_their_peaks(corners):
    positions = np.linspace(corners[1], corners[-2], 50)
    np.testing.assert_allclose(spectrum.triangles(positions, corners).sum(axis=1), 1, atol=1e-6)


@given(st.integers(1, 80))
def test_the_cosine_transform_matches_scipy(size):
    expected = scipy.fft.dct(np.eye(size), norm="ortho")[:, :20]
    np.testing.assert_allclose(spectrum.dct_matrix(size, min(size, 20)), expected, atol=1e-6)


def test_cached_arrays_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        spectrum.hann(8)[0] = 1


def test_a_flat_band():
    shapes = band_shapes(np.full((1, 8), 1 / 64, np.float32), bands=1)
    assert {name: value.item() for name, value in shapes._asdict().items()} == pytest.approx(
        {
            "centroid": 3.5,
            "bandwidth": np.sqrt(63 / 12),
            "skewness": 0,
            "kurtosis": 3 - 6 * 65 / (5 * 63),
            "flatness": 1,
            "crest": 1,
            "shannon": 3,
            "renyi": 3,
        }
    )


@pytest.mark.parametrize(("frame", "band"), [(0, 0), (1, 7), (2, 15)])
def test_agrees_with_scipy(frame, band):
    power = np.random.default_rng(0).lognormal(0, 2, (3, 128)).astype(np.float32)
    bins = power[frame, 8 * band : 8 * band + 8].astype(float)
    shape = stats.rv_discrete(values=(range(8), bins / bins.sum()))
    mean, variance, skewness, excess = shape.stats(moments="mvsk")
    expected = [mean, np.sqrt(variance), skewness, excess + 3]
    expected += [stats.gmean(bins) / bins.mean(), bins.max() / bins.mean()]
    expected += [stats.entropy(bins, base=2)]
    *found, _ = (values[frame, band] for values in band_shapes(power, bands=16))
    assert found == pytest.approx(expected, rel=1e-4)


def renyi(magnitudes):
    return band_shapes(np.float32([magnitudes]) ** 2, bands=1).renyi.item()


@pytest.mark.parametrize(
    ("distribution", "chance"),
    [
        (stats.randint(0, 64), 1 / 64),
        (stats.binom(7, 0.5), comb(14, 7) / 4**7),
        (stats.geom(0.2), 0.2 / (2 - 0.2)),
    ],
    ids=["uniform", "binomial", "geometric"],
)
def test_renyi_entropy_gives_the_chance_that_two_draws_agree(distribution, chance):
    masses = distribution.pmf(range(100))
    assert 2 ** -renyi(masses[masses > 0]) == pytest.approx(chance, rel=1e-5)


def test_renyi_entropy_is_of_unscaled_magnitudes_so_doubling_them_takes_two_bits():
    assert renyi([2, 4, 10]) == pytest.approx(renyi([1, 2, 5]) - 2)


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


def test_rounds_and_clips():
    samples = np.array([-2, -0.4 / 32768, 0.6 / 32768, 0.5, 1], np.float32)
    assert (to_16_bits(samples) * 32768).tolist() == [-32768, 0, 1, 16384, 32767]


def test_the_power_of_rounding_is_the_measured_one():
    samples = np.random.default_rng(0).uniform(-0.1, 0.1, 100_000).astype(np.float32)
    error = to_16_bits(samples) - samples
    assert np.mean(error**2) / ROUNDING_POWER == pytest.approx(1, abs=0.02)
