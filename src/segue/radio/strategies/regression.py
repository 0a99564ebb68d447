"""Gaussian-process regression of verdicts, under several guesses at what kind of listener it is.

The guesses are, in order: a steady listener, one whose mood moves, and for each feature a steady
listener who hears only that.

The regression is that of Rasmussen and Williams 2006, chapter 2. A moving mood is a kernel that
fades with time (Bogunovic, Scarlett and Cevher 2016). The guesses are weighed by their prequential
likelihood (Dawid 1984).
"""

import numpy as np
from numpy.typing import NDArray

from segue.radio.strategies.memory import Observations

Doubles = NDArray[np.float64]

PRIOR_MEAN = -0.5
"""A yes is +1 and a skip −1, and most of a library is not what the listener wants now."""

NOISE = 0.3

STEADY, MOVING = 0.998, 0.85
"""How much of a listener's taste is left one verdict later."""

MOVING_ODDS, FEATURE_ODDS = -2.0, -4.0
"""Log odds of each guess against the steady listener, before any verdict."""

SLOPE = 2.5
"""From an expected verdict to the log odds of a yes."""

EVIDENCE, EVIDENCE_LEFT = 2.0, 0.95
"""How much a right prediction counts for a guess, and how much of that is left a verdict later."""


def regress(observed: Observations) -> tuple[Doubles, Doubles]:
    """Return each guess's probability, and its coefficients, of shape (guesses, verdicts).

    A guess expects for a track PRIOR_MEAN + coefficients · the track's kernels with the verdicts.
    """
    features = len(observed.grams) - 1
    # A track to stay away from counts as just skipped, for ever.
    ages = np.where(observed.pinned & ~observed.liked, 0, observed.ages)
    rates = np.log([STEADY, MOVING])
    clocks, kernels = [0, 1] + [0] * features, [0, 0, *range(1, features + 1)]
    fading = np.exp(rates[:, None, None] * np.abs(ages[:, None] - ages))
    grams = observed.grams[kernels] * fading[clocks]
    # Only vectors have kernels by feature, and theirs need no repair.
    covariances = (grams if features else _definite(grams)) + NOISE * np.eye(len(ages))
    targets = np.where(observed.liked, 1.0, -1.0)
    coefficients = np.linalg.solve(covariances, targets - PRIOR_MEAN)

    # The Cholesky factor gives the error in predicting each verdict from those before it.
    factors = np.linalg.cholesky(covariances)
    errors = (coefficients[:, None] @ factors)[:, 0] * factors.diagonal(axis1=1, axis2=2)
    surprises = np.logaddexp(0, -SLOPE * targets * (targets - errors))
    odds = np.array([0, MOVING_ODDS] + [FEATURE_ODDS] * features)
    odds -= surprises @ (EVIDENCE * EVIDENCE_LEFT**ages * ~observed.pinned)
    odds = np.exp(odds - odds.max())
    return odds / odds.sum(), coefficients * np.exp(rates[clocks, None] * (ages + 1))


def _definite(grams: Doubles) -> Doubles:
    """Add noise where distances that are not Euclidean leave a matrix indefinite."""
    identity = np.eye(grams.shape[-1])
    try:
        np.linalg.cholesky(grams + NOISE / 2 * identity)
    except np.linalg.LinAlgError:
        grams = grams - np.linalg.eigvalsh(grams)[:, :1, None].clip(max=0) * identity
    return grams
