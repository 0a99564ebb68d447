"""Criteria that go by what the owner has done with a track."""

import math
import time
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Self

from segue.errors import NotAnalysedError, needs_scan
from segue.selection.criteria import base
from segue.selection.criteria.base import Criterion, Range, Roots
from segue.selection.seeds import member_ids, seed_from_stored, seed_name, stored_seed
from segue.store import Store
from segue.text import count
from segue.track import Seed, Track, TrackId

_NEVER = {"never", "no", "unplayed"}


class Stars(Range):
    field, about, decimals = "rating", "these ratings in stars, such as 5 or 4-", 1
    parse = staticmethod(base.stars)


class Listed(Criterion):
    """A criterion that finds all its tracks at once, when it is consulted."""

    _ids: frozenset[int] = frozenset()

    @abstractmethod
    def find(self, store: Store) -> Iterable[int]: ...

    def consult(self, store: Store) -> dict[str, list[str]]:
        self._ids = frozenset(self.find(store))
        return {}

    def matches(self, track: Track) -> bool:
        return track.id in self._ids

    def overlaps(self, other: Self) -> bool:
        return not set(self.texts).isdisjoint(other.texts)

    def shortlist(self, store: Store) -> list[int]:
        return list(self._ids)


class Played(Listed):
    metavar, about = "WHEN", "tracks last played never, within 30d, or at least so long ago: 1y-"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        ages = [text for text in texts if text.strip().lower() not in _NEVER]
        self._never, self._ages = len(ages) < len(texts), list(map(base.ages, ages))

    def find(self, store: Store) -> Iterable[int]:
        now, played = time.time(), store.ratings.last_played()
        ages = {track_id: max(0, now - when) for track_id, when in played.items()}
        return [
            *(i for i, age in ages.items() if any(low <= age <= high for low, high in self._ages)),
            *(set(store.tracks.ids()) - played.keys() if self._never else ()),
        ]


class Added(Listed):
    metavar, about = "WHEN", "tracks added within 30d, or at least so long ago: 1y-"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._ages = list(map(base.ages, texts))

    def find(self, store: Store) -> Iterable[int]:
        if not store.tracks.has_dates():
            raise NotAnalysedError(needs_scan("No track has the date when it was added yet."))
        now = time.time()
        for low, high in self._ages:
            yield from store.recordings.added_between(now - high, now - low if low else math.inf)


class Within(Listed):
    """The tracks that some seeds name. Those given as tracks or ids never become text."""

    metavar, about = "LIST", "the tracks of this playlist, or of any other seed; - is a pipe"
    names_files = True
    values = staticmethod(base.values_of)

    def __init__(self, seeds: Sequence[Seed], roots: Roots) -> None:
        super().__init__([seed for seed in seeds if isinstance(seed, str)], roots)
        self._seeds = seeds

    def find(self, store: Store) -> Iterable[int]:
        ids = chain.from_iterable(member_ids(store, seed) for seed in self._seeds)
        return store.recordings.with_copies(ids)

    def overlaps(self, other: Self) -> bool:
        return not set(map(seed_from_stored, self._seeds)).isdisjoint(
            map(seed_from_stored, other._seeds)
        )

    def shown(self) -> str:
        """Name each seed, but only count tracks if there are several."""
        others = [seed for seed in self._seeds if not isinstance(seed, Track | TrackId)]
        if (tracks := len(self._seeds) - len(others)) < 2:
            return ", ".join(map(seed_name, self._seeds))
        return ", ".join([*map(seed_name, others), count(tracks, "track")])

    def stored(self) -> list[str]:
        return list(map(stored_seed, self._seeds))
