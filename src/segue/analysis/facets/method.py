"""The `facets` method: which views a description holds, and the map from them to points.

A fit holds all that `project` needs, so it outlives a change of the views. Libraries store it
under these keys, which must therefore stay:

    mean        the collection's mean summary
    views       where each view starts and ends in a summary
    view0, ...  each view's linear discriminants
    groups      which views each facet starts and ends with
    facet0, ... each facet's linear discriminants, from its joined views to its part of a point
    common      the value that every track has at the end of each facet
    shares      how much of a point's squared length each facet has
    facets      where each facet starts and ends in a point
    splitter    a scaled mask for each facet: it turns a product of points into its −cosine / 2
    anchors     some tracks of the collection, toward which the points near them are drawn
    pulls       each anchor's weight
    step        how far the anchors draw a point, which has a length of 1; facets/2 lacks it
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import Array, balanced, covariance, discriminants, soft_length, unit
from segue.analysis.methods import Description, Fit, Floats, Sound, VectorMethod

VIEWS = {
    "timbre": {
        "mfcc_statistics": 40,
        "mfcc_log_covariance": 300,
        "delta_log_covariance": 136,
        "register_log_covariance": 210,
    },
    "texture": {
        "mel_modulation": 84,
        "semitone_modulation": 100,
        "glide_statistics": 69,
        "partial_persistence": 49,
    },
    "rhythm": {
        "fluctuation_pattern": 80,
        "pitch_modulation": 45,
        "onset_autocorrelation": 64,
        "metrical_profile": 40,
        "self_similarity": 70,
    },
    "harmony": {
        "chroma_statistics": 23,
        "register_chroma_statistics": 63,
        "interval_cooccurrence": 25,
        "melodic_intervals": 100,
    },
}
"""Which views a description holds, in order, and how many values each has.

A view is one group of features, as in multi-view learning: the function of that name in `views`.
"""

SHARES = {"timbre": 2, "texture": 1, "rhythm": 1, "harmony": 1}
"""How much each facet counts in the overall distance."""

VIEW_SIZE = 20
FACET_SIZE = 32
WHITENING = 0.1
"""From 0, which leaves the axes of a facet as they are, to 0.5, which makes them all equal."""

FACETS_2_STEP = 0.6
"""The step of a stored fit of facets/2."""

MOST_ANCHORS = 512
KERNEL_PEAK = 0.12
"""The distance at which an anchor draws most."""

CHUNK = 512
"""Rows projected at once: few enough to stay in the processor's cache."""


class Facets(VectorMethod):
    """Compares tracks along the directions in which they differ more than their own excerpts do."""

    name = "facets"
    about = "Timbre, texture, rhythm and harmony, weighed to suit the collection"
    features = tuple(VIEWS)
    descriptors = "facets/3"
    dtype = np.float16
    sample_size = 1000

    def describe(self, sound: Sound) -> Description:
        from segue.analysis.facets.description import describe
        from segue.analysis.facets.excerpts import excerpts

        return describe(excerpts(sound))

    def fit(self, sample: Sequence[Description]) -> Fit:
        """Fit each view, and then each facet, to the sample."""
        summaries = np.array([track.summary for track in sample], np.float32)
        contrasts = np.array([track.detail for track in sample], np.float32)
        contrasts = contrasts.reshape(-1, summaries.shape[1])
        fit = {
            "mean": summaries.mean(axis=0),
            "views": np.cumsum([0, *(size for views in VIEWS.values() for size in views.values())]),
            "groups": np.cumsum([0, *map(len, VIEWS.values())]),
            "facets": FACET_SIZE * np.arange(len(VIEWS) + 1),
            "shares": np.array([SHARES[facet] for facet in VIEWS], np.float32)
            / sum(SHARES.values()),
            # Centring gives n tracks a mean cosine of −1 / (n − 1). This brings it back to 0.
            "common": np.array([max(len(sample) - 1, 1) ** -0.5], np.float32),
            # A handful of anchors is less of a neighbourhood, so it draws less far.
            "step": np.array([(len(sample) + 12) / (len(sample) + 20)], np.float32),
        }
        fit["splitter"] = np.diag(-0.5 / fit["shares"]).repeat(FACET_SIZE, axis=1)
        for view, (a, b) in enumerate(pairwise(fit["views"])):
            axes = _view_axes(summaries[:, a:b].astype(float), contrasts[:, a:b].astype(float))
            fit[f"view{view}"] = axes.astype(np.float32)
        facets = _joined_views(fit, summaries), _joined_changes(fit, summaries, contrasts)
        for facet, (joined, changes) in enumerate(zip(*facets, strict=True)):
            axes = _facet_axes(joined.astype(float), changes.astype(float))
            fit[f"facet{facet}"] = axes.astype(np.float32)
        fit["anchors"], fit["pulls"] = choose_anchors(_place(fit, summaries))
        return fit

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        """Return a unit vector for each summary, in which each facet has its share."""
        points = np.empty((len(summaries), fit["facets"][-1]), np.float32)
        for start in range(0, len(points), CHUNK):
            placed = _place(fit, summaries[start : start + CHUNK])
            placed += shift(placed, fit["anchors"], fit["pulls"]) * fit.get("step", FACETS_2_STEP)
            points[start : start + CHUNK] = balanced(placed, fit["facets"], fit["shares"])
        return points


