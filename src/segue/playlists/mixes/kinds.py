"""The kinds of music in a collection. Each is known by typical tracks, which outlast any fit."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice

import numpy as np

from segue.analysis.dsp.linear import unit
from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Rows
from segue.playlists.mixes.kmeans import centres_of
from segue.playlists.mixes.rotation import draws
from segue.playlists.mixes.stock import Stock
from segue.selection.seeds import evenly

Kinds = dict[int, list[int]]
"""The ids of each one's seeds, by its number."""

MOST_USUAL = 6

_SAMPLE, _MOST_LIKED = 2000, 1000
_MOST_SEEDS = 60
_FEWEST_TRACKS = 3
"""For each kind, on average. It keeps a tiny library from being cut into single tracks."""


def usual_number(tracks: int) -> int:
    """Return how many mixes suit a library: 2 for a dozen tracks, 4 for 400, and 6 from 1,000."""
    return int(np.clip(round(tracks**0.25), 1, MOST_USUAL))


def centres(index: EmbeddingIndex, kinds: Mapping[int, Sequence[int]]) -> Floats:
    sums = [index.points[index.rows(seeds)].sum(axis=0) for seeds in kinds.values()]
    return np.array(unit(np.array(sums).reshape(-1, index.points.shape[1])), np.float32)


def find_kinds(stock: Stock, n: int, known: Kinds) -> Kinds:
    """Cluster the music. A known kind keeps its number if most of its seeds stay together."""
    index, kinds = stock.index, Kinds()
    found, clusters = _clusters(stock, n, known)
    for number, seeds in known.items() if clusters else ():
        old = index.rows(seeds)
        labels = (index.points[old] @ found.T).argmax(axis=1)
        label = int(np.bincount(labels).argmax())
        if label in clusters and 2 * (labels == label).sum() >= len(old):
            kinds[number] = _seeds(index, clusters.pop(label), old[labels == label].tolist())
    return _joined(index, kinds, clusters.values())


def more_kinds(stock: Stock, n: int, known: Kinds) -> Kinds:
    """Add kinds until there are `n`. The known ones stay as they are."""
    found, clusters = _clusters(stock, n, known)
    for centre in centres(stock.index, known):
        if clusters:
            del clusters[max(clusters, key=(found @ centre).__getitem__)]
    return _joined(stock.index, known, clusters.values())


def _clusters(stock: Stock, n: int, known: Kinds) -> tuple[Floats, dict[int, Rows]]:
    """Return centres, and the sampled rows of each from the most typical to the least."""
    points = stock.index.points[rows := _sample(stock)]
    if not len(rows):
        return points, {}
    k = max(1, min(n, len(rows) // _FEWEST_TRACKS))
    found = centres_of(points, k, centres(stock.index, known))
    nearness = points @ found.T
    labels = nearness.argmax(axis=1)
    return found, {
        label: rows[inside][np.argsort(-nearness[inside, label], kind="stable")]
        for label in _varied_first(found, np.bincount(labels, minlength=k))
        if (inside := labels == label).any()
    }


def _joined(index: EmbeddingIndex, kinds: Kinds, clusters: Iterable[Rows]) -> Kinds:
    free = (number for number in count(1) if number not in kinds)
    new = {next(free): _seeds(index, members, []) for members in clusters}
    return dict(sorted((kinds | new).items()))


def _sample(stock: Stock) -> Rows:
    """Return rows that may play: a fair draw, and more of what the owner likes."""
    rows = stock.rows[np.argsort(draws(stock.index.ids[stock.rows]))]
    liked = rows[stock.liking[rows] > 0][:_MOST_LIKED]
    drawn = [*islice(stock.allowed(rows), _SAMPLE), *stock.allowed(liked)]
    return np.array(list(dict.fromkeys(drawn)), np.intp)


def _varied_first(found: Floats, sizes: Rows) -> list[int]:
    """Order clusters so that the first few are large, and unlike one another."""
    order = [int(sizes.argmax())]
    while len(order) < len(found):
        merit = np.sqrt(sizes) * (1 - (found @ found[order].T).max(axis=1))
        merit[order] = -np.inf
        order.append(int(merit.argmax()))
    return order


def _seeds(index: EmbeddingIndex, members: Rows, old: list[int]) -> list[int]:
    """Take some from all over the nearer part of a cluster. Old ones fill up to half the places."""
    inner = members[: max(_FEWEST_TRACKS, 2 * len(members) // 3)].tolist()
    kept = evenly(old, _MOST_SEEDS // 2)
    ids: list[int] = index.ids[sorted({*kept, *evenly(inner, _MOST_SEEDS - len(kept))})].tolist()
    return ids
