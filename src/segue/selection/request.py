"""What a listener asks for, as one value that can be stored and asked again."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Self

from segue.analysis.methods import MODEL_METHOD, QUICK_METHOD, method_named
from segue.collection.index.embedding import feature_factors
from segue.errors import InputError
from segue.selection.criteria.base import Roots
from segue.selection.filters import Filters
from segue.selection.seeds import seed_from_stored, stored_seed, unpiped
from segue.store import Store
from segue.track import Seed, Track, TrackId, TrackIds

DEFAULT_STRATEGY = "gp"
SHAPES = ("rising", "falling", "arc")
ORDERS = ("flow", "rank", *SHAPES, "path")
USUAL_LENGTH = 20
MOST_SEEDS = 1000
MOST_MINUTES = 10_000

Seeds = Seed | Iterable[Seed]
Weights = Mapping[str, float]
"""Factors for the shares of a method's facets."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a playlist, a path or a radio is made from. Bad values are refused at once."""

    seeds: Sequence[Seed] = ()
    unlike: Sequence[Seed] = ()
    filters: Filters = field(default_factory=Filters)
    method: str | None = None
    """None follows the library's default."""

    weights: Weights = field(default_factory=dict)

    n: int | None = None
    minutes: float | None = None
    order: str = "flow"
    variety: float = 0
    random_seed: int | None = None
    """None draws another each time."""

    strategy: str = DEFAULT_STRATEGY
    """How a radio learns."""

    def __post_init__(self) -> None:
        if not self.method and "style" in map(str.lower, self.weights):
            object.__setattr__(self, "method", MODEL_METHOD)  # No other has that facet.
        if self.method or self.weights:
            feature_factors(method_named(self.method or QUICK_METHOD), self.weights)
        if len(self.seeds) + len(self.unlike) > MOST_SEEDS:
            raise InputError(f"Give at most {MOST_SEEDS:,} seeds.")
        if self.n is not None and self.n < 1:
            raise InputError("The number of tracks must be at least 1.")
        if self.minutes is not None and not 0 < self.minutes <= MOST_MINUTES:
            raise InputError(f"The minutes must be above 0, and at most {MOST_MINUTES:,}.")
        if self.order.lower() not in ORDERS:
            raise InputError(f'There is no order "{self.order}". Choose from: {", ".join(ORDERS)}.')
        if not 0 <= self.variety <= 1 or (self.random_seed or 0) < 0:
            raise InputError("The variety must be from 0 to 1, and its random seed not negative.")

    def with_seeds(self, change: Callable[[Seed], Seed]) -> Self:
        """Return a copy with each seed changed: the unlike ones, and those of filters, too."""
        seeds, unlike = list(map(change, self.seeds)), list(map(change, self.unlike))
        return replace(self, seeds=seeds, unlike=unlike, filters=self.filters.with_seeds(change))

    def settled(self, store: Store) -> Self:
        """Return a copy with tracks in place of each pipe, so that it can be asked again.

        Call it in the same `pipes_read_once` block as whatever else looks at the request's seeds.
        """
        return self.with_seeds(partial(unpiped, store))

    def updated(self, seeds: Seeds = (), unlike: Seeds = (), **keywords: Any) -> Self:
        """Return a copy with other seeds, and with each field whose keyword is not None changed.

        All other keywords are those of `Filters.of`. If there are any, they replace all filters.
        """
        own = {each.name: keywords.pop(each.name, None) for each in fields(self)}
        changes = {name: value for name, value in own.items() if value is not None}
        if keywords:
            changes["filters"] = Filters.of(**keywords)
        return replace(self, seeds=listed(seeds), unlike=listed(unlike), **changes)

    def stored(self, roots: Roots = ()) -> dict[str, Any]:
        """Return what JSON can hold, and what means the same from any working folder."""
        usual: dict[str, Any] = vars(Request()) | {"seeds": [], "unlike": []}
        values = vars(self) | {
            "seeds": list(map(stored_seed, self.seeds)),
            "unlike": list(map(stored_seed, self.unlike)),
            "weights": {name: float(weight) for name, weight in self.weights.items()},
            "filters": self.filters.stored(roots),
        }
        # How a station learns must not change with a later Segue's defaults.
        always = "method", "strategy", "filters"
        return {k: value for k, value in values.items() if k in always or value != usual[k]}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Return the request that `stored` describes."""
        request = cls(**{**stored, "filters": Filters.of(**stored.get("filters", {}))})
        return request.with_seeds(seed_from_stored)


def drawn_seed() -> int:
    """Return a random seed that is short enough to type."""
    return int.from_bytes(os.urandom(3))


def listed(seeds: Seeds) -> list[Seed]:
    """Return one seed, or several, as a list."""
    return (
        [seeds]
        if isinstance(seeds, str | os.PathLike | Track | TrackId | TrackIds)
        else list(seeds)
    )
