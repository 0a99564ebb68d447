import numpy as np
import pytest
from scipy.fft import dct

from segue.analysis import gaertner as module
from segue.analysis.gaertner import feature_frames, middle
from segue.analysis.methods import method_named
from tests.music import STYLES, Samples, song

FULL = method_named("gaertner")
SOUNDS = [Samples(song(style, seed, seconds=4)) for style in STYLES for seed in range(4)]


@pytest.fixture(scope="module")
def sample():
    return [FULL.describe(sound) for sound in SOUNDS]


def fitted(method, sample):
    fit = method.fit(sample)
    return fit, method.project(fit, np.stack([description.summary for description in sample]))


def test_the_dimensions_are_the_papers(sample):
    fit = FULL.fit(sample)
    side = [(16, kept) for kept in (10, 4, 5, 1, 4, 4, 6, 13)]
    assert [fit[feature].shape for feature in FULL.features] == [(40, 20), *side]


def test_the_three_sets_share_their_descriptions():
    assert method_named("gaertner-mfcc").descriptors == FULL.descriptors
    assert method_named("gaertner-mflc").descriptors == FULL.descriptors


def test_the_mfcc_distance_is_that_of_coefficients_1_to_20(sample):
    first, second = (
        np.cov(dct(feature_frames(middle(sound))["mel"], norm="ortho")[:, 1:21].T, bias=True)
        for sound in SOUNDS[-2:]
    )
    joint, own, other = np.log(np.linalg.det([(first + second) / 2, first, second]))
    method = method_named("gaertner-mfcc")
    fit, points = fitted(method, sample)
    found = method.compare(fit, points[-2], points[-1:]) * fit["deviations"]
    assert found.item() == pytest.approx(joint - own / 2 - other / 2, rel=0.01)


def test_each_feature_their_sum_and_any_subset_are_normalised(sample):
    fit, points = fitted(FULL, sample)
    rows, columns = np.triu_indices(len(points), 1)
    features = np.stack([FULL.compare(fit, point, points) for point in points])[rows, :, columns]
    overall = np.stack([FULL.distances(fit, point, points) for point in points])[rows, columns]
    np.testing.assert_allclose(features.std(axis=0), 1, rtol=1e-3)
    total = features.sum(axis=1)
    np.testing.assert_allclose(overall, total / total.std(), rtol=1e-3)
    subset = np.array([1, 0, 0, 1, 1, 0, 0, 0, 1])
    deviation = np.sqrt(subset @ fit["feature_covariance"] @ subset)
    assert (features @ subset).std() == pytest.approx(deviation, rel=1e-3)


def test_a_large_sample_is_normalised_on_some_of_its_pairs(sample, monkeypatch):
    exact = FULL.fit(sample)["deviations"]
    monkeypatch.setattr(module, "MOST_PAIRS", len(sample) ** 2 // 2)
    estimate = FULL.fit(sample)["deviations"]
    assert (estimate != exact).all()
    np.testing.assert_allclose(estimate, exact, rtol=0.5)
