"""Places in the plane for unit vectors, so that near places mean like sounds."""

import numpy as np

from segue.analysis.methods import Floats

SAMPLE = 10_000
"""The most tracks that t-SNE lays out. The others are placed by their neighbours among them."""

_FEWEST_FOR_TSNE = 5
_NEIGHBOURS = 8
_PRODUCTS_AT_ONCE = 4_000_000
_PRODUCTS_IN_ALL = 1_000_000_000


def lay_out(points: Floats, sample: int = SAMPLE) -> Floats:
    """Return a position for each point. The same points give the same positions."""
    chosen = np.zeros(len(points), bool)
    chosen[np.random.default_rng(0).permutation(len(points))[:sample]] = True
    positions = np.empty((len(points), 2), np.float32)
    positions[chosen] = _embed(points[chosen])
    positions[~chosen] = place(points[~chosen], points[chosen], positions[chosen])
    return positions


def place(points: Floats, anchors: Floats, positions: Floats) -> Floats:
    """Return a position for each point, among those of the anchors that it is most like."""
    rng = np.random.default_rng(0)
    most = max(SAMPLE, _PRODUCTS_IN_ALL // max(len(points), 1))
    if len(anchors) > most:
        kept = rng.permutation(len(anchors))[:most]
        anchors, positions = anchors[kept], positions[kept]
    count, step = min(_NEIGHBOURS, len(anchors)), max(1, _PRODUCTS_AT_ONCE // len(anchors))
    placed = np.empty((len(points), 2), np.float32)
    for start in range(0, len(points), step):
        cosines = points[start : start + step] @ anchors.T
        near = np.argpartition(cosines, -count)[:, -count:]
        placed[start : start + step] = _settle(
            np.take_along_axis(cosines, near, 1), positions[near]
        )
    # Without this, tracks that have one close neighbour would hide behind it.
    return placed + rng.normal(0, 0.15, placed.shape).astype(np.float32)


def _settle(cosines: Floats, around: Floats) -> Floats:
    """Follow t-SNE's pull from the closest neighbour. A plain mean would fall between clusters."""
    gaps = cosines.max(1, keepdims=True) - cosines
    affinities = np.exp(-gaps / (gaps.mean(1, keepdims=True) + 1e-6))
    position: Floats = around[np.arange(len(around)), cosines.argmax(1)]
    for _ in range(5):
        pulls = affinities / (1 + np.square(around - position[:, None]).sum(2) / 16)
        position = (pulls[..., None] * around).sum(1) / pulls.sum(1, keepdims=True)
    return position


def _embed(points: Floats) -> Floats:
    """Barnes-Hut t-SNE (van der Maaten 2014). `place` relies on neighbours lying about 1 apart."""
    if len(points) < _FEWEST_FOR_TSNE:
        angles = 2 * np.pi * np.arange(len(points)) / len(points)
        return 10 * np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    from sklearn.manifold import TSNE

    # Tracks that are all the same would leave t-SNE nothing to start from.
    apart = points + np.random.default_rng(0).normal(0, 1e-4, points.shape)
    tsne = TSNE(
        perplexity=min(20, (len(points) - 1) // 3),
        early_exaggeration=4,
        # This is "auto" (Belkina et al. 2019) without its floor, which scatters a small map.
        learning_rate=len(points) / 16,
        max_iter=750,
        random_state=0,
    )
    return np.array(tsne.fit_transform(apart), np.float32)
