"""Where any track lies in an index, even one that is not in it."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import unit
from segue.analysis.methods import Description, Floats, Method, describe, unpack
from segue.collection.index.embedding import EmbeddingIndex, Mask, nearest
from segue.collection.index.fits import load_index
from segue.collection.lookup import reading_seed
from segue.errors import OutOfDateError, SeedError
from segue.store import Store
from segue.track import Track

_LANDMARKS = 32
_ROUNDS, _NEIGHBOURS = 2, 12
_AVERAGED = 4


def point_of(store: Store, index: EmbeddingIndex, track: Track) -> Floats:
    """Return where a track lies. One that is not stored is analysed now, and not kept."""
    if (row := index.row(track.id)) is not None:
        return np.array(index.points[row])
    if track.missing and (stand_in := _stand_in(store, index, track)) is not None:
        return stand_in
    summary = summary_of(store, index.method, track)
    if index.is_outdated:
        return _estimate(store, index, summary)
    point: Floats = index.method.project(index.fit, summary[None])[0]
    return point


def summary_of(store: Store, method: Method, track: Track) -> NDArray[Any]:
    """Return a track's stored summary, or else one that is made now."""
    stored = store.descriptions.summaries(method.descriptors, [track.id])
    return (unpack(method, stored[0]) if stored else _describe(store, method, track)).summary


def _stand_in(store: Store, index: EmbeddingIndex, track: Track) -> Floats | None:
    """Place a track whose file went before this method heard it, so that it still steers stations.

    The point is a copy's, or lies among the tracks that the method inside this one finds nearest.
    """
    rows = index.rows(store.recordings.with_copies([track.id]))[:1]
    if len(rows):
        return np.array(index.points[rows[0]])
    if method := index.method.contains:
        inner, heard = _inner_index(store, index, method)
        if (row := inner.row(track.id)) is not None:
            near = nearest(np.where(heard, inner.distances(inner.points[row]), np.inf), _AVERAGED)
            return np.array(unit(index.points[index.rows(inner.ids[near])].sum(axis=0)), np.float32)
    return None


@lru_cache(1)
def _inner_index(
    store: Store, outer: EmbeddingIndex, method: Method
) -> tuple[EmbeddingIndex, Mask]:
    inner = load_index(store, method)
    return inner, np.isin(inner.ids, outer.ids)


def _describe(store: Store, method: Method, track: Track) -> Description:
    with reading_seed(track.path):
        version = method.descriptors, track.path.stat().st_ctime_ns
        return _analyse(method, store.folder, track, version)


@lru_cache(1024)  # A radio asks again at each undo, and must not decode while it locks the store.
def _analyse(method: Method, folder: Path, track: Track, version: object) -> Description:
    from segue.analysis.audio.files import open_audio
    from segue.analysis.audio.sound import DecodedSound
    from segue.analysis.musicnn.installation import read_weights

    if method.needs_weights:
        method = method.with_weights(read_weights(folder))
    with open_audio(track.path, exact=track.start is not None) as decoder:
        return unpack(method, *describe(method, DecodedSound(decoder, track.start, track.end)))


def _estimate(store: Store, index: EmbeddingIndex, summary: NDArray[Any]) -> Floats:
    """Place a new kind of summary among points that were made from an old kind.

    Some of the index's tracks are described anew as landmarks, and the track goes between those
    that it is most like. The tracks around that place are the next round's landmarks.
    """
    method = index.method
    present = np.setdiff1d(np.arange(len(index)), index.missing)
    rows = np.random.default_rng(0).permutation(present)[:_LANDMARKS]
    used: dict[int, Description] = {}
    for _ in range(1 + _ROUNDS):
        for track in store.tracks.by_ids(index.ids[rows].tolist()):
            with suppress(SeedError):
                used[track.id] = _describe(store, method, track)
        if not used:
            raise OutOfDateError(method.name)
        fit = method.fit(list(used.values()))
        points = method.project(fit, np.array([summary, *(d.summary for d in used.values())]))
        distances = method.distances(fit, points[0], points[1:])
        best = nearest(distances, _AVERAGED if method.has_vectors else 1)
        near = index.points[index.rows(list(used))[best]]
        point = unit((distances[best] + 1e-3) ** -4 @ near) if method.has_vectors else near[0]
        rows = present[nearest(index.distances(point)[present], _NEIGHBOURS)]
    return np.array(point, np.float32)
