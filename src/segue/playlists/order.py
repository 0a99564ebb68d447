"""Ordering tracks: so that each leads into the next, or by a shape of energy."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Rows
from segue.collection.index.points import point_of
from segue.collection.playlist_files.entries import Entry
from segue.collection.playlist_files.reader import is_list, pipes_read_once, read_playlist
from segue.errors import InputError, NotAnalysedError, SeedError, needs_scan, with_hint
from segue.paths import PathLike
from segue.selection.request import SHAPES, listed
from segue.selection.rules import check_spacing, load_rules
from segue.selection.seeds import tracks_of
from segue.selection.selector import ArtistSeparation, Keys, clashes, separation_keys
from segue.selection.works import in_order
from segue.store import Store
from segue.text import count
from segue.track import Playlist, Seed, Track

LONGEST_LEG = 1000
"""Ordering a leg takes all distances within it, so a longer list has several, and shorter ones."""

_SHORTEST_LEG = 160
_MOST_SWEEPS = 8
_MOVES_AT_ONCE = 16_000
_SEAM_REACH = 4

_PEAK = 3
"""One track in so many comes after the peak of an arc."""

_LEEWAY = 3
"""How many places ahead to look for a track by another artist."""


@pipes_read_once()
def sort_list(
    store: Store,
    index: EmbeddingIndex,
    source: PathLike | Iterable[Seed],
    spacing: int | None,
    order: str,
) -> Playlist:
    """Sort every entry of a playlist file, or all tracks of some seeds."""
    if isinstance(source, str | os.PathLike) and is_list(source):
        if not (entries := read_playlist(store, source)):
            raise InputError(f"{source} has no entries to sort.")
        return _sort_tracks(store, index, entries, spacing, order)
    tracks = [track for seed in listed(source) for track in tracks_of(store, seed)]
    return _sort_tracks(store, index, tracks, spacing, order)


def _sort_tracks(
    store: Store, index: EmbeddingIndex, tracks: Sequence[Track], spacing: int | None, order: str
) -> Playlist:
    """Return the tracks in order from the first, and then those that cannot be listened to."""
    if (order := order.lower()) not in ("flow", *SHAPES):
        raise InputError(f'There is no order "{order}". Choose from: flow, {", ".join(SHAPES)}.')
    gap = load_rules(store).spacing if spacing is None else check_spacing(spacing)
    heard, points, unheard = [], [], []
    for track in tracks:
        if track.missing and not track.id:
            unheard.append(track)
            continue
        try:
            points.append(point_of(store, index, track))
            heard.append(track)
        except SeedError:
            unheard.append(track)
    if unheard and not heard:
        raise InputError(_none_found(unheard))
    # A track that is listed twice should not follow itself, even if it has no tags.
    keys = [separation_keys(track) | {f"\0{track.path}\0{track.start}"} for track in heard]
    if order in SHAPES:
        ordered = in_order(shaped(heard, order, gap))
    else:
        ordered = (
            [heard[place] for place in flow(index, np.array(points), keys, gap)] if heard else []
        )
        # The first stays first, unless it would come before an earlier movement.
        ordered = in_order(ordered)
    playlist = Playlist([*ordered, *unheard])
    if unheard:
        playlist.notice = (
            f"Put last, unsorted: {count(len(unheard), 'track')} with no sound to go by."
        )
    return playlist


def _none_found(tracks: Sequence[Track]) -> str:
    first = tracks[0].written if isinstance(tracks[0], Entry) else str(tracks[0].path)
    advice = "" if first.isascii() else " If that name looks wrong, set SEGUE_ENCODING."
    return with_hint(
        f"Nothing was sorted: no entry is music that Segue can find. The first is {first}.",
        f"Add the music with: segue add FOLDER.{advice}",
    )


def flow(index: EmbeddingIndex, points: Floats, keys: Sequence[Keys], gap: int) -> list[int]:
    """Return an order of the points, from the first, with small steps and artists kept apart."""
    order = [0]
    size = min(LONGEST_LEG, max(_SHORTEST_LEG, LONGEST_LEG**2 // len(points)))
    for leg in _legs(index, points, np.arange(1, len(points)), 0, size):
        before = order[-max(gap, 1) :]
        members = np.array([*before, *leg])
        route = _Route(
            index.pairwise(points[members]), clashes([keys[i] for i in members]), gap, len(before)
        )
        order += members[route.best()[len(before) :]].tolist()
    return order


def _legs(index: EmbeddingIndex, points: Floats, rows: Rows, start: int, size: int) -> list[Rows]:
    """Halve the rows, into those nearer to the start and those nearer to the far end."""
    if len(rows) <= size:
        return [rows] if len(rows) else []
    from_start = index.distances(points[start], points[rows])
    from_end = index.distances(points[rows[from_start.argmax()]], points[rows])
    near, far = np.array_split(rows[np.argsort(from_start - from_end, kind="stable")], 2)
    return _legs(index, points, near, start, size) + _legs(index, points, far, far[0], size)


class _Move(NamedTuple):
    """A change to a tour. It names stops, not places, so it can be made after other moves."""

    gain: float
    reverses: bool
    """Whether all from `stop` to `other` is reversed. If not, `stop` goes after `other`."""

    stop: int
    other: int

    def made(self, order: Rows) -> Rows:
        start, end = np.flatnonzero((order == self.stop) | (order == self.other)).tolist()
        if self.reverses:
            middle = [order[start : end + 1][::-1]]
        elif order[start] == self.stop:
            middle = [order[start + 1 : end + 1], order[start : start + 1]]
        else:
            middle = [order[[start, end]], order[start + 1 : end]]
        return np.concatenate([order[:start], *middle, order[end + 1 :]])


class _Route:
    """An open tour whose first `fixed` stops stay in place, improved by local moves.

    It starts as the nearest-neighbour tour, and the moves are 2-opt (Croes 1958) and Or-opt of
    single stops (Or 1976).

    Steps count squared, so that one jolt is worse than two nudges. A clash costs more than any
    step, and more the closer its tracks are.
    """

    def __init__(self, distances: Floats, clash: NDArray[np.bool_], gap: int, fixed: int) -> None:
        self._size, self._fixed, self._gap = len(distances), fixed, gap if clash.any() else 0
        # One more stop, free to reach from anywhere, pads both ends of a tour.
        self._steps = np.pad(np.square(distances / (distances.max() or 1)), (0, 1))
        self._clash = np.pad(clash, (0, 1)) * np.float32(4)
        self._reach = min(max(self._gap, 1), _SEAM_REACH)

    def best(self) -> Rows:
        order = min([self._greedy(), np.arange(self._size)], key=self._cost)
        cost, block = self._cost(order), max(1, _MOVES_AT_ONCE // self._size)
        for _ in range(_MOST_SWEEPS):
            before, places = cost, np.arange(self._fixed, self._size)
            blocks = np.split(places, range(block, len(places), block))
            for move in sorted(
                (m for some in blocks for m in self._moves(order, some)), reverse=True
            ):
                if (new := self._cost(other := move.made(order))) < cost - 1e-9:
                    order, cost = other, new
            if cost == before:
                break
        return order

    def _cost(self, order: Rows) -> float:
        cost = self._steps[order[:-1], order[1:]].sum(dtype=float)
        for lag in range(1, self._gap + 1):
            cost += self._clash[order[:-lag], order[lag:]].sum(dtype=float) / lag
        return float(cost)

    def _greedy(self) -> Rows:
        order = list(range(self._fixed))
        taken = np.where(np.arange(self._size + 1) < self._fixed, np.inf, 0)
        taken[-1] = np.inf
        while len(order) < self._size:
            costs = self._steps[order[-1]] + taken
            for lag, earlier in enumerate(order[: -self._gap - 1 : -1], 1):
                costs += self._clash[earlier] / lag
            order.append(int(costs.argmin()))
            taken[order[-1]] = np.inf
        return np.array(order)

    def _moves(self, order: Rows, places: Rows) -> Iterator[_Move]:
        """Yield the most promising reversal from each of these places, and move of its stop.

        The estimates see only the seams, so the caller checks the whole cost.
        """
        padding, away = [self._size] * self._reach, np.arange(self._reach)[:, None, None]
        padded = np.concatenate([padding, order, padding])
        # Seam i lies before stop i. Layer k holds the stops that are k further from each seam.
        seams, here = np.arange(self._size + 1), places[:, None]
        left, right = padded[seams + self._reach - 1 - away], padded[seams + self._reach + away]
        before, after, stops = left[:, 0, here], right[:, 0, here + 1], order[here][None]

        now = self._seam(left, right)[0]
        reversing = now[here] + now - self._seam(before, left)
        reversing -= self._seam(right[:, 0, here], right)
        reversing[seams < here + 2] = 0

        moving = self._detour(before, stops, after) - self._detour(left, stops, right)
        moving[(seams < self._fixed) | (seams == here) | (seams == here + 1)] = 0

        for gains in (reversing, moving):
            rows = np.flatnonzero(gains.max(axis=1) > 1e-6)
            for row, seam in zip(rows.tolist(), gains[rows].argmax(axis=1).tolist(), strict=True):
                stop, other = order[[places[row], seam - 1]].tolist()
                yield _Move(float(gains[row, seam]), gains is reversing, stop, other)

    def _detour(self, left: Rows, stop: Rows, right: Rows) -> Floats:
        direct: Floats = self._steps[left[0], right[0]]
        return self._seam(left, stop) + self._seam(stop, right) - direct

    def _seam(self, left: Rows, right: Rows) -> Floats:
        """Return the cost of joining runs of stops, each given from the seam outward."""
        cost: Floats = self._steps[left[0], right[0]]
        for a in range(len(left)):
            for b in range(min(len(right), self._gap - a)):
                cost += self._clash[left[a], right[b]] / (a + b + 1)
        return cost


def shaped(tracks: Sequence[Track], shape: str, gap: int) -> list[Track]:
    """Order tracks by energy: rising, falling or in an arc. Unknown energy is middling."""
    known = sorted(track.energy for track in tracks if track.energy is not None)
    if tracks and not known:
        raise NotAnalysedError(needs_scan("These tracks have no energy to order them by yet."))
    rising = sorted(tracks, key=lambda t: known[len(known) // 2] if t.energy is None else t.energy)
    if shape == "arc":
        ascent = [track for place, track in enumerate(rising) if place % _PEAK != 1]
        return _separated(ascent + rising[1::_PEAK][::-1], gap)
    return _separated(rising if shape == "rising" else rising[::-1], gap)


def _separated(tracks: list[Track], gap: int) -> list[Track]:
    """Move tracks by a few places to keep artists and albums apart."""
    separation, waiting = ArtistSeparation(gap), list(enumerate(tracks))[::-1]
    result: list[Track] = []
    while waiting:
        near = waiting[: -_LEEWAY - 1 : -1]
        # The shape comes first, so no track waits for long.
        is_overdue = len(result) - near[0][0] >= _LEEWAY
        shortfalls = [separation.shortfall(track, separation_keys(track)) for _, track in near]
        _, track = waiting.pop(-1 - (0 if is_overdue else shortfalls.index(min(shortfalls))))
        separation.note(track)
        result.append(track)
    return result
