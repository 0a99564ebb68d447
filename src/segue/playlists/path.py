"""A playlist that travels from one track to another."""

from collections.abc import Sequence
from functools import cache, partial, reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex, Rows, ranking
from segue.collection.index.points import point_of
from segue.collection.recordings.copies import sure_copies
from segue.errors import InputError, with_hint
from segue.selection.filters import Filters
from segue.selection.request import USUAL_LENGTH, Request
from segue.selection.seeds import SeedTracks, anchors_of, resolve_request
from segue.selection.selector import Selector, clashes, deprioritised_rows, separation_keys
from segue.selection.works import in_order
from segue.store import Store
from segue.text import count
from segue.track import Playlist, Track

MOST_TRACKS = 1000

STEADINESS = 2.0
"""The cost of being ahead of time or behind it, where a typical step costs 1."""

_CORRIDOR = 300
"""How many tracks are considered for each stop."""

_MOST_ATTEMPTS = 4
_WAYPOINTS = 12
_STEP_POWER = 6
"""So high that the largest step decides, while the others still count."""

_CLASH = 1e3


def make_path(indexes: IndexCache, request: Request) -> Playlist:
    """Travel from the request's first seed to its last, by way of the others."""
    store, index = indexes.store, indexes.get(request.method).weighted(request.weights)
    seeds, unlike = resolve_request(store, request.seeds, request.unlike)
    stops = [_medoid(store, index, seed) for seed in seeds]
    if len(stops) < 2 or any(a == b or (a.id and a.id == b.id) for a, b in pairwise(stops)):
        raise InputError(
            with_hint("A path needs two different tracks.", "For one, use: segue playlist")
        )
    if request.n is not None and request.n < len(stops):
        raise InputError(f"The number of tracks must be at least {len(stops)}.")
    if min(request.n or 0, len(index)) > MOST_TRACKS:
        raise InputError(f"The limit is {MOST_TRACKS:,} tracks. Ask for fewer.")
    of_length = cache(partial(_path_of_length, store, index, request.filters, stops, unlike))
    if request.minutes is None:
        return of_length(request.n or max(USUAL_LENGTH, len(stops)))
    # How long the tracks on the way are is known only once they are chosen.
    seconds, most = 60 * request.minutes, min(request.n or MOST_TRACKS, MOST_TRACKS)
    tried = [Playlist(stops)]
    for _ in range(_MOST_ATTEMPTS):
        n = round(seconds * len(tried[-1]) / sum(track.duration for track in tried[-1]))
        tried.append(of_length(max(len(stops), min(n, most))))
    return min(tried[1:], key=lambda path: abs(sum(track.duration for track in path) - seconds))


def _path_of_length(
    store: Store,
    index: EmbeddingIndex,
    filters: Filters,
    stops: list[Track],
    unlike: list[SeedTracks],
    n: int,
) -> Playlist:
    """Return a path of `n` tracks through the stops. Each leg gets a share by its length."""
    points = np.array([point_of(store, index, stop) for stop in stops])
    lengths = np.sqrt(index.pairwise(points).diagonal(1)) + 1e-6
    between = n - sum(not stop.missing for stop in stops)
    counts = np.diff(np.round(between * np.cumsum([0, *lengths]) / lengths.sum())).astype(int)
    deprioritised, tracks = deprioritised_rows(store, index, filters), stops[:1]
    if unlike:
        deprioritised = np.union1d(deprioritised, _surroundings(store, index, unlike, points))
    for number, ends in enumerate(pairwise(stops)):
        selector = Selector(store, index, filters, stops)
        for stop in stops:  # A stop is fixed, so other movements might come on its wrong side.
            selector.works.close(stop)
        for track in (*tracks, *stops):
            selector.exclude(track)
        selector.excluded[selector.rows_with_copies(i for each in unlike for i in each.ids)] = True
        tracks += _leg(
            selector, ends, points[number : number + 2], int(counts[number]), deprioritised
        )
    path = Playlist(track for track in _with_works_in_order(tracks, stops) if not track.missing)
    if len(path) < n:
        path.notice = f"Found only {count(len(path), 'track')}. {selector.shortage()}"
    path.tell(*selector.notices)
    return path


def _surroundings(
    store: Store, index: EmbeddingIndex, unlike: list[SeedTracks], stops: Floats
) -> Rows:
    """Return the nearer half of the tracks that are more like these than like any stop."""
    avoided = (point_of(store, index, track) for track in anchors_of(unlike))
    to_unlike, to_stops = (
        reduce(np.minimum, map(index.distances, each)) for each in (avoided, stops)
    )
    rows = np.flatnonzero(to_unlike < to_stops)
    return rows[np.argsort(to_unlike[rows])[: (len(rows) + 1) // 2]]


def _with_works_in_order(tracks: list[Track], stops: list[Track]) -> list[Track]:
    ordered = iter(in_order([track for track in tracks if track not in stops]))
    return [track if track in stops else next(ordered) for track in tracks]


def _leg(
    selector: Selector, ends: Sequence[Track], points: Floats, between: int, deprioritised: Rows
) -> list[Track]:
    """Return the tracks that follow the first end, up to the last."""
    index, size = selector.index, max(_CORRIDOR, 2 * min(between, MOST_TRACKS)) if between else 0
    to_first, to_last = index.distances(points[0]), index.distances(points[1])
    was_out = selector.excluded[deprioritised]
    selector.excluded[deprioritised] = True
    corridor = _corridor(selector, to_first, to_last, size)
    selector.excluded[deprioritised] = was_out
    corridor += _corridor(selector, to_first, to_last, between - len(corridor))

    rows = index.rows([track.id for track in corridor])
    lead = to_first[rows] - to_last[rows]
    by_lead = np.argsort(lead, kind="stable")
    stops = [ends[0], *(corridor[i] for i in by_lead), ends[1]]
    distances = index.pairwise(np.vstack([points[0], index.points[rows[by_lead]], points[1]]))
    # Between two ends that sound the same, there is no way along which to be early or late.
    span = distances[0, -1] if distances[0, -1] > 1e-6 else np.inf
    progress = np.array([0, *(0.5 + lead[by_lead] / (2 * span)), 1], np.float32)
    clash = clashes([separation_keys(track) for track in stops])
    route = _route(distances, progress, clash, selector.separation.gap, min(between, len(corridor)))
    return [stops[stop] for stop in route[1:]]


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
    if size < 1:
        return tracks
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