def _place(fit: Fit, summaries: NDArray[Any]) -> Floats:
    """Return the points as they are before the anchors draw them."""
    points = np.full((len(summaries), fit["facets"][-1]), fit["common"], np.float32)
    parts = np.hsplit(points, fit["facets"][1:-1])
    for facet, joined in enumerate(_joined_views(fit, summaries)):
        parts[facet][:, :-1] = joined @ fit[f"facet{facet}"]
    return balanced(points, fit["facets"], fit["shares"])


def _view_axes(summaries: Array, contrasts: Array) -> Array:
    """Find the directions in which tracks differ most, relative to the excerpts of one track.

    This is LDA with each track as a class (Gärtner et al. 2007), and shrinkage (Friedman 1989).
    """
    tracks, size = summaries.shape
    # Each term with `tracks` under it stands in for what a small collection cannot show.
    variances = np.square(contrasts).sum(axis=0) / (2 * tracks)
    scale = np.sqrt(variances + np.median(variances) / tracks + 1e-5)
    noise = contrasts / scale
    shrinkage = size / (size + 3 * tracks)
    within = (1 - shrinkage) * noise.T @ noise / (2 * tracks) + shrinkage * np.eye(size)
    between = covariance(summaries / scale) + 5 * np.eye(size) / tracks
    ratios, axes = discriminants(between, within, VIEW_SIZE)
    reliability = ratios / (ratios + 1)
    # In these units, the excerpts of one track lie at a distance of about 1 from their centre.
    result: Array = axes / scale[:, None] * unit(reliability)
    return result


def _facet_axes(joined: Array, changes: Array) -> Array:
    """Find the discriminants of a facet's joined views, and partly whiten them.

    An odd excerpt misleads several views alike, which the fit of one view cannot see.
    """
    tracks, size = joined.shape
    views = size // VIEW_SIZE
    # Where a few tracks leave the choice open, take the leading directions of every view.
    between = covariance(joined) + 1e-6 * np.diag(np.tile(1 / np.arange(1, VIEW_SIZE + 1), views))
    scatter = changes.T @ changes
    shrinkage = (size + tracks) / (size + 3 * tracks)
    within = (1 - shrinkage) * scatter * size / (scatter.trace() + 1e-9) + shrinkage * np.eye(size)
    ratios, axes = discriminants(between, within, FACET_SIZE - 1)
    # The first axes hold broad genre, and would drown what tells neighbouring styles apart.
    gains = (ratios + ratios.mean() * FACET_SIZE / tracks) ** -WHITENING
    # A facet comes out as long as its mean view.
    result: Array = axes * gains * np.sqrt(between.trace() / (views * ratios @ gains**2))
    return result


def _joined_views(fit: Fit, summaries: NDArray[Any]) -> list[Floats]:
    """Return each facet's views side by side, each at a length of nearly 1."""
    views = [values / soft_length(values) for values in _views(fit, summaries - fit["mean"])]
    return [np.hstack(views[a:b]) for a, b in pairwise(fit["groups"])]


def _joined_changes(fit: Fit, summaries: Floats, contrasts: Floats) -> list[Floats]:
    """Return the contrasts within each track, on the scale of that track's joined views."""
    each = len(contrasts) // len(summaries)
    pairs = zip(_views(fit, contrasts), _views(fit, summaries - fit["mean"]), strict=True)
    views = [changes / soft_length(values).repeat(each, axis=0) for changes, values in pairs]
    return [np.hstack(views[a:b]) for a, b in pairwise(fit["groups"])]


def _views(fit: Fit, rows: Floats) -> list[Floats]:
    return [rows[:, a:b] @ fit[f"view{i}"] for i, (a, b) in enumerate(pairwise(fit["views"]))]


def choose_anchors(points: Floats) -> tuple[Floats, Floats]:
    """Return a sample of the points as anchors, and the weight of each.

    A weight is the inverse of the density there, so an anchor in a sparse region draws its few
    neighbours hard, and is itself found by them.
    """
    anchors = points[np.linspace(0, len(points) - 1, min(len(points), MOST_ANCHORS), dtype=int)]
    # The 0.01 keeps an anchor with no neighbours from drawing strangers.
    return anchors, 1 / (_kernel(anchors, anchors).sum(axis=0) + 0.01)


def shift(points: Floats, anchors: Floats, weights: Floats) -> Floats:
    """Return which way each point moves: a unit vector, or a shorter one if no anchor is near.

    This is one step of neighbourhood smoothing, much as in mean shift (Fukunaga and Hostetler
    1975). Moving toward the anchors around it averages out what is accidental in a track's
    excerpts.
    """
    toward = (_kernel(points, anchors) * weights) @ anchors
    result: Floats = toward / np.sqrt(np.vecdot(toward, toward) + 1e-3)[:, None]
    return result


def _kernel(points: Floats, anchors: Floats) -> Floats:
    """Return weights that peak at KERNEL_PEAK and vanish both far away and at no distance.

    So a track is not drawn to itself, and lands in the same place whether it is an anchor or not.
    """
    ratios = (1 - points @ anchors.T) * np.float32(0.5 / KERNEL_PEAK)
    squares = np.square(ratios * np.exp(1 - ratios))
    result: Floats = squares * squares * squares
    return result
