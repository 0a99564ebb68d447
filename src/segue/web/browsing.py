"""Tracks a page at a time, at a cost that does not grow with the library."""

import random

from segue.store import Store
from segue.track import Track


def page(store: Store, text: str, offset: int, limit: int) -> list[Track]:
    """Return the tracks that have words beginning with those of `text`, or with none, all."""
    if text.strip():
        return store.tracks.search(
            text, ("name", "album", "file"), prefixes=True, limit=limit, offset=offset
        )
    sql = "SELECT id FROM tracks WHERE NOT missing ORDER BY id LIMIT ? OFFSET ?"
    return store.tracks.by_ids(row[0] for row in store.database.rows(sql, [limit, offset]))


def by_chance(store: Store, n: int) -> list[Track]:
    """Return up to `n` tracks that may be played, drawn at random."""
    last = store.database.value("SELECT max(id) FROM tracks") or 0
    # Ids have gaps where tracks were forgotten, so each draw takes the next one that is there.
    sql = "SELECT id FROM tracks WHERE id > ? AND NOT missing AND id NOT IN never LIMIT 1"
    starts = random.sample(range(last), min(last, 2 * n))
    drawn = dict.fromkeys(filter(None, (store.database.value(sql, [start]) for start in starts)))
    return store.tracks.by_ids(list(drawn)[:n])
