"""What every similarity method provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from segue.track import Traits

Floats = NDArray[np.float32]
Fit = Mapping[str, NDArray[Any]]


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
