"""The plain ranking, with scores."""

import numpy as np

from segue.errors import InputError
from segue.index.embedding import EmbeddingIndex
from segue.index.points import point_of
from segue.index.ranking import nearest
from segue.seeds import SeedTracks
from segue.store import Store
from segue.track import Match


def most_similar(store: Store, index: EmbeddingIndex, seed: SeedTracks, n: int) -> list[Match]:
    """Return the `n` tracks nearest to a seed, or on average to a set, less the seed's own."""
    if n < 0:
        raise InputError("The number of tracks cannot be negative.")
    first, *others = points = [point_of(store, index, anchor) for anchor in seed.anchors]
    sums = sum(map(index.distances, others), index.distances(first))
    sums[index.missing] = sums[index.rows(seed.ids)] = np.inf
    rows = nearest(sums, n)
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
