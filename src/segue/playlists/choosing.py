"""Choosing a playlist's tracks: near the seeds, near each other, and a fair share for each seed."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from segue.methods.contract import Floats
from segue.methods.space import nearest
from segue.playlists.result import Playlist
from segue.playlists.ruler import Ruler
from segue.playlists.seeds import Source, spread
from segue.selection import Selector
from segue.text import clock, count
from segue.track import Track

COHESION = 0.5
"""How much nearness to the previous track counts, where nearness to the seed counts 1."""

REPULSION = 0.5
"""How much distance from the nearest unlike track counts, on the same scale."""

_SHORTLIST = 200
_VARIETY_REACH = 5
"""At full variety, tracks come from among about this many times as many as are needed."""


class Length(NamedTuple):
    """A number of tracks and a playing time, either of which may be infinite."""

    tracks: float
    seconds: float

    def plus(self, track: Track, part: float = 1) -> "Length":
        return Length(self.tracks + part, self.seconds + part * track.duration)

    def exceeds(self, other: "Length") -> bool:
        return self.tracks > other.tracks or self.seconds > other.seconds

    def toward(self, other: "Length", share: float) -> "Length":
        return Length(
            self.tracks + share * (other.tracks - self.tracks),
            self.seconds + share * (other.seconds - self.seconds),
        )


class Chooser(NamedTuple):
    selector: Selector
    ruler: Ruler
    point: Callable[[Track], Floats]
    unlike: Sequence[Source]
    cohesive: bool
    variety: float
    random_seed: int

    def choose(self, sources: Sequence[Source], wanted: Length) -> Playlist:
        """Return each seed's tracks in turn, as near to the wanted length as whole tracks come."""
        anchors = [(a, len(each.anchors)) for each in sources for a in each.anchors]
        typical = sum(anchor.duration for anchor, _ in anchors) / len(anchors)
        expected = int(min(wanted.tracks, wanted.seconds / typical, len(self.ruler.space)))
        given, so_far = self._given(sources, wanted, expected)
        offsets = self._offsets(sources)
        chosen, start, share = Playlist(), so_far, 0.0
        for number, (anchor, among) in enumerate(anchors, 1):
            if anchor in given:
                given.remove(anchor)
                chosen.append(anchor)
                self.selector.spacing.note(anchor)
            part = 1 / among / len(sources)
            share = 1 if number == len(anchors) else share + part
            goal = start.toward(wanted, share)
            if so_far.tracks + 0.5 > goal.tracks or so_far.seconds >= goal.seconds:
                continue
            for track in self._near(anchor, offsets, round(part * expected) + 1):
                if so_far.plus(track, 0.5).exceeds(goal) and chosen:
                    break
                self.selector.note(track)
                chosen.append(track)
                so_far = so_far.plus(track)
            else:
                found = f"{count(int(so_far.tracks), 'track')} ({clock(so_far.seconds)})"
                chosen.notice = f"Found only {found}. {self.selector.shortage()}"
        return chosen

    def _given(
        self, sources: Sequence[Source], wanted: Length, expected: int
    ) -> tuple[list[Track], Length]:
        """Return the seeds that play: all that are named singly, and a few from each set."""
        given: list[Track] = []
        length = Length(0, 0)
        for each in sources:
            tracks = each.anchors
            if each.members:
                allowed = list(filter(self.selector.allows, tracks))
                tracks = spread(allowed, max(1, expected // (4 * len(sources))))
            for track in tracks:
                again = any(track.id and track.id == other.id for other in given) or track in given
                full = given and length.plus(track, 0.5).exceeds(wanted)
                if not (track.missing or again or full or self.selector.is_copy(track)):
                    self.selector.bar(track)
                    given.append(track)
                    length = length.plus(track)
        return given, length

    def _offsets(self, sources: Sequence[Source]) -> Floats:
        """Return what is added to each track's distance from any seed, and bar the unlike."""
        space = self.ruler.space
        offsets = np.zeros(len(space), np.float32)
        if unlike := [anchor for each in self.unlike for anchor in each.anchors]:
            offsets += np.inf
            for anchor in unlike:
                np.minimum(offsets, self.ruler.to(self.point(anchor)), out=offsets)
                self.selector.bar(anchor)
            offsets *= -REPULSION
            self.selector.excluded[space.rows([i for u in self.unlike for i in u.members])] = True
        # "More like this album" means other music. The rest of a set comes only as a last resort.
        if members := [track_id for each in sources for track_id in each.members]:
            offsets[space.rows(members)] += 4 * self.ruler.to(space.points[0]).max()
        return offsets

    def _near(self, anchor: Track, offsets: Floats, needed: int) -> Iterator[Track]:
        """Yield what should follow, until nothing is left. The caller notes what it takes."""
        base = self.ruler.to(self.point(anchor)) + offsets
        base[self.selector.excluded] = np.inf
        costs, previous = base.copy(), anchor
        rows = nearest(base, max(_SHORTLIST, _VARIETY_REACH * needed))
        points = self.ruler.space.points[rows]
        if self.variety and len(rows):
            reach = base[rows[: _VARIETY_REACH * needed][-1]] - base[rows[0]]
            luck = np.random.default_rng([self.random_seed, anchor.id]).random(len(rows))
            base[rows] -= self.variety * reach * (1 + COHESION * self.cohesive) * luck
        while True:
            costs[rows] = base[rows]
            if self.cohesive and len(rows):
                steps = self.ruler.to(self.point(previous), points)
                costs[rows] += COHESION * (steps - steps.max())
            if not (track := self.selector.pick(costs, rows)):
                return
            yield (previous := track)
