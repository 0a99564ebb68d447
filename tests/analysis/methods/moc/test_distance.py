import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm

from segue.analysis.methods import method_named
from segue.analysis.moc import PAIRS, SAMPLES, likelihoods, normals

MOC = method_named("moc")
ENTROPY = 4 * np.log(2 * np.pi * np.e)
"""Of the standard normal in eight dimensions."""


def one_gaussian(variance=1.0, mean=0.0):
    """Three equal Gaussians are one."""
    return np.array([[variance] * 8 + [mean] * 8 + [1 / 3]] * 3, np.float32)


def random_models(count, seed=0):
    rng = np.random.default_rng(seed)
    variances, means = rng.lognormal(-2, 1, (count, 3, 8)), rng.normal(0, 0.5, (count, 3, 8))
    priors = rng.dirichlet([2, 2, 2], count)[..., None]
    return np.concatenate([variances, means, priors], axis=-1, dtype=np.float32)


def table(models):
    points = MOC.project({}, np.reshape(models, (len(models), -1)))
    return np.stack([MOC.distances({}, point, points) for point in points])


def test_equation_1_for_moved_gaussians_worked_by_hand():
    # Moving by 1 in eight dimensions costs 4 in mean log density, either way.
    assert table([one_gaussian(), one_gaussian(mean=1)])[0, 1] == pytest.approx(4 / ENTROPY, 0.02)


def test_equation_1_for_widened_gaussians_worked_by_hand():
    narrow_judges = 4 * (4 - 1) / ENTROPY
    wide_judges = 4 * (1 - 1 / 4) / (ENTROPY + 4 * np.log(4))
    found = table([one_gaussian(), one_gaussian(variance=4)])[0, 1]
    assert found == pytest.approx((narrow_judges + wide_judges) / 2, 0.02)


@given(st.integers(0, 1000))
def test_the_likelihood_is_that_of_samples_drawn_one_by_one(seed):
    judge, source = random_models(2, seed).astype(float)
    drawn = source[np.searchsorted(source[:, 16].cumsum(), (np.arange(SAMPLES) + 0.5) / SAMPLES)]
    samples = drawn[:, 8:16] + np.sqrt(drawn[:, :8]) * normals().T
    logs = norm.logpdf(samples[:, None], judge[:, 8:16], np.sqrt(judge[:, :8])).sum(axis=-1)
    expected = logsumexp(logs, b=judge[:, 16], axis=1).mean()
    found = likelihoods(np.float32([judge]), np.float32([source]))
    assert found.item() == pytest.approx(expected, rel=1e-3)


def test_the_distance_is_symmetric_and_zero_only_to_itself():
    found = table(random_models(20))
    np.testing.assert_array_equal(found, found.T)
    np.testing.assert_array_equal(found == 0, np.eye(20))


def test_a_pair_does_not_depend_on_the_other_tracks():
    models = random_models(PAIRS + 5)
    assert likelihoods(models[:1], models)[-1] == likelihoods(models[:1], models[-1:])


def test_padding_changes_nothing():
    models = random_models(4)
    padding = np.tile(np.float32([1] * 8 + [0] * 9), (4, 2, 1))
    padded = np.concatenate([models, padding], axis=1)
    np.testing.assert_allclose(
        likelihoods(padded[:1], padded), likelihoods(models[:1], models), rtol=1e-5
    )


def test_an_own_likelihood_of_zero_gives_finite_distances():
    points = MOC.project({}, random_models(3).reshape(3, -1))
    points[0, -1] = 0
    assert np.isfinite(MOC.distances({}, points[0], points)).all()
