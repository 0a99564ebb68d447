import numpy as np
import pytest

from segue.analysis.dsp.series import TEMPOS, at_lags, likeliest_tempo, recurrence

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
