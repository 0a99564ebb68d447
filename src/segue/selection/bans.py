"""Banning recordings from every radio and playlist."""

from collections.abc import Iterable

from segue.collection.index.cache import IndexCache
from segue.collection.recordings.copies import confirm, ensure_clustered
from segue.selection.seeds import ids_in_library
from segue.track import Seed, Track


def set_banned(indexes: IndexCache, seeds: Iterable[Seed], banned: bool) -> list[Track]:
    """Ban or allow the recordings that seeds name, and return the best copy of each."""
    ensure_clustered(indexes)
    store, track_ids = indexes.store, []
    for seed in seeds:
        track_ids += ids_in_library(store, seed)
    confirm(store, track_ids)
    with store.transaction():
        for track_id in track_ids if banned else store.recordings.with_copies(track_ids):
            store.plays.set_banned(track_id, banned)
    return store.tracks.best_copies(track_ids)
