"""The one gate that every track of a playlist, path or radio passes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from segue.catalog import Catalog
from segue.methods.contract import Floats
from segue.methods.space import Rows, Space, nearest
from segue.selection.copies import MEMORY, Copies
from segue.selection.filters import Filters
from segue.selection.gate import Gate
from segue.selection.rules import load_rules
from segue.selection.spacing import Spacing, Ties, ties
from segue.store.candidates import places_of
from segue.track import Track

SEARCH_DEPTH = 1000
"""How far down a ranking to look for another artist before the spacing is relaxed."""

_JUDGED_SINGLY = 500
"""After so many refusals, a pass over the whole library is the cheaper way to filter."""

_BATCH = 16
_MOST_CACHED = 10_000


class Candidate(NamedTuple):
    row: int
    track: Track
    ties: Ties


class Selector:
    """It serves one space and one thread. For a new space, make another and note what has played.

    `seeds` tell it which genres to stay in, and which kinds not to keep apart. They are not noted
    as played. It knows the copies of the last `memory` tracks that were.
    """

    def __init__(
        self,
        catalog: Catalog,
        space: Space,
        filters: Filters,
        seeds: Sequence[Track] = (),
        memory: int = MEMORY,
    ) -> None:
        self.catalog, self.space, self.filters = catalog, space, filters
        rules = load_rules(catalog.store, filters.rules)
        self.spacing = Spacing(rules.spacing if filters.spacing is None else filters.spacing)
        self.excluded = np.zeros(len(space), bool)
        """The rows known to be out: missing, never to play, filtered, played, or copies of those.

        Filters and copies are found out as tracks come up. The caller may set more rows.
        """
        self.excluded[space.missing] = True
        self._gate = Gate(catalog, space, filters, rules, seeds)
        self._copies = None if filters.keep_copies else Copies(catalog, space.method, memory)
        self._banned = None if filters.keep_copies else Copies(catalog, space.method)
        self.ban(catalog.store.history.never_ids())
        self._admitted: dict[int, Candidate] = {}
        self._refused = self._copies_found = 0
        self._shortlists = self._gate.shortlists()

    def pick(self, costs: Floats, lowest: Rows | None = None) -> Track | None:
        """Return the track of lowest cost that may come next, or None if none is left.

        `costs` has a number for each row of the space. Nothing is noted as played. A caller that
        knows which rows have the `lowest` costs, in any order, saves a pass over all the others.
        """
        best, least = None, self.spacing.gap + 1
        for depth, candidate in enumerate(self.candidates(costs, lowest)):
            crowding = self.spacing.crowding(candidate.track, candidate.ties)
            if crowding < least and not self.is_copy(candidate.track):
                best, least = candidate.track, crowding
            if best and (not least or depth >= SEARCH_DEPTH):
                break
        return best

    def note(self, track: Track) -> None:
        """Record that a track has played. Neither it nor a copy of it will be picked again."""
        self.spacing.note(track)
        self.bar(track)

    def bar(self, track: Track) -> None:
        """Leave out a track and its copies, without counting it in the spacing."""
        self.excluded[self.space.rows([track.id])] = True
        if self._copies:
            self._copies.add(track)

    def ban(self, track_ids: Sequence[int]) -> None:
        """Leave out tracks that are never to play, and their copies."""
        self.excluded[self.space.rows(track_ids)] = True
        if self._banned and track_ids:
            for track in self.catalog.store.tracks.by_ids(track_ids[-MEMORY:]):
                self._banned.add(track)

    def admits(self, track: Track) -> bool:
        """Whether a track passes the filters and rules, whatever has played."""
        return self._gate.admits(track)

    def allows(self, track: Track) -> bool:
        """Whether a track may still play, spacing aside."""
        barred = track.missing or self.excluded[self.space.rows([track.id])].any()
        return not barred and self.admits(track) and not self.is_copy(track)

    def repeats(self, track: Track) -> bool:
        """Whether it is a copy of a track that has played."""
        return bool(self._copies and self._copies.holds(track))

    def is_copy(self, track: Track) -> bool:
        """Whether it is a copy of a played or banned track. If so, it is excluded from now on."""
        if not (self.repeats(track) or (self._banned and self._banned.holds(track))):
            return False
        self.excluded[self.space.rows([track.id])] = True
        self._copies_found += 1
        return True

    def shortage(self) -> str:
        """Return a sentence on why no more tracks are left."""
        if self._refused:
            return "Filters or rules leave out the rest: loosen them, or try --no-rules."
        if self._copies_found:
            return "The rest are copies of these: --keep-copies allows them."
        return "The library holds no more to play."

    def candidates(self, costs: Floats, lowest: Rows | None = None) -> Iterator[Candidate]:
        """Yield the tracks that pass the filters and have not played, lowest cost first."""
        if lowest is not None:
            yield from self._ranked(costs[lowest], lowest)
        rest = costs.copy()
        if lowest is not None:
            rest[lowest] = np.inf
        yield from self._ranked(rest, None)

    def _ranked(self, costs: Floats, among: Rows | None) -> Iterator[Candidate]:
        """Rank ever longer stretches, as the first is mostly enough. It spoils `costs`."""
        size = 4 * _BATCH
        while True:
            costs[self.excluded if among is None else self.excluded[among]] = np.inf
            if not len(best := nearest(costs, size)):
                return
            costs[best], size = np.inf, min(4 * size, max(1024, len(costs) // 50))
            rows = best if among is None else among[best]
            for start in range(0, len(rows), _BATCH):
                yield from self._judged(rows[start : start + _BATCH])

    def _judged(self, rows: Rows) -> list[Candidate]:
        wanted = rows[~self.excluded[rows]].tolist()
        if len(self._admitted) > _MOST_CACHED:
            self._admitted.clear()
        if new := {int(self.space.ids[row]): row for row in wanted if row not in self._admitted}:
            for place in places_of(self.catalog.store.database, new):
                if new[place.id] not in self._admitted and self._gate.admits(place):
                    track = place.track()
                    self._admitted[new[place.id]] = Candidate(new[place.id], track, ties(track))
            self._refuse([row for row in new.values() if row not in self._admitted])
        return [self._admitted[row] for row in wanted if row in self._admitted]

    def _refuse(self, rows: list[int]) -> None:
        self.excluded[rows] = True
        self._refused += len(rows)
        if self._refused > _JUDGED_SINGLY:
            for ids in self._shortlists:
                self.excluded |= np.isin(self.space.ids, ids, invert=True)
