import numpy as np
import pytest
from scipy import stats

from segue.dsp.bands import band_shapes


def test_a_flat_band():
    shapes = band_shapes(np.full((1, 8), 2, np.float32), bands=1)
    assert {name: value.item() for name, value in shapes._asdict().items()} == pytest.approx(
        {
            "centroid": 3.5,
            "bandwidth": np.sqrt(63 / 12),
            "skewness": 0,
            "kurtosis": 3 - 6 * 65 / (5 * 63),
            "flatness": 1,
            "crest": 1,
            "shannon": 3,
            "renyi": -4,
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
    expected += [stats.entropy(bins, base=2), -np.log2(bins.sum())]
    found = [values[frame, band] for values in band_shapes(power, bands=16)]
    assert found == pytest.approx(expected, rel=1e-4)
