"""The MFCCs, mixtures and distance of Schnitzer 2003."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import norm

from segue.analysis.methods import method_named
from segue.analysis.moc import (
    MEANS,
    PAIRS,
    PRIOR,
    RATE,
    SAMPLES,
    VARIANCES,
    fit_mixture,
    likelihoods,
    listen,
    normals,
)
from tests.music import Samples, song

SONG = song("dance", seconds=5, rate=RATE)


def test_replaygain_undoes_a_change_of_volume():
    loud, quiet = listen(Samples(SONG, RATE)), listen(Samples(SONG / 8, RATE))
    assert (loud.frames[:, 0] - quiet.frames[:, 0]).min() > 5
    np.testing.assert_allclose(quiet.normalised(), loud.normalised(), atol=0.05)


def test_the_whole_track_is_heard_but_never_held():
    class Loop:
        def stream(self, rate):
            yield from [SONG] * 120

    listen(Samples(SONG, RATE))
    tracemalloc.start()
    try:
        frames = listen(Loop()).frames
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert frames.shape == (120 * len(SONG) // 1024 - 1, 8)
    assert peak < 120 * SONG.nbytes / 5


# The figures of the model in section 2.2 of the paper. The MD5 is RFC 1321's for "abc".
PRINTED = """\
GMM: Mixture-Models 3 Gauss-Dimensions 8
MD5: 900150983cd24fb0d6963f7d28e17f72
Covariances:
Model 0: 101.641 0.332 0.153 0.141 0.157 0.090 0.103 0.096
Model 1: 1.320 0.137 0.194 0.092 0.050 0.057 0.040 0.043
Model 2: 0.490 0.098 0.091 0.099 0.055 0.042 0.042 0.039
Means:
Model 0: -21.014 1.365 -0.072 0.055 -0.226 0.082 -0.001 0.247
Model 1: -14.825 2.144 0.203 0.436 0.181 0.163 0.051 0.096
Model 2: -12.612 1.445 0.282 0.354 0.187 0.227 -0.039 0.117
Priors:
Model 0: 0.07316254277
Model 1: 0.3204650521
Model 2: 0.6063724051"""
ROWS = [line.split()[2:] for line in PRINTED.splitlines() if line.startswith("Model")]
MODEL = np.hstack([np.array(ROWS[first : first + 3], float) for first in (0, 3, 6)])


def draw(model, count):
    rng = np.random.default_rng(0)
    drawn = model[rng.choice(len(model), count, p=model[:, PRIOR])]
    return rng.normal(drawn[:, MEANS], np.sqrt(drawn[:, VARIANCES])).astype(np.float32)


def test_the_papers_model_prints_as_in_the_paper(tmp_path):
    path = tmp_path / "song.mp3"
    path.write_bytes(b"abc")
    assert method_named("moc").report(MODEL.ravel(), path) == f"{path}\n{PRINTED}"


def test_the_report_of_an_absent_file_says_why_it_has_no_md5(tmp_path):
    report = method_named("moc").report(MODEL.ravel(), tmp_path / "gone.mp3")
    assert "MD5: unknown (No such file or directory)\nCovariances:" in report


def test_em_recovers_the_papers_model_from_its_samples():
    found = fit_mixture(draw(MODEL, 20_000), [3])
    np.testing.assert_allclose(found[:, PRIOR], MODEL[:, PRIOR], atol=0.02)
    np.testing.assert_allclose(found[:, VARIANCES], MODEL[:, VARIANCES], rtol=0.15)
    errors = (found[:, MEANS] - MODEL[:, MEANS]) / np.sqrt(MODEL[:, VARIANCES])
    np.testing.assert_allclose(errors, 0, atol=0.1)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_bic_finds_how_many_gaussians_there_are(count, tmp_path):
    model = np.array([[1] * 8 + [4 * i] * 8 + [1 / count] for i in range(count)])
    auto = method_named("moc-auto")
    found = fit_mixture(draw(model, 500), auto.sizes)
    assert found.shape == (10, 17)
    assert np.count_nonzero(found[:, PRIOR]) == count
    assert f"Mixture-Models {count} " in auto.report(found.ravel(), tmp_path / "song.mp3")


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
