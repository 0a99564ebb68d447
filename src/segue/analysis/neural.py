"""The `neural` method, which joins musicnn's embedding with `facets`, and hears vocals and words.

A summary is that of `facets`, followed by the embedding. The detail is that of `facets`. A point
holds each facet, shortened, and then the style.

Libraries store a fit under these keys, which must therefore stay:

    facets.*    the fit of `facets`
    shortening  from a point of `facets` to the shortened facets
    mean        the collection's mean embedding
    style       the embedding's principal axes
    common      the value that every track has at the end of its style
    parts       where each feature starts and ends in a point
    shares      how much of a point's squared length each feature has
    splitter    a scaled mask for each feature: it turns a product of points into its −cosine / 2
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import Array, balanced, covariance, principal_axes, soft_length
from segue.analysis.facets.method import Facets
from segue.analysis.methods import Description, Fit, Floats, Method, Sound, VectorMethod
from segue.errors import NoModelError
from segue.track import Traits

if TYPE_CHECKING:
    from segue.analysis.musicnn.tagger import Tagger

FACETS = Facets()

EMBEDDING = 200
POINT_SIZE = 128
STYLE_SIZE = 32
"""The embedding's 200 values vary in few directions: more than these gain nothing."""

STYLE_SHARE = 0.5
CHANCE = 3.0
"""About how far an embedding moves from one excerpt of a track to another."""

_INNER = "facets."


class Neural(VectorMethod):
    """The facets, and one more: the style, as a network that was trained on songs hears it."""

    name = "neural"
    about = "The facets, and the style as a trained network hears it (needs the model)"
    features = (*FACETS.features, "style")
    descriptors = f"neural/1+{FACETS.descriptors}"
    dtype = FACETS.dtype
    fit_version = 1 + 100 * FACETS.fit_version
    sample_size = FACETS.sample_size
    needs_weights = True
    contains = FACETS

    def __init__(self, tagger: "Tagger | None" = None) -> None:
        self._tagger = tagger

    def with_weights(self, weights: bytes) -> Method:
        from segue.analysis.musicnn.tagger import Tagger

        return Neural(Tagger(weights))

    def contained(self, description: Description) -> Description:
        return _facets_part(description)

    def describe(self, sound: Sound) -> Description:
        from segue.analysis.facets.description import describe
        from segue.analysis.facets.excerpts import excerpts
        from segue.analysis.musicnn.tagger import vocals, words

        if not self._tagger:
            raise NoModelError
        heard = excerpts(sound)
        summary, detail, traits = describe(heard)
        embedding, tags = self._tagger(heard)
        return Description(
            np.concatenate([summary, embedding], dtype=self.dtype),
            detail,
            (traits or Traits())._replace(vocals=vocals(tags), words=words(tags)),
        )

    def fit(self, sample: Sequence[Description]) -> Fit:
        inner = [_facets_part(track) for track in sample]
        facets_fit = FACETS.fit(inner)
        points = FACETS.project(facets_fit, np.array([track.summary for track in inner]))
        size = (POINT_SIZE - STYLE_SIZE) // len(FACETS.features)
        sizes = [size] * len(FACETS.features) + [STYLE_SIZE]
        shares = FACETS.shares(facets_fit)
        shares = np.append(shares / shares.sum() * (1 - STYLE_SHARE), STYLE_SHARE)
        embeddings = np.array([track.summary[-EMBEDDING:] for track in sample], float)
        axes = [_main_axes(points, mask, size) for mask in _masks(facets_fit, points.shape[1])]
        arrays = {
            "shortening": np.hstack(axes),
            "mean": embeddings.mean(axis=0),
            "style": _style_axes(embeddings),
            # Centring gives n tracks a mean cosine of −1 / (n − 1). This brings it back to 0.
            "common": np.array([max(len(sample) - 1, 1) ** -0.5]),
            "shares": shares,
            "splitter": np.diag(-0.5 / shares).repeat(sizes, axis=1),
        }
        return (
            {_INNER + key: array for key, array in facets_fit.items()}
            | {key: array.astype(np.float32) for key, array in arrays.items()}
            | {"parts": np.cumsum([0, *sizes])}
        )

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        """Return a unit vector for each summary, in which each feature has its share."""
        facets_fit = {key.removeprefix(_INNER): fit[key] for key in fit if key.startswith(_INNER)}
        inner, embeddings = np.hsplit(summaries, [-len(fit["mean"])])
        style = (embeddings.astype(np.float32) - fit["mean"]) @ fit["style"]
        style /= soft_length(style)
        common = np.full((len(style), 1), fit["common"])
        points = np.hstack([FACETS.project(facets_fit, inner) @ fit["shortening"], style, common])
        return balanced(points, fit["parts"], fit["shares"])


def _facets_part(description: Description) -> Description:
    return description._replace(summary=description.summary[:-EMBEDDING])


def _masks(fit: Fit, width: int) -> NDArray[np.bool_]:
    """Return which values of a point belong to each facet: those that bring it nearer."""
    return FACETS.compare(fit, np.ones(width, np.float32), np.eye(width, dtype=np.float32)) < 0.5


def _main_axes(points: Floats, mask: NDArray[np.bool_], kept: int) -> Array:
    """Return the directions within one facet that keep the most of its points' length."""
    part = points[:, mask].astype(float)
    axes = np.zeros((len(mask), kept))
    found = principal_axes(part.T @ part / len(part) + _preference(part.shape[1]), kept)[1]
    axes[mask, : found.shape[1]] = found
    return axes


def _style_axes(embeddings: Array) -> Array:
    """Return the principal axes, scaled so that chance moves a track by a length of about 1."""
    axes = principal_axes(covariance(embeddings) + _preference(EMBEDDING), STYLE_SIZE - 1)[1]
    return axes / CHANCE


def _preference(size: int) -> Array:
    """Return a faint covariance that favours the leading values, where few tracks leave it open."""
    return 1e-6 * np.diag(1 / np.arange(1, size + 1))
