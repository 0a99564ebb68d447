import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from segue.analysis.gaertner import SIZES, summarise, unpack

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
