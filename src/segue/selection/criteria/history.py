"""Criteria that go by what the owner has done with a track."""

import math
import os
import time
from abc import abstractmethod
from collections.abc import Iterable
from typing import Self

from segue.errors import NotAnalysedError, needs_scan
from segue.paths import absolute
from segue.selection.criteria import base
from segue.selection.criteria.base import Criterion, Range, Roots
from segue.selection.seeds import ids_in
from segue.store import Store
from segue.track import Track

_NEVER = {"never", "no", "unplayed"}


class Stars(Range):
    field, about, decimals = "rating", "these ratings in stars, such as 5 or 4-", 1
    parse = staticmethod(base.stars)


class Listed(Criterion):
    """One that finds its tracks when it is consulted."""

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
    metavar, about = "LIST", "the tracks of this playlist, or of any other seed; - is a pipe"
    names_files = True

    def find(self, store: Store) -> Iterable[int]:
        return store.recordings.with_copies(i for text in self.texts for i in ids_in(store, text))

    def stored(self) -> list[str]:
        return [str(absolute(t)) if os.path.exists(absolute(t)) else t for t in self.texts]
