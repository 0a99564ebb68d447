"""The one gate that every track of a playlist, path or radio passes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from segue.catalog import Catalog
from segue.methods.contract import Floats
from segue.methods.space import Space, nearest
from segue.selection.filters import Filters
from segue.selection.spacing import Spacing, Ties, ties
from segue.store.candidates import places_of
from segue.track import Track

SEARCH_DEPTH = 500
"""How far down a ranking to look for another artist before the spacing is relaxed."""


class Candidate(NamedTuple):
    row: int
    track: Track
    ties: Ties


class Selector:
    """It serves one space and one thread. For a new space, make another and note what has played.

    `seeds` tell it which genres to stay in. They are not noted as played.
    """

    def __init__(
        self, catalog: Catalog, space: Space, filters: Filters, seeds: Sequence[Track] = ()
    ) -> None:
        self.catalog, self.space = catalog, space
        self.spacing = Spacing(3 if filters.spacing is None else filters.spacing)
        self.excluded = np.zeros(len(space), bool)
        """The rows known to be out: missing, never to play, filtered, played, or copies of those.

        Filters and copies are found out as tracks come up. The caller may set more rows.
        """
        self.excluded[space.missing] = True
        self.excluded[space.rows(catalog.store.history.never_ids())] = True
        self._included, self._excluded = filters.included(), filters.excluded()

    def pick(self, costs: Floats) -> Track | None:
        """Return the track of lowest cost that may come next, or None if none is left.

        `costs` has a number for each row of the space. Nothing is noted as played.
        """
        best, least = None, self.spacing.gap + 1
        for candidate in islice(self.candidates(costs), SEARCH_DEPTH):
            if (crowding := self.spacing.crowding(candidate.ties)) < least:
                best, least = candidate.track, crowding
                if not crowding:
                    break
        return best

    def note(self, track: Track) -> None:
        """Record that a track has played. Neither it nor a copy of it will be picked again."""
        self.spacing.note(track)
        self.excluded[self.space.rows([track.id])] = True

    def admits(self, track: Track) -> bool:
        """Whether a track passes the filters and rules, whatever has played."""
        return self._included.all_met(track) and not self._excluded.any_met(track)

    def shortage(self) -> str:
        """Return a sentence on why no more tracks are left."""
        return "The library holds no more."

    def candidates(self, costs: Floats) -> Iterator[Candidate]:
        """Yield the tracks that pass the filters and have not played, lowest cost first."""
        costs, size = np.where(self.excluded, np.inf, costs), 8
        while len(rows := nearest(costs, size)):
            costs[rows], size = np.inf, size * 4
            for place in places_of(self.catalog.store.database, self.space.ids[rows].tolist()):
                if self.admits(track := place.track()):
                    yield Candidate(int(self.space.rows([track.id])[0]), track, ties(track))
