"""Banning recordings from every radio and playlist."""

from collections.abc import Iterable

from segue.collection.index.cache import IndexCache
from segue.collection.recordings.copies import confirm, ensure_clustered
from segue.errors import SeedError
from segue.selection.seeds import resolve
from segue.track import Seed, Track


def set_banned(indexes: IndexCache, seeds: Iterable[Seed], banned: bool) -> list[Track]:
    """Ban or allow the recordings that seeds name, and return the best copy of each."""
    ensure_clustered(indexes)
    store, track_ids = indexes.store, []
    for seed in seeds:
        if not (ids := resolve(store, seed, guess_albums=False).ids):
            name = seed.path if isinstance(seed, Track) else seed
            raise SeedError(f"{name} is not in the library.")
        track_ids += ids
    confirm(store, track_ids)
    with store.transaction():
        for track_id in track_ids if banned else store.recordings.with_copies(track_ids):
            store.plays.set_banned(track_id, banned)
    return store.tracks.best_copies(track_ids)
