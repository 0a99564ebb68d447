import numpy as np
import pytest

from segue.analysis.methods import method_named
from segue.analysis.moc import MEANS, PRIOR, VARIANCES, fit_mixture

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
