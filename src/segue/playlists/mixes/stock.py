"""What mixes are made from: the recordings that may play, and what the owner thinks of them."""

from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np

from segue.collection.index.embedding import EmbeddingIndex, Rows, nearest
from segue.playlists.mixes.rotation import draws
from segue.selection.filters import Filters
from segue.selection.selector import Selector
from segue.store import Store

_JUDGED = 200

DISLIKED = -0.5
"""Two stars, or two skips and no listen."""


class Stock:
    """Its arrays have a value for each row of the index."""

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
        out = self.selector.excluded | (self.liking <= DISLIKED)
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

    def afresh(self) -> "Stock":
        """Return it with the tracks that were taken from it available again."""
        stock = copy(self)
        stock.selector = Selector(self.store, self.index, Filters())
        return stock
