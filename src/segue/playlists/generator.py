"""From a request to a playlist: near the seeds, near each other, and fair to each seed."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, takewhile, tee
from typing import NamedTuple

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import Rows, nearest, ranking
from segue.collection.index.points import point_of
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import InputError
from segue.playlists.order import flow, shaped
from segue.selection.request import SHAPES, USUAL_LENGTH, Request, drawn_seed
from segue.selection.seeds import MOST_ANCHORS, SeedTracks, anchors_of, evenly, resolve_request
from segue.selection.selector import Selector, deprioritised_rows, separation_keys
from segue.selection.works import in_order
from segue.text import clock, count
from segue.track import Playlist, Track

MOST_TRACKS = 10_000

COHESION = 0.5
"""How much nearness to the previous track counts, where nearness to the seed counts 1."""

REPULSION = 0.5
"""How much distance from the nearest unlike track counts, on the same scale."""

_OVERRUN = 60
_MOST_TRIED = 10
_STARTS_TRIED = 40  # Enough that one is far from what is unwanted, even if most music is like it.
_SHORTLIST, _LONGEST_SHORTLIST = 200, 500
_VARIETY_REACH = 5
"""At full variety, tracks come from among about this many times as many as are needed."""


@pipes_read_once()
def make_playlist(indexes: IndexCache, request: Request) -> Playlist:
    """Return the tracks that answer a request. The list keeps the request, to be asked again."""
    if request.order.lower() == "path":
        from segue.playlists.path import make_path

        playlist = make_path(indexes, request)
    else:
        playlist = _around_seeds(indexes, request)
    playlist.request = request.settled(indexes.store)
    return playlist


def _around_seeds(indexes: IndexCache, request: Request) -> Playlist:
    store, index = indexes.store, indexes.get(request.method).weighted(request.weights)
    order, filters, wanted = request.order.lower(), request.filters, _length(request, len(index))
    if order == "rank" and filters.spacing is None:
        filters = replace(filters, spacing=0)
    random_seed = drawn_seed() if request.random_seed is None else request.random_seed
    seeds, unlike = resolve_request(store, request.seeds, request.unlike)
    selector = Selector(store, index, filters, anchors_of(seeds))
    point = cache(partial(point_of, store, index))
    deprioritised = deprioritised_rows(store, index, filters)
    chooser = _Chooser(
        selector, point, unlike, deprioritised, order == "flow", request.variety, random_seed
    )
    starts_at_seed = bool(seeds) and not seeds[0].members and order not in SHAPES
    if starts_at_seed:
        selector.works.note(seeds[0].anchors[0])
    playlist = chooser.choose(seeds or [chooser.start()], wanted)
    gap = selector.separation.gap
    if order in SHAPES:
        playlist[:] = shaped(playlist, order, gap)
    elif order == "flow" and len(playlist) > 2:
        points = np.array([point(track) for track in playlist])
        route = flow(index, points, list(map(separation_keys, playlist)), gap)
        playlist[:] = [playlist[place] for place in route]
    playlist[starts_at_seed:] = in_order(playlist[starts_at_seed:])
    playlist.random_seed = random_seed if request.variety or not seeds else None
    playlist.tell(*selector.notices)
    return playlist


def _length(request: Request, available: int) -> "_Length":
    n, minutes = request.n, request.minutes
    if n and min(n, available) > MOST_TRACKS:
        raise InputError(f"The limit is {MOST_TRACKS:,} tracks. Ask for fewer.")
    if minutes is None:
        return _Length(min(n or USUAL_LENGTH, 2 * MOST_TRACKS), math.inf)
    return _Length(min(n, 2 * MOST_TRACKS) if n else math.inf, 60 * minutes)


class _Length(NamedTuple):
    """A number of tracks and a playing time, either of which may be infinite."""

    tracks: float
    seconds: float

    def plus(self, track: Track, part: float = 1) -> "_Length":
        return _Length(self.tracks + part, self.seconds + part * track.duration)

    def exceeds(self, other: "_Length") -> bool:
        return self.tracks > other.tracks or self.seconds > other.seconds

    def reaches(self, other: "_Length") -> bool:
        return self.tracks + 0.5 > other.tracks or self.seconds >= other.seconds

    def toward(self, other: "_Length", share: float) -> "_Length":
        return _Length(
            self.tracks + share * (other.tracks - self.tracks),
            self.seconds + share * (other.seconds - self.seconds),
        )


class _Chooser(NamedTuple):
    """Chooses a playlist's tracks, giving each seed a fair share of its length."""

    selector: Selector
    point: Callable[[Track], Floats]
    unlike: Sequence[SeedTracks]
    deprioritised: Rows
    cohesive: bool
    variety: float
    random_seed: int

    def start(self) -> SeedTracks:
        """Return a seed for a request that has none: any track that it allows."""
        selector = self.selector
        last = selector.rows_with_copies(i for each in self.unlike for i in each.ids)
        rows = selector.by_chance(self.random_seed, np.union1d(self.deprioritised, last))
        drawn = [
            each.track
            for each in islice(selector.candidates(rows), _STARTS_TRIED if self.unlike else 1)
        ]
        if not drawn:
            raise InputError(f"No track is left to play. {selector.shortage(rest=False)}")
        if self.unlike:
            offsets = self._offsets([])
            drawn.sort(key=lambda track: offsets[selector.index.row(track.id)])
        return SeedTracks(drawn[:1])

    def choose(self, seeds: Sequence[SeedTracks], wanted: _Length) -> Playlist:
        """Return each seed's tracks in turn, as near to the wanted length as whole tracks come."""
        anchors = [(a, len(each.anchors)) for each in seeds for a in each.anchors]
        typical = sum(anchor.duration for anchor, _ in anchors) / len(anchors)
        expected = int(min(wanted.tracks, wanted.seconds / typical, len(self.selector.index)))
        given, so_far = self._given(seeds, wanted, expected)
        offsets = self._offsets(seeds)
        chosen, start, share = Playlist(), so_far, 0.0
        for number, (anchor, among) in enumerate(anchors, 1):
            if own := given.pop(anchor, None):
                chosen.append(own)
                self.selector.separation.note(own)
            part = 1 / among / len(seeds)
            share = 1 if number == len(anchors) else share + part
            goal = start.toward(wanted, share)
            if so_far.reaches(goal):
                continue
            near = _Near(self, anchor, offsets, round(part * expected) + 1)
            while track := near.next(wanted.seconds - so_far.seconds):
                if so_far.plus(track, 0.5).exceeds(goal) and chosen:
                    break
                self.selector.note(track)
                chosen.append(track)
                if (so_far := so_far.plus(track)).reaches(goal):
                    break
            else:
                found = f"{count(int(so_far.tracks), 'track')} ({clock(so_far.seconds)})"
                chosen.notice = f"Found only {found}. {self.selector.shortage()}"
        return chosen

    def _given(
        self, seeds: Sequence[SeedTracks], wanted: _Length, expected: int
    ) -> tuple[dict[Track, Track], _Length]:
        """Return the seeds that play, with their files: all named singly, and a few of each set."""
        given: dict[Track, Track] = {}
        length = _Length(0, 0)
        for each in seeds:
            files = [(anchor, anchor) for anchor in each.anchors]
            if each.members:
                allowed = list(filter(self.selector.best_copy, each.anchors))
                allowed = [
                    a for a in allowed if self.selector.index.row(a.id) not in self.deprioritised
                ]
                own = evenly(allowed, max(1, expected // (4 * len(seeds))))
                self.selector.confirm(own)
                files = [(a, best) for a in own if (best := self.selector.best_copy(a))]
            for anchor, track in files:
                again = any(track.id and track.id == other.id for other in given.values())
                again |= anchor in given
                full = given and length.plus(track, 0.5).exceeds(wanted)
                if not (track.missing or again or full or self.selector.repeats(track)):
                    self.selector.exclude(track)
                    given[anchor] = track
                    length = length.plus(track)
        return given, length

    def _offsets(self, seeds: Sequence[SeedTracks]) -> Floats:
        """Return what is added to each track's distance from any seed, and exclude the unlike."""
        index = self.selector.index
        offsets = np.zeros(len(index), np.float32)
        if unlike := anchors_of(self.unlike):
            offsets += np.inf
            for anchor in unlike:
                np.minimum(offsets, index.distances(self.point(anchor)), out=offsets)
                self.selector.exclude(anchor)
            offsets *= -REPULSION
            self.selector.excluded[self.selector.rows_with_copies(_members(self.unlike))] = True
        # "More like this album" means other music. The rest of a set comes only as a last resort.
        # But a large set is a kind of music, and may be all that the library has of it.
        members = _members([each for each in seeds if len(each.members) <= MOST_ANCHORS])
        if members or len(self.deprioritised):
            farthest = index.distances(index.points[0]).max()
            offsets[self.selector.rows_with_copies(members)] += 4 * farthest
            offsets[self.deprioritised] += 8 * farthest
        return offsets


def _members(seeds: Sequence[SeedTracks]) -> list[int]:
    return [track_id for each in seeds for track_id in each.members]


class _Near:
    """The tracks that should follow one seed. The caller notes those that it takes."""

    def __init__(self, chooser: _Chooser, anchor: Track, offsets: Floats, needed: int) -> None:
        self._chooser, self._previous = chooser, anchor
        self._cohesion = COHESION * chooser.cohesive
        index = chooser.selector.index
        self._costs = index.distances(chooser.point(anchor)) + offsets
        self._costs[chooser.selector.excluded] = np.inf
        self._size = min(max(_SHORTLIST, _VARIETY_REACH * needed), _LONGEST_SHORTLIST)
        self._steps, self._deprioritised = 0, set(chooser.deprioritised.tolist())
        if chooser.variety:
            rows = nearest(
                self._costs, max(self._size, min(_VARIETY_REACH * needed, needed + 2000))
            )
            costs = self._costs[rows[: _VARIETY_REACH * needed]]
            reach = np.ptp(costs) * (1 + self._cohesion) if len(rows) else 0
            noise = np.random.default_rng([chooser.random_seed, anchor.id]).random(len(rows))
            self._costs[rows] -= chooser.variety * reach * noise

    def next(self, seconds_left: float) -> Track | None:
        """Return the best track, passing over a few that would run well past the end."""
        tried = []
        for track in islice(self._choices(), _MOST_TRIED):
            tried.append(track)
            if track.duration <= seconds_left + _OVERRUN:
                break
        if not tried:
            return None
        self._previous = min(tried, key=lambda track: track.duration)
        return self._previous

    def _choices(self) -> Iterator[Track]:
        """Return the tracks to try. One too soon after its artist beats a deprioritised one."""
        choices, ranked = self._chooser.selector.choices, self._ranking()
        if not self._deprioritised:
            return choices(ranked)
        first, rest = tee(ranked)
        preferred = choices(takewhile(lambda row: row not in self._deprioritised, first))
        return chain([best], preferred) if (best := next(preferred, None)) else choices(rest)

    def _ranking(self) -> Iterator[int]:
        """Yield a shortlist, which cohesion reorders and is refilled at times, then the rest."""
        selector = self._chooser.selector
        if not self._steps % (self._size // _VARIETY_REACH):
            self._costs[selector.excluded] = np.inf
            self._rows = nearest(self._costs, self._size)
            self._points = selector.index.points[self._rows]
        self._steps += 1
        costs = self._costs[self._rows]
        if self._cohesion and len(costs):
            steps = selector.index.distances(self._chooser.point(self._previous), self._points)
            costs += self._cohesion * (steps - steps.max())
        for place in ranking(costs, selector.excluded[self._rows]):
            yield int(self._rows[place])
        costs = self._costs.copy()
        costs[self._rows] = np.inf
        yield from ranking(costs, selector.excluded)
