"""Whether two tracks' excerpts, tags and lengths are those of one recording.

The test is on descriptions from before the fit, so it is the same in a library of any size. A
description is full of accidents of the recording, which a copy shares and nothing else does: even
two takes of white noise differ by 0.23 or more, and the limits for sound alone lie below that.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import canberra
from segue.analysis.methods import Description, Floats, Method
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.points import summary_of
from segue.collection.index.ranking import nearest
from segue.errors import SeedError
from segue.names import are_other_versions, plain, song, version
from segue.store import Store
from segue.store.search import Field
from segue.track import Track

WIDEST_DIFFERENCE = 0.24
WIDEST_GAP = 12.0
"""Editions of one recording differ in the silence around it by up to so many seconds."""

_SAME_LENGTH = 0.3
_MOST = 1000
_TRIED = 8
_TRIED_IF_ESTIMATED = 64


def difference(method: Method, these: NDArray[Any], those: NDArray[Any]) -> Floats:
    """Return the Canberra distance along rows, on the scale of the limits here."""
    a, b = these.astype(np.float32, copy=False), those.astype(np.float32, copy=False)
    result: Floats = canberra(a, b) / method.distinctness
    return result


def tolerance(a: Track, b: Track) -> float:
    """Return how much two copies may differ in sound: the more else agrees, the more."""
    gap, names = abs(a.duration - b.duration), (song(a), song(b))
    if are_other_versions(a, b):
        return 0
    # One voice in one room sounds the same all through a book, whatever it says.
    if (a.is_speech or b.is_speech) and _title(a) != _title(b):
        return 0
    if not all(names):
        return 0.2 if gap <= _SAME_LENGTH else 0.19 if gap <= 4 else 0
    if names[0] != names[1]:
        return 0.15 if gap <= _SAME_LENGTH else 0
    if version(a) != version(b):
        return 0.1 if gap <= _SAME_LENGTH else 0
    return WIDEST_DIFFERENCE if gap <= WIDEST_GAP else 0


def copy_in_library(
    store: Store, index: EmbeddingIndex, track: Track, summary: NDArray[Any], point: Floats
) -> Track | None:
    """Return a copy of a track that is not in the index."""
    rows = nearest(index.distances(point), _TRIED_IF_ESTIMATED if index.is_outdated else _TRIED)
    for other in store.tracks.by_ids(index.ids[rows]):
        if limit := tolerance(track, other):
            with suppress(SeedError):
                if (
                    _pair_difference(index.method, summary, summary_of(store, index.method, other))
                    < limit
                ):
                    return other
    return None


def namesake(store: Store, track: Track) -> Track | None:
    """Return the one recording with a track's length and name, for when its sound is not at hand.

    The name is its artist and title, or else its file's and its folder's.
    """
    names: list[tuple[str, Field]] = [(track.name, "name")] if song(track) else []
    for name, field in [*names, (track.path.stem, "file")]:
        found = [
            other.id
            for other in store.tracks.by_ids(store.search.track_ids(name, [field], limit=_MOST))
            if abs(other.duration - track.duration) <= _SAME_LENGTH
            and not other.missing
            and (
                plain(other.name) == plain(name)
                if field == "name"
                else _ending(other) == _ending(track) and tolerance(track, other)
            )
        ]
        if len(store.tracks.best_copies(found)) == 1:
            return store.tracks.by_ids(found)[0]
    return None


def _pair_difference(method: Method, *two: NDArray[Any]) -> float:
    """The limits are for features of the signal, and not for a network's view of the style."""
    if not method.contains:
        return float(difference(method, *two))
    return _pair_difference(method.contains, *(method.contained(Description(s))[0] for s in two))


def _ending(track: Track) -> tuple[str, str]:
    return plain(track.path.parent.name), plain(track.path.stem)


def _title(track: Track) -> str:
    return plain(track.title or track.path.stem)
