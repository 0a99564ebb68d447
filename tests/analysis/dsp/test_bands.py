from math import comb

import numpy as np
import pytest
from scipy import stats

from segue.analysis.dsp.spectrum import band_shapes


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
