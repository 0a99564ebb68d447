"""The features, Gaussians, distance and methods of Gärtner et al. 2007."""

import numpy as np
import pytest
from scipy.fft import dct
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from segue.analysis import gaertner as module
from segue.analysis.dsp.spectrum import to_16_bits
from segue.analysis.gaertner import (
    CHUNK,
    RATE,
    SIZES,
    feature_frames,
    likelihood_ratios,
    middle,
    models,
    summarise,
    unpack,
)
from segue.analysis.methods import method_named
from tests.music import STYLES, Samples, song

TONE = 0.5 * np.sin(2 * np.pi * 1250 * np.arange(RATE) / RATE).astype(np.float32)


def test_only_the_middle_30_seconds_are_heard():
    samples = song(seconds=50, rate=RATE)
    expected = to_16_bits(samples[10 * RATE : 40 * RATE])
    np.testing.assert_array_equal(middle(Samples(samples, RATE)), expected)


def test_a_shorter_track_is_heard_whole():
    assert len(middle(Samples(song(seconds=3, rate=RATE), RATE))) == 3 * RATE


def test_the_mel_bands_hold_all_the_power_of_a_tone():
    # By Parseval's theorem, and because neighbouring triangles sum to 1.
    expected = 256 / 2 * np.sum(np.hamming(256) ** 2) * np.mean(TONE**2)
    power = np.exp(feature_frames(TONE)["mel"])
    assert power.shape == (99, 40)
    np.testing.assert_allclose(power.sum(axis=1), expected, rtol=1e-3)


def test_a_tone_is_the_centroid_of_its_sub_band():
    # Bins are 62.5 Hz apart, so the tone is in bin 20, and the third sub-band starts at bin 17.
    np.testing.assert_allclose(feature_frames(TONE)["centroid"][:, 2], 3, atol=0.01)


TRACKS, FRAMES = 24, 200


@pytest.fixture(scope="module")
def tracks():
    rng = np.random.default_rng(0)

    def frames(size):
        mixing = np.eye(size) + rng.normal(0, 0.3, (size, size))
        return rng.standard_normal((FRAMES, size)) @ mixing + rng.standard_normal(size)

    return [{kind: frames(size) for kind, size in SIZES.items()} for _ in range(TRACKS)]


@pytest.fixture(scope="module")
def summaries(tracks):
    return np.stack([summarise(track) for track in tracks])


@pytest.mark.parametrize("kind", SIZES)
def test_transforming_a_gaussian_is_transforming_its_frames(tracks, summaries, kind):
    transform = np.random.default_rng(1).standard_normal((SIZES[kind], 4))
    expected = np.cov(tracks[3][kind] @ transform, rowvar=False, bias=True)
    np.testing.assert_allclose(
        unpack(summaries, kind).covariances(transform)[3], expected, atol=1e-3
    )


@pytest.mark.parametrize(("kind", "kept"), [("mel", 20), ("renyi", 13), ("kurtosis", 1)])
def test_the_lda_is_scikit_learns_on_the_frames(tracks, summaries, kind, kept):
    frames = np.vstack([track[kind] for track in tracks])
    labels = np.arange(TRACKS).repeat(FRAMES)
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(frames, labels).scalings_[:, :kept]
    ratios, axes = unpack(summaries, kind).lda(kept)
    np.testing.assert_allclose(axes, expected * np.sign((axes * expected).sum(axis=0)), atol=1e-4)
    np.testing.assert_allclose(ratios, (frames @ axes).var(axis=0), rtol=1e-4)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([[1]], [[4]], np.log(2.5 / 2)),
        ([[1, 0], [0, 9]], [[9, 0], [0, 1]], np.log(25 / 9)),
        ([[2, 1], [1, 2]], [[2, -1], [-1, 2]], np.log(4 / 3)),
        ([[2, 1], [1, 2]], [[2, 1], [1, 2]], 0),
    ],
)
def test_cases_worked_by_hand(first, second, expected):
    points = models(np.array([first, second], float))
    found = likelihood_ratios(points[0], points[1:], [len(first)])
    assert found.item() == pytest.approx(expected, abs=2e-4)


def test_several_features_of_many_tracks_follow_the_formula():
    rng, sizes = np.random.default_rng(0), [20, 1, 5]
    roots = [rng.standard_normal((CHUNK + 3, 100, size)) for size in sizes]
    features = [root.mT @ root for root in roots]
    points = np.hstack([models(covariances) for covariances in features])
    for found, spreads in zip(likelihood_ratios(points[7], points, sizes), features, strict=True):
        own = np.log(np.linalg.det(spreads))
        expected = np.log(np.linalg.det((spreads + spreads[7]) / 2)) - own / 2 - own[7] / 2
        np.testing.assert_allclose(found, expected, atol=1e-3)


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
