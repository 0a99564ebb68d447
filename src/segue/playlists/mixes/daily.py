"""Choosing one day's tracks for a mix: some that are liked, some never heard, and others.

Chance here depends only on the track and the day, and never favours one two days running.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Rows, nearest
from segue.playlists.order import flow
from segue.selection.filters import Filters
from segue.selection.selector import Selector, separation_keys
from segue.selection.works import in_order
from segue.store import Store
from segue.track import Track

LENGTH, SHORTEST = 20, 8
_LIKED_SHARE, _UNHEARD_SHARE = 0.5, 0.25
_LONG_UNPLAYED = timedelta(days=60)

_CORE, _REACH = 0.4, 0.8
"""The shares of a cluster, from its centre, that tracks come from, and that liked ones do."""

_PULL = 0.5
"""How far liked tracks draw a mix toward them, where its own centre counts 1."""

_HALF_PULL_LIKING = 3
"""The total liking at which that pull is half as strong, so that a few likes count for little."""

_SAMPLE = 200
"""How many tracks of each sort a mix's name is drawn from."""

_JUDGED = 200
"""How many tracks the rules are tried on, to estimate how many may play."""

_DISLIKED = -0.5
"""Two stars, or two skips and no listen."""

DUE = 1 / 3
"""A track is due on the days when its turn is below this."""


class MixPool:
    """The recordings that may play, and what the owner thinks of them, by row of the index."""

    def __init__(self, store: Store, index: EmbeddingIndex) -> None:
        self.store, self.index, self.selector = store, index, Selector(store, index, Filters())
        opinions = store.ratings.opinions()
        rows = index.rows(list(opinions))
        known = [opinions[track_id] for track_id in index.ids[rows].tolist()]
        self.liking = np.zeros(len(index), np.float32)
        self.liking[rows] = [opinion.liking for opinion in known]
        self.last_played = np.full(len(index), np.nan)
        """NaN for a track never heard, and 0 for one rated or played at an unknown time."""
        self.last_played[rows] = [
            (0 if each.stars else np.nan) if each.last_played is None else each.last_played
            for each in known
        ]
        out = self.selector.excluded | (self.liking <= _DISLIKED)
        standing = store.recordings.all()
        out[np.setdiff1d(self.selector.rows_with_copies(standing), index.rows(standing))] = True
        self.rows: Rows = np.flatnonzero(~out)
        """One for each recording that is not known to be out. `allowed` applies the rules."""

    def allowed(self, rows: Iterable[int]) -> Iterator[int]:
        """Yield those of the rows that the standing rules let play, reading as few as it can."""
        for row in rows:
            if next(self.selector.candidates([row]), None):
                yield int(row)

    def size(self) -> int:
        """Return about how many recordings may play, from a draw that is the same each day."""
        drawn = self.rows[nearest(draws(self.index.ids[self.rows]).astype(np.float32), _JUDGED)]
        return len(self.rows) * len(list(self.allowed(drawn))) // max(len(drawn), 1)

    def afresh(self) -> "MixPool":
        """Return the pool with the tracks that were taken from it available again."""
        pool = copy(self)
        pool.selector = Selector(self.store, self.index, Filters())
        return pool


class MixCandidates(NamedTuple):
    """The rows that one mix draws on."""

    core: Rows
    reach: Rows
    """The core, and those further out that need a reason to be chosen."""

    length: int

    @classmethod
    def of(cls, pool: MixPool, members: Rows, centre: Floats) -> Self:
        """Choose among `members`: the rows that are nearer to this centre than to any other."""
        points, liked = pool.index.points, members[pool.liking[members] > 0]
        weights = pool.liking[liked]
        aim = centre + _PULL * (weights @ points[liked]) / (weights.sum() + _HALF_PULL_LIKING)
        ranked = members[np.argsort(-(points @ aim)[members], kind="stable")]
        # Only a third is due on any day, so a small cluster makes a short mix, not a stale one.
        nearest = np.fromiter(islice(pool.allowed(ranked), round(LENGTH / DUE)), np.intp)
        core, reach = (np.union1d(nearest, ranked[: int(s * len(ranked))]) for s in (_CORE, _REACH))
        return cls(core, reach, max(SHORTEST, round(DUE * len(nearest))))

    def liked(self, pool: MixPool) -> Rows:
        return self.reach[pool.liking[self.reach] > 0]

    def sample(self, pool: MixPool) -> list[Track]:
        """Return a fair draw of the core, and of the liked, that is much the same every day."""
        ids = pool.index.ids
        drawn = (rows[np.argsort(draws(ids[rows]))] for rows in (self.core, self.liked(pool)))
        return [c.track for rows in drawn for c in islice(pool.selector.candidates(rows), _SAMPLE)]


def tracks_of_cluster(
    pool: MixPool, candidates: MixCandidates, artists: Sequence[str], day: date
) -> list[Track]:
    """Return a day's mix. The `artists` of its name get a place if one of their tracks is due."""
    (core, reach, length), named = candidates, pool.store.artists
    # Liked tracks may come twice as often. Their share still leaves half of the mix new each day.
    liked = _queue(pool, candidates.liked(pool), day, 2 * DUE)
    chosen = _take(pool, liked, int(_LIKED_SHARE * length))
    unheard = _queue(pool, core[np.isnan(pool.last_played[core])], day, DUE)
    chosen += _take(pool, unheard, round(_UNHEARD_SHARE * length))
    for artist in artists[: length - len(chosen)]:
        own = np.intersect1d(reach, pool.index.rows(named.track_ids(named.keys(artist))))
        chosen += _take(pool, _queue(pool, own, day, DUE), 1)
    chosen += _take(pool, _queue(pool, core, day), length - len(chosen))
    return _flowing(pool, chosen)


def rediscovered(pool: MixPool, day: date) -> list[Track]:
    """Return liked tracks that have not played for long."""
    long_ago = (day - date(1970, 1, 1) - _LONG_UNPLAYED).total_seconds()
    rows = pool.rows[(pool.liking[pool.rows] > 0) & (pool.last_played[pool.rows] < long_ago)]
    return _flowing(pool, _take(pool, _queue(pool, rows, day), LENGTH))


def turns(track_ids: ArrayLike, day: date) -> NDArray[np.float64]:
    """Return where each track stands in the day's queue, from 0 to 1.

    Each goes round a circle with a stride of its own, of one to two thirds. So one that is due
    today is not due tomorrow, and tracks that meet today part again.
    """
    stride = DUE + (1 - 2 * DUE) * draws(track_ids, 1)
    return (draws(track_ids, 2) + day.toordinal() * stride) % 1


def draws(track_ids: ArrayLike, stream: int = 0) -> NDArray[np.float64]:
    """Return a fixed number from 0 to 1 for each track, by SplitMix64 (Steele et al. 2014)."""
    bits = (np.asarray(track_ids, np.uint64) * 3 + (stream + 1)) * 0x9E3779B97F4A7C15
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ bits >> shift) * factor
    return np.asarray((bits ^ bits >> 31) >> 11, np.float64) / 2**53


def _queue(pool: MixPool, rows: Rows, day: date, limit: float = 1) -> Rows:
    """Return the rows whose turn is below a limit. Of those that are due, the better liked lead."""
    turn, liking = turns(pool.index.ids[rows], day), pool.liking[rows]
    order = np.argsort(np.where(turn < DUE, turn * 4.0**-liking, 1 + turn), kind="stable")
    return rows[order[turn[order] < limit]]


def _take(pool: MixPool, queue: Rows, n: int) -> list[Track]:
    """Take `n` tracks from the front of a queue, or from a little further to keep artists apart."""
    selector, taken = pool.selector, list[Track]()
    rows = list(islice(pool.allowed(queue), n + n // 2))
    while len(taken) < n and (track := next(selector.choices(rows), None)):
        selector.note(track)
        taken.append(track)
    return taken


def _flowing(pool: MixPool, tracks: list[Track]) -> list[Track]:
    if not tracks:
        return tracks
    index, keys = pool.index, list(map(separation_keys, tracks))
    points = index.points[index.rows([track.id for track in tracks])]
    route = flow(index, points, keys, pool.selector.separation.gap)
    return in_order([tracks[place] for place in route])
