"""The method behind the contract."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.dsp.linear import covariance, discriminants, principal_axes, unit
from segue.methods.contract import Description, Fit, Floats, Method, Sound
from segue.methods.facets.layout import FACETS, VIEWS


class Facets(Method):
    """Compares tracks along the directions in which they differ more than their own excerpts do."""

    name = "facets"
    about = "Timbre, texture, rhythm and harmony, weighed to suit the collection"
    features = tuple(FACETS)
    descriptors = "facets/1"
    dtype = np.float16
    has_vectors = True

    def describe(self, sound: Sound) -> Description:
        from segue.methods.facets.views import describe

        return describe(sound)

    def fit(self, sample: Sequence[Description]) -> Fit:
        whole = np.array([track.summary for track in sample], np.float64)
        parts = np.array([track.detail for track in sample], np.float64).reshape(len(whole), 3, -1)
        noise = (parts - parts.mean(1, keepdims=True)).reshape(-1, whole.shape[1])
        edges = np.cumsum([0] + [size for _, size in VIEWS])
        fit = {"mean": whole.mean(0).astype(np.float32), "views": edges}
        for i, (a, b) in enumerate(pairwise(edges)):
            scale = noise[:, a:b].std(0) + 1e-3
            within = 0.7 * covariance(noise[:, a:b] / scale) + 0.3 * np.eye(b - a)
            _, axes = discriminants(covariance(whole[:, a:b] / scale), within, 32)
            fit[f"view{i}"] = (axes / scale[:, None]).astype(np.float32)
        fit["facet_of"] = np.array([list(FACETS).index(facet) for facet, _ in VIEWS])
        fit["facets"] = np.cumsum([0, *FACETS.values()])
        for i, (joined, kept) in enumerate(zip(_joined(fit, whole), FACETS.values(), strict=True)):
            fit[f"facet{i}"] = principal_axes(covariance(joined), kept)[1].astype(np.float32)
        return fit

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        facets = [joined @ fit[f"facet{i}"] for i, joined in enumerate(_joined(fit, summaries))]
        return unit(np.hstack(facets) + 1e-6).astype(np.float32)

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        rows = [unit(points[:, a:b]) @ unit(point[a:b]) for a, b in pairwise(fit["facets"])]
        return np.clip((1 - np.array(rows, np.float32)) / 2, 0, 1)

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        result: Floats = points @ (point * np.float32(-0.5))
        result += 0.5
        return result.clip(0, 1, out=result)

    def similarity(self, distances: Floats) -> Floats:
        return 1 - distances


def _joined(fit: Fit, summaries: NDArray[Any]) -> list[NDArray[Any]]:
    rows = summaries.astype(np.float32) - fit["mean"]
    views = [
        unit(rows[:, a:b] @ fit[f"view{i}"]) for i, (a, b) in enumerate(pairwise(fit["views"]))
    ]
    return [
        np.hstack([views[i] for i in np.flatnonzero(fit["facet_of"] == facet)])
        for facet in range(len(fit["facets"]) - 1)
    ]
