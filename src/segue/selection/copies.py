"""Recognising two encodings or editions of one recording.

The test is on descriptions from before the fit, so it is the same in a library of any size. A
description is full of accidents of the recording, which a copy shares and nothing else does: even
two takes of white noise differ by 0.23 or more, and the limits for sound alone lie below that.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.errors import SeedError
from segue.index.embedding import EmbeddingIndex
from segue.index.points import summary_of
from segue.methods.contract import Floats, Method
from segue.methods.describing import unpack
from segue.names import song, version
from segue.store import Store
from segue.track import Track

MEMORY = 2000
"""About five days of music."""

WIDEST_DIFFERENCE = 0.24
WIDEST_GAP = 12.0
"""Editions of one recording differ in the silence around it by up to so many seconds."""

# A sketch, every eighth value, finds the few that are worth comparing in full.
_COMPARED_IN_FULL = 8
_SKETCH_STEP = 8
_SKETCH_ERROR = 0.05


def differences(these: NDArray[Any], those: NDArray[Any]) -> Floats:
    """Return the mean of |a − b| / (|a| + |b|) along rows: the Canberra distance, from 0 to 1."""
    a, b = these.astype(np.float32, copy=False), those.astype(np.float32, copy=False)
    sizes = np.abs(a) + np.abs(b)
    shares = np.abs(a - b) / (sizes + np.float32(1e-30))
    result: Floats = shares.sum(axis=-1) / np.maximum(np.count_nonzero(sizes, axis=-1), 1)
    return result


def tolerance(method: Method, a: Track, b: Track) -> float:
    """Return how much two copies may differ in sound: the more else agrees, the more."""
    gap, names = abs(a.duration - b.duration), (song(a), song(b))
    if not all(names):
        limit = 0.2 if gap <= 0.3 else 0.19 if gap <= 4 else 0
    elif names[0] != names[1]:
        limit = 0.15 if gap <= 4 else 0
    elif version(a) == version(b):
        limit = WIDEST_DIFFERENCE if gap <= WIDEST_GAP else 0
    else:  # An instrumental or a remix can share most of its sound, and all of its length.
        limit = 0.1 if gap <= 0.3 else 0
    return limit * method.distinctness


class Copies:
    """Remembers the last `memory` tracks, so that asking about one never gets slower."""

    def __init__(self, store: Store, index: EmbeddingIndex, memory: int = MEMORY) -> None:
        self._store, self._index, self._method = store, index, index.method
        self._added = 0
        self._heard: dict[int, tuple[Track, NDArray[Any]]] = {}
        self._durations = np.full(memory, np.inf, np.float32)
        self._sketches = np.empty((memory, 0), np.float32)
        self._newer: list[tuple[Track, NDArray[Any]]] = []
        """Tracks that lack the old kind of summary in an outdated index, with the new kind."""

    def add(self, track: Track) -> None:
        if (summary := self._summary(track)) is None:
            if self._index.is_outdated:
                with suppress(SeedError):
                    self._newer.append((track, summary_of(self._store, self._method, track)))
            return
        sketch, slot = summary[::_SKETCH_STEP], self._added % len(self._durations)
        if not self._added:
            self._sketches = np.empty((len(self._durations), len(sketch)), np.float32)
        self._heard[slot] = track, summary
        self._durations[slot], self._sketches[slot] = track.duration, sketch
        self._added += 1

    def holds(self, track: Track) -> bool:
        """Whether it remembers this recording."""
        return self._holds_by_summary(track) or any(
            self._is_copy_of_newer(track, *other) for other in self._newer
        )

    def _holds_by_summary(self, track: Track) -> bool:
        slots = np.flatnonzero(np.abs(self._durations - track.duration) <= WIDEST_GAP)
        if not len(slots) or (summary := self._summary(track)) is None:
            return False
        rough = differences(summary[::_SKETCH_STEP], self._sketches[slots])
        best = np.argsort(rough)[:_COMPARED_IN_FULL]
        close = slots[best[rough[best] < WIDEST_DIFFERENCE + _SKETCH_ERROR]]
        if not len(close):
            return False
        others, summaries = zip(*(self._heard[slot] for slot in close.tolist()), strict=True)
        return any(
            difference < WIDEST_DIFFERENCE and difference < tolerance(self._method, track, other)
            for other, difference in zip(
                others, differences(summary, np.array(summaries)), strict=True
            )
        )

    def _is_copy_of_newer(self, track: Track, other: Track, summary: NDArray[Any]) -> bool:
        if limit := tolerance(self._method, track, other):
            with suppress(SeedError):
                own = summary_of(self._store, self._method, track)
                return bool(differences(own, summary) < limit)
        return False

    def _summary(self, track: Track) -> NDArray[Any] | None:
        """Return a track's summary, of the kind that the index was made from."""
        if not track.id and not self._index.is_outdated:
            return summary_of(self._store, self._method, track)
        stored = self._store.descriptions.summaries(self._index.descriptors, [track.id])
        return unpack(self._method, stored[0]).summary if stored else None
