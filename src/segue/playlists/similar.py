"""The tracks, artists and albums that sound most like a seed."""

from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Rows, nearest, ranking
from segue.collection.index.points import point_of
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import InputError
from segue.selection.filters import Filters
from segue.selection.seeds import SeedTracks, kind_of_set, resolve
from segue.selection.selector import Selector
from segue.store import Store
from segue.track import Match, Seed, SetMatch

WIDTH = 0.1
"""The width of the kernel that compares artists or albums, in similarity."""

_SHORTLIST = 1000
"""Only the artists of so many of the nearest tracks are scored."""

_BLOCK = 2048
"""So many tracks are compared with all anchors at once, so the index is read only once."""


@pipes_read_once()
def similar_to(
    store: Store, index: EmbeddingIndex, seed: Seed, n: int, filters: Filters | None = None
) -> list[Match] | list[SetMatch]:
    """Return the `n` nearest artists or albums if the seed says that it is one, or else tracks."""
    found = resolve(store, seed)
    if kind := kind_of_set(seed):
        return most_similar_sets(store, index, found, kind, n, filters)
    return most_similar_tracks(store, index, found, n, filters)


def most_similar_tracks(
    store: Store, index: EmbeddingIndex, seed: SeedTracks, n: int, filters: Filters | None
) -> list[Match]:
    """Return the `n` tracks nearest to a seed, or on average to a set, less the seed's own."""
    if n < 0:
        raise InputError("The number of tracks cannot be negative.")
    first, *others = points = [point_of(store, index, anchor) for anchor in seed.anchors]
    sums = sum(map(index.distances, others), index.distances(first))
    sums[index.missing] = sums[index.rows(seed.ids)] = np.inf
    rows = _allowed_rows(store, index, sums, n, filters)
    by_facet = np.mean([index.compare(point, index.points[rows]) for point in points], axis=0)
    scores = {
        track_id: (similarity, dict(zip(index.method.features, facets, strict=True)))
        for track_id, similarity, facets in zip(
            index.ids[rows].tolist(),
            index.method.similarity(sums[rows] / np.float32(len(points))).tolist(),
            index.method.similarity(by_facet).T.tolist(),
            strict=True,
        )
    }
    return [Match(track, *scores[track.id]) for track in store.tracks.by_ids(scores)]


def _allowed_rows(
    store: Store, index: EmbeddingIndex, costs: Floats, n: int, filters: Filters | None
) -> Rows:
    """Return the `n` cheapest rows that pass the filters. No rule, ban or copy leaves one out."""
    if not filters:
        return nearest(costs, n)
    selector = Selector(store, index, replace(filters, rules=False, keep_copies=True), bans=False)
    found = islice(selector.candidates(ranking(costs.copy(), selector.excluded)), n)
    return index.rows([each.track.id for each in found])


def most_similar_sets(
    store: Store,
    index: EmbeddingIndex,
    seed: SeedTracks,
    kind: Literal["artist", "album"],
    n: int,
    filters: Filters | None,
) -> list[SetMatch]:
    """Return the `n` artists or albums nearest to a seed, of those with a track that passes.

    Two are as alike as their tracks are on average under a narrow kernel: the inner product of
    their kernel mean embeddings (Smola, Gretton, Song and Schölkopf 2007). A mean does not favour
    whoever has more tracks, as the nearest pair would. A narrow kernel counts mostly the pairs
    that are close, so an artist with two styles is near to others in each, and not to those in
    between.
    """
    if n < 0:
        raise InputError(f"The number of {kind}s cannot be negative.")
    anchors = np.array([point_of(store, index, anchor) for anchor in seed.anchors])
    blocks = np.split(index.points, range(_BLOCK, len(index), _BLOCK))
    kernel = np.concatenate([_mean_kernel(index, anchors, block) for block in blocks])
    # The seed's own tracks, which may be on compilations or credit guests, say nothing of others.
    kernel[index.missing] = kernel[index.rows(store.recordings.with_copies(seed.ids))] = np.nan
    costs = np.nan_to_num(-kernel, nan=np.inf)
    near = index.ids[_allowed_rows(store, index, costs, max(_SHORTLIST, 20 * n), filters)]
    groups = (store.artists if kind == "artist" else store.albums).groups(near)
    found = [
        SetMatch(artist, album, float(1 + WIDTH * np.log(np.nanmean(values))), id)
        for id, artist, album, track_ids in groups
        if not np.isnan(values := kernel[index.rows(track_ids)]).all()
    ]
    return sorted(found, key=lambda each: -each.similarity)[:n]


def _mean_kernel(index: EmbeddingIndex, anchors: Floats, points: Floats) -> Floats:
    similarities = index.method.similarity(index.between(anchors, points))
    kernel: Floats = np.exp((similarities - 1) / WIDTH).mean(0, np.float32)
    return kernel
