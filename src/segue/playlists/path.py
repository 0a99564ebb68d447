"""A playlist that travels from one track to another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from segue.errors import InputError
from segue.index.cache import IndexCache
from segue.index.embedding import EmbeddingIndex
from segue.index.points import point_of
from segue.index.ranking import ranking
from segue.methods.contract import Floats
from segue.recordings.confirming import sure_copies
from segue.request import Request
from segue.seeds import SeedTracks, playable, resolve
from segue.selection.selector import Selector
from segue.selection.separation import clashes, separation_keys
from segue.store import Store
from segue.text import count
from segue.track import Playlist, Track

MOST_TRACKS = 1000

STEADINESS = 2.0
"""The cost of being ahead of time or behind it, where a typical step costs 1."""

_CORRIDOR = 300
"""How many tracks are considered for each stop."""

_WAYPOINTS = 12
_STEP_POWER = 6
"""So high that the largest step decides, while the others still count."""

_CLASH = 1e3


def make_path(indexes: IndexCache, request: Request) -> Playlist:
    """Travel from the request's first seed to its second."""
    store, index = indexes.store, indexes.get(request.method).weighted(request.weights)
    if (n := request.n or 0) < 2:
        raise InputError("The number of tracks must be at least 2.")
    if min(n, len(index)) > MOST_TRACKS:
        raise InputError(f"The limit is {MOST_TRACKS:,} tracks. Ask for fewer.")
    seeds = (playable(store, resolve(store, seed)) for seed in request.seeds)
    first, last = (_medoid(store, index, seed) for seed in seeds)
    if first == last or (first.id and first.id == last.id):
        raise InputError("A path needs two different tracks. For one, use: segue playlist")
    selector = Selector(store, index, request.filters, [first, last])
    ends = np.array([point_of(store, index, first), point_of(store, index, last)])
    for end in (first, last):
        selector.exclude(end)
    wanted = n - sum(not end.missing for end in (first, last))
    size = max(_CORRIDOR, 2 * min(wanted, MOST_TRACKS)) if wanted else 0
    to_first, to_last = index.distances(ends[0]), index.distances(ends[1])
    corridor = _corridor(selector, to_first, to_last, size)

    rows = index.rows([track.id for track in corridor])
    lead = to_first[rows] - to_last[rows]
    by_lead = np.argsort(lead, kind="stable")
    stops = [first, *(corridor[i] for i in by_lead), last]
    distances = index.pairwise(np.vstack([ends[0], index.points[rows[by_lead]], ends[1]]))
    # Between two ends that sound the same, there is no way along which to be early or late.
    span = distances[0, -1] if distances[0, -1] > 1e-6 else np.inf
    progress = np.array([0, *(0.5 + lead[by_lead] / (2 * span)), 1], np.float32)
    clash = clashes([separation_keys(track) for track in stops])
    route = _route(distances, progress, clash, selector.separation.gap, min(wanted, len(corridor)))

    path = Playlist(stops[stop] for stop in route if not stops[stop].missing)
    if len(path) < n:
        path.notice = f"Found only {count(len(path), 'track')}. {selector.shortage()}"
    path.tell(*selector.notices)
    return path


def _medoid(store: Store, index: EmbeddingIndex, seed: SeedTracks) -> Track:
    """Return the track that is most typical of a set."""
    tracks = [track for track in seed.anchors if not track.missing] or seed.anchors
    if not seed.members:
        return tracks[0]
    points = np.array([point_of(store, index, track) for track in tracks])
    medoid = tracks[int(index.pairwise(points).sum(axis=1).argmin())]
    return next(iter(sure_copies(store, medoid.id)), medoid)


def _corridor(selector: Selector, to_first: Floats, to_last: Floats, size: int) -> list[Track]:
    """Return tracks near the whole way. With vectors, that is the straight line."""
    tracks: list[Track] = []
    for number, along in enumerate(np.linspace(0, 1, _WAYPOINTS, dtype=np.float32), 1):
        candidates = selector.candidates(
            ranking((1 - along) * to_first + along * to_last, selector.excluded)
        )
        while len(tracks) < size * number // _WAYPOINTS and (found := next(candidates, None)):
            selector.exclude(found.track)
            tracks.append(found.track)
    return tracks


def _route(
    distances: Floats, progress: Floats, clash: NDArray[np.bool_], gap: int, between: int
) -> Sequence[int]:
    """Return the cheapest way from the first stop to the last, through so many others.

    Stops are in order of progress and the way never turns back, so none comes twice, and dynamic
    programming finds it (Viterbi 1967). Separation is judged against the best way to each stop.
    """
    last = len(distances) - 1
    if not between:
        return [0, last]
    typical = np.median(np.partition(distances, 2, axis=1)[:, 2]) or 1
    steps = (distances / typical).astype(np.float64) ** _STEP_POWER
    penalty = _CLASH * np.median(steps) + _CLASH
    steps[np.tril_indices(len(steps))] = np.inf
    costs, ways = np.zeros(1), np.zeros((1, 1), np.intp)
    for number in range(1, between + 2):
        along = number / (between + 1)
        lowest = max(1, int(np.clip(along * last - _CORRIDOR / 2, 1, max(1, last - _CORRIDOR))))
        stops = np.arange(lowest, min(last, lowest + _CORRIDOR)) if along < 1 else np.array([last])
        totals = costs[:, None] + steps[np.ix_(ways[:, -1], stops)]
        for lag in range(1, min(gap, number) + 1):
            totals += clash[:, stops][ways[:, -lag]] * (penalty / lag)
        best = totals.argmin(axis=0)
        costs = totals[best, np.arange(len(stops))]
        costs += STEADINESS * np.square(10 * (progress[stops] - along))
        ways = np.column_stack([ways[best], stops])
    route: list[int] = ways[0].tolist()
    return route
