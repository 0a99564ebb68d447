"""What "similar" means: the table of methods, their contract, and descriptions as stored.

A new method is one module and one line in `METHODS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from segue.errors import AudioError, InputError
from segue.track import Traits

Floats = NDArray[np.float32]
Fit = Mapping[str, NDArray[Any]]

QUICK_METHOD = "facets"
"""The method that needs no model. It finds copies, and is the default until the next is ready."""

MODEL_METHOD = "neural"

# Named, not imported, so that a query loads only the method that it uses.
METHODS = {
    "facets": "segue.analysis.facets.method:Facets",
    "neural": "segue.analysis.neural:Neural",
    "moc": "segue.analysis.moc:Moc",
    "moc-auto": "segue.analysis.moc:MocAuto",
    "gaertner": "segue.analysis.gaertner:Gaertner",
    "gaertner-mfcc": "segue.analysis.gaertner:GaertnerMfcc",
    "gaertner-mflc": "segue.analysis.gaertner:GaertnerMflc",
}

# Once it has freed a large block, glibc keeps smaller ones for reuse (see mallopt(3)). Otherwise
# every temporary array gets fresh pages from the kernel, which adds half to the cost of a track.
np.empty(30 << 20, np.uint8)


class Sound(Protocol):
    """One track as finite mono samples with full scale at ±1, decoded on demand."""

    @property
    def duration(self) -> float:
        """The length in seconds."""

    def read(self, start: float, seconds: float, rate: int) -> Floats:
        """Return one stretch at `rate` Hz. It is shorter where the audio ends or is damaged."""

    def stream(self, rate: int) -> Iterator[Floats]:
        """Yield the whole track at `rate` Hz, some seconds at a time."""


class Description(NamedTuple):
    """What a method keeps of one track, from before any fit. Both arrays are flat."""

    summary: NDArray[Any]
    """Stored for every track, and always of one length."""

    detail: NDArray[Any] | None = None
    """Stored only for the tracks that the method is fitted on."""

    traits: Traits | None = None
    """Those that the method heard on the way. They are stored for filters, and not for the fit."""


class Method(ABC):
    """A meaning of "similar". It holds nothing of a collection, and never sees tags or storage.

    A track goes from sound to a description, and from there, through the fit, to a point.
    Queries import a method's module, so it must import slow libraries only where it uses them.
    """

    name: str
    about: str
    features: tuple[str, ...]
    """The names of the rows that `compare` returns."""

    descriptors: str
    """A name and version such as "facets/1". Methods that agree on it share descriptions."""

    dtype: type[np.floating[Any]] = np.float32
    """How descriptions are stored."""

    fit_version: int = 1
    sample_size: int = 2000
    """The most tracks that `fit` is given."""

    distinctness: float = 1.0
    """Below 1 if summaries are so short that those of different recordings can nearly agree."""

    has_vectors: bool = False
    """Whether points are unit vectors, and distance is (1 − cosine) / 2."""

    needs_weights: bool = False
    """Whether `describe` works only on what `with_weights` returns. Nothing else needs them."""

    contains: "Method | None" = None
    """A method whose description is part of this one's, so that one analysis serves both."""

    def with_weights(self, weights: bytes) -> "Method":
        """Return this method, ready to describe. That takes a moment, so keep the result."""
        return self

    def contained(self, description: Description) -> Description:
        """Return exactly what the method that this one contains would have made of the track."""
        raise TypeError(f"{self.name} contains no other method")

    @abstractmethod
    def describe(self, sound: Sound) -> Description:
        """Listen to one track. Raise AudioError if there is nothing to describe."""

    @abstractmethod
    def fit(self, sample: Sequence[Description]) -> Fit:
        """Learn from one or more tracks of the collection. The same sample gives the same fit."""

    @abstractmethod
    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        """Turn summaries into points, row by row: no row depends on the others."""

    @abstractmethod
    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        """Return distances, none negative, of shape (features, points)."""

    @abstractmethod
    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        """Return the overall distance to each of `points`, in a new array."""

    def shares(self, fit: Fit) -> Floats:
        """Return how much each feature counts in the overall distance, relative to the others."""
        return np.ones(len(self.features), np.float32)

    def similarity(self, distances: Floats) -> Floats:
        """Map distances to the range 0 to 1, where 1 is the same sound."""
        return np.reciprocal(1 + distances)

    def report(self, summary: NDArray[Any], path: Path) -> str:
        """Return a track's model as text, if people can read it."""
        return ""


class VectorMethod(Method):
    """A method whose points are unit vectors, with a stretch of values for each feature.

    Its fit holds `shares`, and `splitter`: each feature's mask, times −0.5 over its share.
    """

    has_vectors = True

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        return _distance((fit["splitter"] * point) @ points.T)

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        return _distance(points @ (point * np.float32(-0.5)))

    def shares(self, fit: Fit) -> Floats:
        return fit["shares"]

    def similarity(self, distances: Floats) -> Floats:
        return 1 - distances


def _distance(products: Floats) -> Floats:
    """Turn −cosine / 2 into a distance, in place."""
    products += 0.5
    return products.clip(0, 1, out=products)


@cache
def method_named(name: str) -> Method:
    """Return the method of that name, in any letter case."""
    if name.lower() not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    method: Method = resolve_name(METHODS[name.lower()])()
    return method


class Packed(NamedTuple):
    """A description as it is stored."""

    summary: bytes
    detail: bytes | None
    traits: Traits | None = None


def describe(method: Method, sound: Sound) -> Packed:
    """Describe a sound. One value that is not finite would spoil the fit, so none gets past."""
    with np.errstate(all="ignore"):
        return _pack(method, method.describe(sound))


def by_descriptors(method: Method, packed: Packed) -> dict[str, Packed]:
    """Return a description and any that it contains, each under its method's descriptors."""
    if not method.contains:
        return {method.descriptors: packed}
    inner = _pack(method.contains, method.contained(unpack(method, *packed)))
    return {method.descriptors: packed} | by_descriptors(method.contains, inner)


def unpack(
    method: Method, summary: bytes, detail: bytes | None = None, traits: Traits | None = None
) -> Description:
    details = None if detail is None else np.frombuffer(detail, _stored(method))
    return Description(np.frombuffer(summary, _stored(method)), details, traits)


def unpack_summaries(method: Method, summaries: Sequence[bytes]) -> NDArray[Any]:
    """Return one row for each summary."""
    return np.frombuffer(b"".join(summaries), _stored(method)).reshape(len(summaries), -1)


def _pack(method: Method, description: Description) -> Packed:
    summary, detail, traits = description
    arrays = [a.astype(_stored(method)) for a in (summary, detail) if a is not None]
    if not all(np.isfinite(array).all() for array in arrays):
        raise AudioError("its analysis gave values that are not finite")
    return Packed(arrays[0].tobytes(), arrays[1].tobytes() if arrays[1:] else None, traits)


def _stored(method: Method) -> np.dtype[Any]:
    return np.dtype(method.dtype).newbyteorder("<")
