"""Neighbourhood smoothing: one step, much as in mean shift (Fukunaga and Hostetler 1975).

Each point moves toward the anchors, a sample of tracks, around it. This averages out what is
accidental in one track's excerpts. An anchor's weight is the inverse of the density there, so one
in a sparse region draws its few neighbours hard, and is itself found by them.
"""

import numpy as np

from segue.analysis.methods.contract import Floats

MOST = 512
KERNEL_PEAK = 0.12
"""The distance at which an anchor draws most."""


def choose(points: Floats) -> tuple[Floats, Floats]:
    """Return anchors from among the points, and the weight of each."""
    anchors = points[np.linspace(0, len(points) - 1, min(len(points), MOST), dtype=int)]
    # The 0.01 keeps an anchor with no neighbours from drawing strangers.
    return anchors, 1 / (_kernel(anchors, anchors).sum(axis=0) + 0.01)


def shift(points: Floats, anchors: Floats, weights: Floats) -> Floats:
    """Return which way each point moves: a unit vector, or a shorter one if no anchor is near."""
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
