"""Artists and albums that sound like one another.

Two are as alike as their tracks are on average under a narrow kernel: the inner product of their
kernel mean embeddings (Smola, Gretton, Song and Schölkopf 2007). A mean does not favour whoever has
more tracks, as the nearest pair would. A narrow kernel counts mostly the pairs that are close, so
an artist with two styles is near to others in each, and not to those in between.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.points import point_of
from segue.errors import InputError
from segue.playlists.similar import allowed_rows
from segue.selection.filters import Filters
from segue.selection.seeds import SeedTracks
from segue.store import Store

WIDTH = 0.1
"""Of the kernel, in similarity."""

_SHORTLIST = 1000
"""Only the artists of so many of the nearest tracks are scored."""

_BLOCK = 2048
"""So many tracks are compared with all anchors at once, so the index is read only once."""


@dataclass(frozen=True)
class Kindred:
    """An artist or an album, and how much it sounds like the seed, from 0 to 1."""

    artist: str | None
    album: str | None
    similarity: float
    id: int


def most_kindred(
    store: Store,
    index: EmbeddingIndex,
    seed: SeedTracks,
    kind: Literal["artist", "album"],
    n: int,
    filters: Filters | None,
) -> list[Kindred]:
    """With filters, only those that have a track that passes."""
    if n < 0:
        raise InputError(f"The number of {kind}s cannot be negative.")
    anchors = np.array([point_of(store, index, anchor) for anchor in seed.anchors])
    blocks = np.split(index.points, range(_BLOCK, len(index), _BLOCK))
    kernel = np.concatenate([_mean_kernel(index, anchors, block) for block in blocks])
    # Its own tracks, which may be on compilations or credit guests too, say nothing of others.
    kernel[index.missing] = kernel[index.rows(store.recordings.with_copies(seed.ids))] = np.nan
    costs = np.nan_to_num(-kernel, nan=np.inf)
    near = index.ids[allowed_rows(store, index, costs, max(_SHORTLIST, 20 * n), filters)]
    groups = (store.artists if kind == "artist" else store.albums).groups(near)
    found = [
        Kindred(artist, album, float(1 + WIDTH * np.log(np.nanmean(values))), id)
        for id, artist, album, track_ids in groups
        if not np.isnan(values := kernel[index.rows(track_ids)]).all()
    ]
    return sorted(found, key=lambda each: -each.similarity)[:n]


def _mean_kernel(index: EmbeddingIndex, anchors: Floats, points: Floats) -> Floats:
    similarities = index.method.similarity(index.between(anchors, points))
    kernel: Floats = np.exp((similarities - 1) / WIDTH).mean(0, np.float32)
    return kernel
