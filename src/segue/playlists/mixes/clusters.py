"""The kinds of music in a collection, each known by typical tracks that outlast any fit."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from datetime import date
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segue.analysis.dsp.linear import unit
from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Rows, nearest
from segue.errors import LibraryError
from segue.selection.filters import Filters
from segue.selection.seeds import evenly
from segue.selection.selector import Selector
from segue.store import Store

# Chance that depends only on the track and the day, and never favours one two days running.

DUE = 1 / 3
"""A track is due on the days when its turn is below this."""


def turns(track_ids: ArrayLike, day: date) -> NDArray[np.float64]:
    """Return where each track stands in the day's queue, from 0 to 1.

    Each goes round a circle with a stride of its own, of one to two thirds. So one that is due
    today is not due tomorrow, and tracks that meet today part again.
    """
    stride = DUE + (1 - 2 * DUE) * draws(track_ids, 1)
    return (draws(track_ids, 2) + day.toordinal() * stride) % 1


def draws(track_ids: ArrayLike, stream: int = 0) -> NDArray[np.float64]:
    """Return a fixed number from 0 to 1 for each track, by SplitMix64 (Steele et al. 2014)."""
    bits = (np.asarray(track_ids, np.uint64) * 3 + (stream + 1)) * 0x9E3779B97F4A7C15
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ bits >> shift) * factor
    return np.asarray((bits ^ bits >> 31) >> 11, np.float64) / 2**53


# What mixes are made from: the recordings that may play, and what the owner thinks of them.

_JUDGED = 200

DISLIKED = -0.5
"""Two stars, or two skips and no listen."""


class MixPool:
    """Its arrays have a value for each row of the index."""

    def __init__(self, store: Store, index: EmbeddingIndex) -> None:
        self.store, self.index, self.selector = store, index, Selector(store, index, Filters())
        opinions = store.ratings.opinions()
        rows = index.rows(list(opinions))
        known = [opinions[track_id] for track_id in index.ids[rows].tolist()]
        self.liking = np.zeros(len(index), np.float32)
        self.liking[rows] = [opinion.liking for opinion in known]
        self.last_played = np.full(len(index), np.nan)
        """NaN for a track never heard, and 0 for one rated or played at an unknown time."""
        self.last_played[rows] = [
            (0 if each.stars else np.nan) if each.last_played is None else each.last_played
            for each in known
        ]
        out = self.selector.excluded | (self.liking <= DISLIKED)
        standing = store.recordings.all()
        out[np.setdiff1d(self.selector.rows_with_copies(standing), index.rows(standing))] = True
        self.rows: Rows = np.flatnonzero(~out)
        """One for each recording that is not known to be out. `allowed` applies the rules."""

    def allowed(self, rows: Iterable[int]) -> Iterator[int]:
        """Yield those of the rows that the standing rules let play, reading as few as it can."""
        for row in rows:
            if next(self.selector.candidates([row]), None):
                yield int(row)

    def size(self) -> int:
        """Return about how many recordings may play, from a draw that is the same each day."""
        drawn = self.rows[nearest(draws(self.index.ids[self.rows]).astype(np.float32), _JUDGED)]
        return len(self.rows) * len(list(self.allowed(drawn))) // max(len(drawn), 1)

    def afresh(self) -> "MixPool":
        """Return it with the tracks that were taken from it available again."""
        pool = copy(self)
        pool.selector = Selector(self.store, self.index, Filters())
        return pool


# Spherical k-means (Dhillon and Modha 2001). scikit-learn takes longer to import than to run.

_STARTS = 10
_MOST_ROUNDS = 30
_LOYALTY = 1.03
"""How much tighter new clusters must be, before they take the place of those that were there."""


def centres_of(points: Floats, k: int, known: Floats) -> Floats:
    """Return `k` centres for unit vectors: where the `known` lead, unless others fit better."""
    rng, found = np.random.default_rng(0), []
    starts = [(known[:0], 1.0), *([(known[:k], _LOYALTY)] if len(known) else [])]
    for start, favour in starts * _STARTS:
        centres = _settled(points, _seeded(points, k, start, rng))
        found.append((favour * float((points @ centres.T).max(axis=1).sum()), centres))
    return max(found, key=lambda pair: pair[0])[1]


def _seeded(points: Floats, k: int, centres: Floats, rng: np.random.Generator) -> Floats:
    """Add centres, each drawn by its distance from the others, as k-means++ does."""
    while len(centres) < k:
        gaps = (1 - (points @ centres.T).max(axis=1, initial=-1)).clip(1e-9).astype(float)
        centres = np.vstack([centres, points[rng.choice(len(points), p=gaps / gaps.sum())]])
    return centres


def _settled(points: Floats, centres: Floats) -> Floats:
    """Lloyd's iteration. A centre that loses all its points stays where it is."""
    for _ in range(_MOST_ROUNDS):
        members = (points @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        sums = members.astype(np.float32) @ points
        moved = np.where(members.any(axis=1)[:, None], unit(sums), centres)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres


# The kinds of music in a collection. Each is known by typical tracks, which outlast any fit.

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


def find_kinds(pool: MixPool, n: int, known: Kinds) -> Kinds:
    """Cluster the music. A known kind keeps its number if most of its seeds stay together."""
    index, kinds = pool.index, Kinds()
    found, clusters = _clusters(pool, n, known)
    for number, seeds in known.items() if clusters else ():
        old = index.rows(seeds)
        labels = (index.points[old] @ found.T).argmax(axis=1)
        label = int(np.bincount(labels).argmax())
        if label in clusters and 2 * (labels == label).sum() >= len(old):
            kinds[number] = _seeds(index, clusters.pop(label), old[labels == label].tolist())
    return _joined(index, kinds, clusters.values())


def more_kinds(pool: MixPool, n: int, known: Kinds) -> Kinds:
    """Add kinds until there are `n`. The known ones stay as they are."""
    found, clusters = _clusters(pool, n, known)
    for centre in centres(pool.index, known):
        if clusters:
            del clusters[max(clusters, key=(found @ centre).__getitem__)]
    return _joined(pool.index, known, clusters.values())


def _clusters(pool: MixPool, n: int, known: Kinds) -> tuple[Floats, dict[int, Rows]]:
    """Return centres, and the sampled rows of each from the most typical to the least."""
    points = pool.index.points[rows := _sample(pool)]
    if not len(rows):
        return points, {}
    k = max(1, min(n, len(rows) // _FEWEST_TRACKS))
    found = centres_of(points, k, centres(pool.index, known))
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


def _sample(pool: MixPool) -> Rows:
    """Return rows that may play: a fair draw, and more of what the owner likes."""
    rows = pool.rows[np.argsort(draws(pool.index.ids[pool.rows]))]
    liked = rows[pool.liking[rows] > 0][:_MOST_LIKED]
    drawn = [*islice(pool.allowed(rows), _SAMPLE), *pool.allowed(liked)]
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


# Keeping the stored kinds of music in step with the library.

_GROWTH = 0.1
"""The kinds are found again once what may play has grown or shrunk by this share."""


def current_kinds(pool: MixPool, n: int) -> Kinds:
    """Return the first `n`. To ask once for more changes none of those that were there."""
    store, kinds, size = pool.store, _surviving(pool), pool.size()
    then = json.loads(store.settings.get("mixes found in") or "{}")
    is_whole = kinds and len(kinds) == then["kinds"]
    if not is_whole or abs(size - then["tracks"]) > _GROWTH * then["tracks"]:
        beyond = {number: kinds.pop(number) for number in list(kinds) if number > n}
        kinds = find_kinds(pool, n, kinds) | beyond
        _store(pool, kinds, tracks=size, asked=n)
    elif n > then["asked"]:
        kinds = more_kinds(pool, n, kinds)
        _store(pool, kinds, tracks=then["tracks"], asked=n)
    return dict(sorted(kinds.items())[:n])


def _surviving(pool: MixPool) -> Kinds:
    """Return the stored kinds of which most seeds may still play, with those seeds."""
    store, index, kinds = pool.store, pool.index, {}
    for number, ids in store.mixes.seeds().items():
        rows = index.rows([track.id for track in store.tracks.best_copies(ids)])
        if 2 * len(left := list(pool.allowed(rows))) > len(ids):
            kinds[number] = index.ids[left].tolist()
    return kinds


def _store(pool: MixPool, kinds: Kinds, **facts: int) -> None:
    with suppress(LibraryError), pool.store.transaction():  # A read-only library still answers.
        pool.store.mixes.set_seeds(kinds)
        pool.store.settings.set("mixes found in", json.dumps(facts | {"kinds": len(kinds)}))
