"""A station that has run out of new tracks that its listener likes returns to the liked ones."""

import time
from collections.abc import Iterator

from segue.radio.history import SessionHistory
from segue.selection.selector import Selector
from segue.track import Track

REST_SECONDS = 24 * 3600
"""A track may return at the next listen, or after so long if the listen goes on."""

_AFTER_SKIPS = 0, 2, 8, 14
"""How many old tracks follow so many new ones that were skipped in a row."""


def rested_before(began: float) -> float:
    return max(began, time.time() - REST_SECONDS)


def are_due(history: SessionHistory, supposing: tuple[Track, bool] | None) -> bool:
    """Whether so many new tracks have been skipped that the next would be too."""
    skipped, since = history.new_tracks_skipped()
    if supposing and history.is_new(supposing[0]):
        skipped, since = (0 if supposing[1] else skipped + 1), 0
    return since < _AFTER_SKIPS[min(skipped, len(_AFTER_SKIPS) - 1)]


def replays(selector: Selector, history: SessionHistory, began: float) -> Iterator[Track]:
    """Yield the liked tracks that may play, the longest rested first."""
    rested = history.rested(rested_before(began))
    # A copy may have played in its place since, or been skipped.
    others = {track.id for track in history.spent()} - {track.id for track in rested}
    out = set(selector.rows_with_copies(others).tolist())
    rows = (row for track in rested for row in selector.rows_with_copies([track.id]).tolist())
    return selector.choices(row for row in rows if row not in out)
