"""Finding all the copies in a library without comparing every track with every other."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from segue.errors import LibraryError
from segue.index.embedding import EmbeddingIndex
from segue.index.ranking import Rows
from segue.methods.describing import unpack_summaries
from segue.selection.copies import WIDEST_DIFFERENCE, WIDEST_GAP, differences, tolerance
from segue.store import Store
from segue.track import Track

TREES = 8
LEAF_SIZE = 256
"""One tree parts two copies about one time in three, so all of them hardly ever do."""

_NEIGHBOURS = 3
_PAIRS_AT_ONCE = 2000


def duplicates(store: Store, index: EmbeddingIndex) -> list[list[Track]]:
    """Return groups of files, in order of path. Identical audio in two files counts too."""
    groups = {track_id: [track_id] for track_id in store.tracks.ids_in_several_files()}
    for a, b in _copies(store, index):
        ours, theirs = groups.setdefault(a, [a]), groups.setdefault(b, [b])
        if ours is not theirs:
            smaller, larger = sorted([ours, theirs], key=len)
            larger += smaller
            groups.update(dict.fromkeys(smaller, larger))
    found = [
        sorted(store.tracks.in_every_file(group), key=_position)
        for track_id, group in groups.items()
        if track_id == group[0]
    ]
    return sorted((files for files in found if len(files) > 1), key=lambda g: _position(g[0]))


def _position(track: Track) -> tuple[str, float]:
    return str(track.path), track.start or 0


def _copies(store: Store, index: EmbeddingIndex) -> Iterator[tuple[int, int]]:
    method = index.method
    pairs = index.ids[_suspects(index, _lengths(store, index))]
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = pairs[start : start + _PAIRS_AT_ONCE]
        stored = store.descriptions.summaries(index.descriptors, some.ravel().tolist())
        if len(stored) < some.size:
            raise LibraryError("The library changed while it was being searched. Try again.")
        summaries = unpack_summaries(method, stored)
        for pair, difference in zip(
            some, differences(summaries[::2], summaries[1::2]), strict=True
        ):
            if difference < WIDEST_DIFFERENCE:
                tracks = store.tracks.by_ids(pair)
                if len(tracks) == 2 and difference < tolerance(method, *tracks):
                    yield tracks[0].id, tracks[1].id


def _lengths(store: Store, index: EmbeddingIndex) -> NDArray[np.float32]:
    known = store.tracks.durations()
    return np.array([known.get(track_id, 0) for track_id in index.ids.tolist()], np.float32)


def _suspects(index: EmbeddingIndex, lengths: NDArray[np.float32]) -> Rows:
    """Return pairs of rows: each track with its few nearest of about the same length."""
    rng = np.random.default_rng(0)
    present = np.setdiff1d(np.arange(len(index)), index.missing)
    best = np.full((len(index), _NEIGHBOURS), np.inf, np.float32)
    partners = np.full((len(index), _NEIGHBOURS), -1)
    for _ in range(TREES if len(present) > LEAF_SIZE else 1):
        for rows in _leaves(index, present, rng):
            distances = index.pairwise(index.points[rows])
            distances[np.abs(lengths[rows, None] - lengths[rows]) > WIDEST_GAP] = np.inf
            np.fill_diagonal(distances, np.inf)
            for known in partners[rows].T:
                distances[known[:, None] == rows] = np.inf
            distances = np.hstack([best[rows], distances])
            others = np.hstack([partners[rows], np.tile(rows, (len(rows), 1))])
            kept = np.argpartition(distances, _NEIGHBOURS - 1)[:, :_NEIGHBOURS]
            best[rows] = np.take_along_axis(distances, kept, 1)
            partners[rows] = np.where(best[rows] < np.inf, np.take_along_axis(others, kept, 1), -1)
    rows, places = np.nonzero(partners >= 0)
    return np.unique(np.sort(np.column_stack([rows, partners[rows, places]])), axis=0)


def _leaves(index: EmbeddingIndex, rows: Rows, rng: np.random.Generator) -> Iterator[Rows]:
    """Halve the rows again and again, by which of two random tracks each is nearer to.

    This is a random projection tree (Dasgupta and Freund 2008).
    """
    if len(rows) <= LEAF_SIZE:
        yield rows
        return
    a, b = index.points[rng.choice(rows, 2, replace=False)]
    points = index.points[rows]
    lead = index.distances(a, points) - index.distances(b, points)
    for half in np.array_split(rows[np.argpartition(lead, len(rows) // 2)], 2):
        yield from _leaves(index, np.sort(half), rng)
