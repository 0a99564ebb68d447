"""Section 2.2: a track's mixture of diagonal Gaussians.

A model is one row for each Gaussian: its variances, its means, then its prior. Rows that only pad
a model to a fixed length come last, and have a prior of zero.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from segue.analysis.methods.contract import Floats
from segue.analysis.methods.moc.timbre import COEFFICIENTS

VARIANCES = slice(0, COEFFICIENTS)
MEANS = slice(COEFFICIENTS, 2 * COEFFICIENTS)
PRIOR = 2 * COEFFICIENTS
WIDTH = PRIOR + 1

MOST_ITERATIONS = 800
TOLERANCE = 1e-5
"""EM stops when the mean log density of a frame gains less than this."""

VARIANCE_FLOOR = 1e-3
"""Added to every variance, since a Gaussian can settle on identical frames of silence."""


def fit_mixture(frames: Floats, sizes: Sequence[int]) -> Floats:
    """Fit each number of Gaussians, and return the model of lowest BIC (Schwarz 1978).

    The fit is by expectation-maximisation (Dempster et al. 1977), starting from k-means.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    rows = frames.astype(np.float64)
    with warnings.catch_warnings():
        # Reaching the last iteration, or finding fewer distinct frames than Gaussians, is allowed.
        warnings.simplefilter("ignore", ConvergenceWarning)
        candidates = [
            GaussianMixture(
                size,
                covariance_type="diag",
                tol=TOLERANCE,
                reg_covar=VARIANCE_FLOOR,
                max_iter=MOST_ITERATIONS,
                random_state=0,
            ).fit(rows)
            for size in sizes
        ]
    best = min(candidates, key=lambda mixture: mixture.bic(rows))
    found = np.column_stack([best.covariances_, best.means_, best.weights_])
    model = np.zeros((max(sizes), WIDTH), np.float32)
    model[:, VARIANCES] = 1
    model[: len(found)] = found[np.argsort(best.weights_, kind="stable")]
    return model


def layout(model: Floats, name: str, md5: str) -> str:
    """Return a model as the paper's analysis files hold it."""
    model = model[model[:, PRIOR] > 0]
    lines = [name, f"GMM: Mixture-Models {len(model)} Gauss-Dimensions {COEFFICIENTS}"]
    lines.append(f"MD5: {md5}")
    for title, rows, style in [
        ("Covariances", model[:, VARIANCES], ".3f"),
        ("Means", model[:, MEANS], ".3f"),
        ("Priors", model[:, PRIOR:], ".10g"),
    ]:
        lines.append(f"{title}:")
        for number, row in enumerate(rows):
            lines.append(f"Model {number}: " + " ".join(format(value, style) for value in row))
    return "\n".join(lines)
