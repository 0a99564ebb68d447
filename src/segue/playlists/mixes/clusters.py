"""The clusters of music in a collection, one for each mix, kept in step with the library.

Each is known by its seeds: typical tracks which, unlike a point, outlast any fit.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice

import numpy as np

from segue.analysis.dsp.linear import unit
from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Rows
from segue.errors import LibraryError
from segue.playlists.mixes.daily import MixPool, draws
from segue.selection.seeds import evenly

Clusters = dict[int, list[int]]
"""The ids of each one's seeds, by its number."""

_MOST_USUAL = 6

_SAMPLE, _MOST_LIKED = 2000, 1000
_MOST_SEEDS = 60
_FEWEST_TRACKS = 3
"""For each cluster, on average. It keeps a tiny library from being cut into single tracks."""

_GROWTH = 0.1
"""The clusters are found again once what may play has grown or shrunk by this share."""

_STARTS = 10
_MOST_ROUNDS = 30
_STICKINESS = 1.03
"""How much tighter new clusters must be, before they take the place of those that were there."""


def current_clusters(pool: MixPool, n: int) -> Clusters:
    """Return the first `n` clusters, found anew if need be. Asking for more changes none."""
    store, clusters, size = pool.store, _surviving(pool), pool.size()
    then = json.loads(store.settings.get("mixes found in") or "{}")
    is_whole = clusters and len(clusters) == then["kinds"]  # The stored name of their number.
    if not is_whole or abs(size - then["tracks"]) > _GROWTH * then["tracks"]:
        beyond = {number: clusters.pop(number) for number in list(clusters) if number > n}
        clusters = _reclustered(pool, n, clusters) | beyond
        _store(pool, clusters, tracks=size, asked=n)
    elif n > then["asked"]:
        clusters = _extended(pool, n, clusters)
        _store(pool, clusters, tracks=then["tracks"], asked=n)
    return dict(sorted(clusters.items())[:n])


def usual_number(tracks: int) -> int:
    """Return how many mixes suit a library: 2 for a dozen tracks, 4 for 400, and 6 from 1,000."""
    return int(np.clip(round(tracks**0.25), 1, _MOST_USUAL))


def centres(index: EmbeddingIndex, clusters: Mapping[int, Sequence[int]]) -> Floats:
    sums = [index.points[index.rows(seeds)].sum(axis=0) for seeds in clusters.values()]
    return np.array(unit(np.array(sums).reshape(-1, index.points.shape[1])), np.float32)


def centres_of(points: Floats, k: int, known: Floats) -> Floats:
    """Return `k` centres for unit vectors: where the `known` lead, unless others fit better.

    This is spherical k-means (Dhillon and Modha 2001). scikit-learn takes longer to import than
    this takes to run.
    """
    rng, found = np.random.default_rng(0), []
    starts = [(known[:0], 1.0), *([(known[:k], _STICKINESS)] if len(known) else [])]
    for start, favour in starts * _STARTS:
        centres = _converged(points, _seeded(points, k, start, rng))
        found.append((favour * float((points @ centres.T).max(axis=1).sum()), centres))
    return max(found, key=lambda pair: pair[0])[1]


def _surviving(pool: MixPool) -> Clusters:
    """Return the stored clusters of which most seeds may still play, with those seeds."""
    store, index, clusters = pool.store, pool.index, {}
    for number, ids in store.mixes.seeds().items():
        rows = index.rows([track.id for track in store.tracks.best_copies(ids)])
        if 2 * len(left := list(pool.allowed(rows))) > len(ids):
            clusters[number] = index.ids[left].tolist()
    return clusters


def _store(pool: MixPool, clusters: Clusters, **facts: int) -> None:
    with suppress(LibraryError), pool.store.transaction():  # A read-only library still answers.
        pool.store.mixes.set_seeds(clusters)
        pool.store.settings.set("mixes found in", json.dumps(facts | {"kinds": len(clusters)}))


def _reclustered(pool: MixPool, n: int, known: Clusters) -> Clusters:
    """Cluster the music. A known cluster keeps its number if most of its seeds stay together."""
    index, clusters = pool.index, Clusters()
    found, groups = _partition(pool, n, known)
    for number, seeds in known.items() if groups else ():
        old = index.rows(seeds)
        labels = (index.points[old] @ found.T).argmax(axis=1)
        label = int(np.bincount(labels).argmax())
        if label in groups and 2 * (labels == label).sum() >= len(old):
            clusters[number] = _seeds(index, groups.pop(label), old[labels == label].tolist())
    return _joined(index, clusters, groups.values())


def _extended(pool: MixPool, n: int, known: Clusters) -> Clusters:
    """Add clusters until there are `n`. The known ones stay as they are."""
    found, groups = _partition(pool, n, known)
    for centre in centres(pool.index, known):
        if groups:
            del groups[max(groups, key=(found @ centre).__getitem__)]
    return _joined(pool.index, known, groups.values())


def _partition(pool: MixPool, n: int, known: Clusters) -> tuple[Floats, dict[int, Rows]]:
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


def _joined(index: EmbeddingIndex, clusters: Clusters, groups: Iterable[Rows]) -> Clusters:
    free = (number for number in count(1) if number not in clusters)
    new = {next(free): _seeds(index, members, []) for members in groups}
    return dict(sorted((clusters | new).items()))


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


def _seeded(points: Floats, k: int, centres: Floats, rng: np.random.Generator) -> Floats:
    """Add centres, each drawn by its distance from the others, as k-means++ does."""
    while len(centres) < k:
        gaps = (1 - (points @ centres.T).max(axis=1, initial=-1)).clip(1e-9).astype(float)
        centres = np.vstack([centres, points[rng.choice(len(points), p=gaps / gaps.sum())]])
    return centres


def _converged(points: Floats, centres: Floats) -> Floats:
    """Run Lloyd's iteration. A centre that loses all its points stays where it is."""
    for _ in range(_MOST_ROUNDS):
        members = (points @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        sums = members.astype(np.float32) @ points
        moved = np.where(members.any(axis=1)[:, None], unit(sums), centres)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres
