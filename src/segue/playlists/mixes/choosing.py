"""One day's tracks for a mix: some that are liked, some never heard, and others of the kind."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import Rows
from segue.playlists.flow import flow
from segue.playlists.mixes.rotation import DUE, draws, turns
from segue.playlists.mixes.stock import Stock
from segue.selection.selector import separation_keys
from segue.selection.works import in_order
from segue.track import Track

LENGTH, SHORTEST = 20, 8
LIKED_SHARE, UNHEARD_SHARE = 0.5, 0.25
LONG_UNPLAYED = timedelta(days=60)

_CORE, _REACH = 0.4, 0.8
"""The shares of a cluster, from its centre, that tracks come from, and that liked ones do."""

_PULL = 0.5
"""How far liked tracks draw a mix toward them, where its own centre counts 1."""

_DOUBT = 3
"""With so much liking in all, they have half of that pull."""

_SAMPLE = 200


class Candidates(NamedTuple):
    """The rows that one mix draws on."""

    core: Rows
    reach: Rows
    """The core, and those further out that need a reason to be chosen."""

    length: int

    @classmethod
    def of(cls, stock: Stock, members: Rows, centre: Floats) -> Self:
        """`members` are the rows that are nearer to this centre than to any other."""
        points, liked = stock.index.points, members[stock.liking[members] > 0]
        weights = stock.liking[liked]
        aim = centre + _PULL * (weights @ points[liked]) / (weights.sum() + _DOUBT)
        ranked = members[np.argsort(-(points @ aim)[members], kind="stable")]
        # Only a third is due on any day, so a small kind makes a shorter mix and not a stale one.
        nearest = np.fromiter(islice(stock.allowed(ranked), round(LENGTH / DUE)), np.intp)
        core, reach = (np.union1d(nearest, ranked[: int(s * len(ranked))]) for s in (_CORE, _REACH))
        return cls(core, reach, max(SHORTEST, round(DUE * len(nearest))))

    def liked(self, stock: Stock) -> Rows:
        return self.reach[stock.liking[self.reach] > 0]

    def sample(self, stock: Stock) -> list[Track]:
        """Return a fair draw of the core, and of the liked, that is much the same every day."""
        ids = stock.index.ids
        drawn = (rows[np.argsort(draws(ids[rows]))] for rows in (self.core, self.liked(stock)))
        return [c.track for rows in drawn for c in islice(stock.selector.candidates(rows), _SAMPLE)]


def tracks_of_kind(
    stock: Stock, candidates: Candidates, artists: Sequence[str], day: date
) -> list[Track]:
    """The `artists` are those in its name, who get a place if they have a track that is due."""
    (core, reach, length), named = candidates, stock.store.artists
    # Liked tracks may come twice as often. Their share still leaves half of the mix new each day.
    liked = _queue(stock, candidates.liked(stock), day, 2 * DUE)
    chosen = _take(stock, liked, int(LIKED_SHARE * length))
    unheard = _queue(stock, core[np.isnan(stock.last_played[core])], day, DUE)
    chosen += _take(stock, unheard, round(UNHEARD_SHARE * length))
    for artist in artists[: length - len(chosen)]:
        own = np.intersect1d(reach, stock.index.rows(named.track_ids(named.keys(artist))))
        chosen += _take(stock, _queue(stock, own, day, DUE), 1)
    chosen += _take(stock, _queue(stock, core, day), length - len(chosen))
    return _flowing(stock, chosen)


def rediscovered(stock: Stock, day: date) -> list[Track]:
    """Return liked tracks that have not played for long."""
    long_ago = (day - date(1970, 1, 1) - LONG_UNPLAYED).total_seconds()
    rows = stock.rows[(stock.liking[stock.rows] > 0) & (stock.last_played[stock.rows] < long_ago)]
    return _flowing(stock, _take(stock, _queue(stock, rows, day), LENGTH))


def _queue(stock: Stock, rows: Rows, day: date, limit: float = 1) -> Rows:
    """Return the rows whose turn is below a limit. Of those that are due, the better liked lead."""
    turn, liking = turns(stock.index.ids[rows], day), stock.liking[rows]
    order = np.argsort(np.where(turn < DUE, turn * 4.0**-liking, 1 + turn), kind="stable")
    return rows[order[turn[order] < limit]]


def _take(stock: Stock, queue: Rows, n: int) -> list[Track]:
    """Keeping artists apart may reach a little further down the queue."""
    selector, taken = stock.selector, list[Track]()
    rows = list(islice(stock.allowed(queue), n + n // 2))
    while len(taken) < n and (track := next(selector.choices(rows), None)):
        selector.note(track)
        taken.append(track)
    return taken


def _flowing(stock: Stock, tracks: list[Track]) -> list[Track]:
    if not tracks:
        return tracks
    index, keys = stock.index, list(map(separation_keys, tracks))
    points = index.points[index.rows([track.id for track in tracks])]
    route = flow(index, points, keys, stock.selector.separation.gap)
    return in_order([tracks[place] for place in route])
