"""A day's mixes. They are stored once made, so that listening does not change them that day."""

from contextlib import suppress
from datetime import date

import numpy as np

from segue.collection.index.cache import IndexCache
from segue.errors import InputError, LibraryError
from segue.playlists.mixes import MOST_MIXES, REDISCOVERY, Mix
from segue.playlists.mixes.choosing import Candidates, rediscovered, tracks_of_kind
from segue.playlists.mixes.kinds import centres, usual_number
from segue.playlists.mixes.naming import distinct, name_of
from segue.playlists.mixes.stock import Stock
from segue.playlists.mixes.upkeep import current_kinds
from segue.store.mixes import StoredMix


def mixes_of(indexes: IndexCache, n: int | None, day: date) -> list[Mix]:
    if n is not None and not 1 <= n <= MOST_MIXES:
        raise InputError(f"The number of mixes must be from 1 to {MOST_MIXES}.")
    store, stock = indexes.store, Stock(indexes.store, indexes.get())
    n = n or usual_number(store.tracks.count())
    stored = (_playable(stock, number, mix) for number, mix in store.mixes.of_day(day).items())
    mixes = {mix.number: mix for mix in stored if mix}
    new = [] if mixes.keys() >= {*range(1, n + 1)} else _made(stock, n, day, mixes)
    if REDISCOVERY not in mixes and (tracks := rediscovered(stock.afresh(), day)):
        new.append(Mix(tracks, REDISCOVERY, "Rediscovery"))
    if new:
        with suppress(LibraryError):  # A library that cannot be written still answers.
            store.mixes.save(day, {m.number: StoredMix(m.name, [t.id for t in m]) for m in new})
            saved = store.mixes.of_day(day)
            for mix in new:
                mix.id = saved[mix.number].id
    mixes |= {mix.number: mix for mix in new}
    kinds = sorted(mixes.keys() - {REDISCOVERY})[:n]
    return [mixes[number] for number in [*kinds, REDISCOVERY] if number in mixes]


def _playable(stock: Stock, number: int, mix: StoredMix) -> Mix:
    tracks = map(stock.selector.best_copy, stock.store.tracks.best_copies(mix.track_ids))
    return Mix(filter(None, tracks), number, mix.name, mix.id)


def _made(stock: Stock, n: int, day: date, made: dict[int, Mix]) -> list[Mix]:
    """Return those of the first `n` mixes that the day still lacks."""
    store, index = stock.store, stock.index
    if not (kinds := current_kinds(stock, max(n, usual_number(store.tracks.count())))):
        return []
    found, earlier, roots = centres(index, kinds), store.mixes.names(), store.files.roots()
    nearest = np.argmax(index.points @ found.T, axis=1)[stock.rows]
    for track in (track for number in made.keys() - {REDISCOVERY} for track in made[number]):
        stock.selector.exclude(track)
    mixes: list[Mix] = []
    for label, number in enumerate(list(kinds)[:n]):
        if number in made:
            continue
        candidates = Candidates.of(stock, stock.rows[nearest == label], found[label])
        seeds = store.tracks.best_copies(kinds[number])
        name = name_of(seeds, candidates.sample(stock), earlier.get(number, ""), roots)
        if tracks := tracks_of_kind(stock, candidates, name.artists, day):
            taken = [mix.name for mix in (*made.values(), *mixes)]
            mixes.append(Mix(tracks, number, distinct(name.text, number, taken)))
    return mixes
