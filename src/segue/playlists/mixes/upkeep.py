"""Keeping the stored kinds of music in step with the library."""

import json
from contextlib import suppress

from segue.errors import LibraryError
from segue.playlists.mixes.kinds import Kinds, find_kinds, more_kinds
from segue.playlists.mixes.stock import Stock

_GROWTH = 0.1
"""The kinds are found again once what may play has grown or shrunk by this share."""


def current_kinds(stock: Stock, n: int) -> Kinds:
    """Return the first `n`. To ask once for more changes none of those that were there."""
    store, kinds, size = stock.store, _surviving(stock), stock.size()
    then = json.loads(store.settings.get("mixes found in") or "{}")
    is_whole = kinds and len(kinds) == then["kinds"]
    if not is_whole or abs(size - then["tracks"]) > _GROWTH * then["tracks"]:
        beyond = {number: kinds.pop(number) for number in list(kinds) if number > n}
        kinds = find_kinds(stock, n, kinds) | beyond
        _store(stock, kinds, tracks=size, asked=n)
    elif n > then["asked"]:
        kinds = more_kinds(stock, n, kinds)
        _store(stock, kinds, tracks=then["tracks"], asked=n)
    return dict(sorted(kinds.items())[:n])


def _surviving(stock: Stock) -> Kinds:
    """Return the stored kinds of which most seeds may still play, with those seeds."""
    store, index, kinds = stock.store, stock.index, {}
    for number, ids in store.mixes.seeds().items():
        rows = index.rows([track.id for track in store.tracks.best_copies(ids)])
        if 2 * len(left := list(stock.allowed(rows))) > len(ids):
            kinds[number] = index.ids[left].tolist()
    return kinds


def _store(stock: Stock, kinds: Kinds, **facts: int) -> None:
    with suppress(LibraryError), stock.store.transaction():  # A read-only library still answers.
        stock.store.mixes.set_seeds(kinds)
        stock.store.settings.set("mixes found in", json.dumps(facts | {"kinds": len(kinds)}))
