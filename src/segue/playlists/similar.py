"""The plain ranking, with scores."""

from dataclasses import replace
from itertools import islice

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Rows, nearest, ranking
from segue.collection.index.points import point_of
from segue.errors import InputError
from segue.selection.filters import Filters
from segue.selection.seeds import SeedTracks
from segue.selection.selector import Selector
from segue.store import Store
from segue.track import Match


def most_similar(
    store: Store, index: EmbeddingIndex, seed: SeedTracks, n: int, filters: Filters | None
) -> list[Match]:
    """Return the `n` tracks nearest to a seed, or on average to a set, less the seed's own."""
    if n < 0:
        raise InputError("The number of tracks cannot be negative.")
    first, *others = points = [point_of(store, index, anchor) for anchor in seed.anchors]
    sums = sum(map(index.distances, others), index.distances(first))
    sums[index.missing] = sums[index.rows(seed.ids)] = np.inf
    rows = allowed_rows(store, index, sums, n, filters)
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


def allowed_rows(
    store: Store, index: EmbeddingIndex, costs: Floats, n: int, filters: Filters | None
) -> Rows:
    """Return the `n` cheapest rows that pass the filters. No rule, ban or copy leaves one out."""
    if not filters:
        return nearest(costs, n)
    selector = Selector(store, index, replace(filters, rules=False, keep_copies=True), bans=False)
    found = islice(selector.candidates(ranking(costs.copy(), selector.excluded)), n)
    return index.rows([each.track.id for each in found])
