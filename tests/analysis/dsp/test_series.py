"""Statistics of series, and the beat in one."""

import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.dsp import series
from segue.analysis.dsp.series import TEMPOS, at_lags, likeliest_tempo, recurrence


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


@given(st.integers(2, 300))
def test_moments_match_numpy(length):
    rows = noise(2, 3, length) + 4
    np.testing.assert_allclose(series.mean(rows), rows.mean(axis=-1), atol=1e-5)
    np.testing.assert_allclose(series.deviation(rows), rows.std(axis=-1), atol=1e-5)


def test_a_lag_past_the_end_spans_the_series():
    squares = np.float32([0, 1, 4, 9])
    assert series.change(squares, 2).tolist() == [4, 8]
    assert series.change(squares, 16).tolist() == [9]


def test_rows_are_averaged_in_groups():
    rows = np.arange(6, dtype=np.float32)[:, None]
    np.testing.assert_allclose(series.pooled(rows, 2), [[1], [4]])
    np.testing.assert_allclose(series.averages(0, 1, 6) @ rows, [[0], [3]])


@pytest.mark.parametrize("length", [100, 217, 500])
def test_white_noise_has_its_variance_in_every_modulation_band(length):
    swings = series.modulation(3 * noise(2000, length), 31.25, 7)
    np.testing.assert_allclose(swings.mean(axis=0), 9, rtol=0.1)


@pytest.mark.parametrize("band", range(1, 10))
def test_a_tremolo_peaks_in_its_own_band(band):
    hz = np.geomspace(0.2, 0.6 * 40, 12)[band + 1]
    tremolo = np.sin(2 * np.pi * hz * np.arange(400) / 40).astype(np.float32)
    assert series.modulation(5 + tremolo, 40, 10).argmax() == band


@pytest.mark.slow
@given(st.integers(20, 300))
def test_autocorrelation_matches_librosa(length):
    rows, lags = noise(2, length), length // 2
    sums = librosa.autocorrelate(rows - rows.mean(axis=1, keepdims=True), max_size=lags).sum(axis=0)
    means = sums / (length - np.arange(lags))
    matches = series.autocorrelation(rows, series.averages(0, 2), lags)
    np.testing.assert_allclose(matches, [means / means[0]], atol=1e-4)


def test_a_loop_matches_itself_and_nothing_matches_past_the_end():
    matches = series.autocorrelation(np.tile(noise(1, 10), 6), series.averages(0, 1), 90)[0]
    np.testing.assert_allclose(matches[:41:10], 1, atol=1e-4)
    np.testing.assert_allclose(matches[60:], 0, atol=1e-4)


def test_the_lagged_product_of_a_sine_is_a_cosine():
    sine = np.sin(np.arange(5000, dtype=np.float32) / 7)
    np.testing.assert_allclose(series.lagged_product(sine, 5), np.cos(5 / 7) / 2, atol=1e-3)


LAGS = np.arange(420)


def test_lags_are_interpolated_as_numpy_does():
    series, wanted = np.random.default_rng(0).random(10), np.array([0, 2.25, 8.9, 9, 11])
    expected = np.interp(wanted, np.arange(10), series, right=0)
    np.testing.assert_allclose(series @ at_lags(10, wanted), expected, atol=1e-6)


def test_recurrence_is_the_mean_at_so_many_beats():
    np.testing.assert_allclose(recurrence(LAGS, 100, (1, 2)), 1.5 * 6000 / TEMPOS, rtol=1e-5)


@pytest.mark.parametrize("period", [30, 43, 50, 77, 110])
def test_peaks_give_their_tempo(period):
    peaks = np.cos(np.pi * LAGS / period) ** 200
    assert likeliest_tempo(peaks - peaks.mean(), 100) == pytest.approx(6000 / period, rel=0.005)
