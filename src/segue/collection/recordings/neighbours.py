"""Each track's nearest few, without comparing every track with every other."""

from collections.abc import Iterator

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.ranking import Rows, nearest
from segue.store.index_files import BLOCK, blocks

NEIGHBOURS = 6
TREES = 8
LEAF_SIZE = 256
"""One tree parts two copies about one time in three, so all of them hardly ever do."""

_FEW = 200
"""To compare so many tracks with all others costs less than the trees."""


def neighbours(index: EmbeddingIndex, rows: Rows) -> Rows:
    """Return pairs of rows, each pair once: these, with the few that are nearest to each."""
    others = _exact(index, rows) if len(rows) <= _FEW else _approximate(index)[rows]
    ours, theirs = np.broadcast_arrays(rows[:, None], others)
    codes = np.unique(np.minimum(ours, theirs) * len(index) + np.maximum(ours, theirs))
    pairs = np.column_stack(np.divmod(codes, len(index)))
    distinct: Rows = pairs[pairs[:, 0] != pairs[:, 1]]
    return distinct


def _exact(index: EmbeddingIndex, rows: Rows) -> Rows:
    """Return each row's nearest, itself among them."""
    points = index.points[rows]
    if not index.method.has_vectors or len(index) <= BLOCK:
        return np.array([nearest(index.distances(point), NEIGHBOURS + 1) for point in points])
    # One pass over the index serves all the rows. It keeps what beats the best few so far.
    best = np.full((NEIGHBOURS + 1, len(rows)), -np.inf, np.float32)
    shortlist, kept = [], []
    for start, block in blocks(index.points):
        cosines = block @ points.T
        near = np.unique(np.flatnonzero(cosines > best[0]) // len(rows))
        best = np.sort(np.vstack([best, cosines[near]]), axis=0)[-len(best) :]
        near = near[(cosines[near] >= best[0]).any(axis=1)]
        shortlist.append(start + near)
        kept.append(block[near])
    few = np.vstack(kept)
    ranked = [nearest(index.distances(point, few), NEIGHBOURS + 1) for point in points]
    return np.concatenate(shortlist)[ranked]


def _approximate(index: EmbeddingIndex) -> Rows:
    """Return each row's nearest in any leaf. Where there are too few, it is its own."""
    rng, everything = np.random.default_rng(0), np.arange(len(index))
    best = np.full((len(index), NEIGHBOURS), np.inf, np.float32)
    partners = np.repeat(everything[:, None], NEIGHBOURS, axis=1)
    for _ in range(TREES if len(index) > LEAF_SIZE else 1):
        new, others = np.empty_like(best), np.empty_like(partners)
        for rows, points in _leaves(index, everything, index.points, rng):
            distances, each = index.pairwise(points), np.arange(len(rows))
            distances[each, each] = np.inf
            for rank in range(NEIGHBOURS):
                closest = distances.argmin(axis=1)
                new[rows, rank], others[rows, rank] = distances[each, closest], rows[closest]
                distances[each, closest] = np.inf
        new[(others[:, :, None] == partners[:, None, :]).any(axis=2)] = np.inf
        best, partners = np.hstack([best, new]), np.hstack([partners, others])
        kept = np.argsort(best, kind="stable")[:, :NEIGHBOURS]
        best, partners = np.take_along_axis(best, kept, 1), np.take_along_axis(partners, kept, 1)
    return partners


def _leaves(
    index: EmbeddingIndex, rows: Rows, points: Floats, rng: "np.random.Generator"
) -> Iterator[tuple[Rows, Floats]]:
    """Halve the rows again and again, by which of two random tracks each is nearer to.

    This is a random projection tree (Dasgupta and Freund 2008).
    """
    if len(rows) <= LEAF_SIZE:
        yield rows, points
        return
    a, b = points[rng.choice(len(rows), 2, replace=False)]
    lead = index.distances(a, points) - index.distances(b, points)
    for half in np.array_split(np.argpartition(lead, len(rows) // 2), 2):
        yield from _leaves(index, rows[half], points[half], rng)
