"""A map of the collection, on which each track lies near those that it sounds like."""

import numpy as np

from segue.collection.index.cache import IndexCache
from segue.maps.colouring import colourings
from segue.maps.layout import lay_out, place
from segue.maps.stored import Map, read_map, write_map


def update_map(indexes: IndexCache, *, afresh: bool = False) -> Map:
    """Bring the stored map up to date, placing new tracks without moving the rest.

    All is laid out `afresh` too when new tracks outnumber the old, or to replace a map that
    was drawn in the middle of a scan.
    """
    store = indexes.store
    scanning = store.scan_lock.is_held()
    index, old = indexes.get(), None if afresh else read_map(store.folder)
    known = np.isin(index.ids, old.ids if old else [])
    if (
        old
        and known.any()
        and len(index) <= 2 * old.laid_out
        and (scanning or not old.provisional or len(index) == old.laid_out)
    ):
        positions = np.empty((len(index), 2), np.float32)
        positions[known] = old.positions[np.searchsorted(old.ids, index.ids[known])]
        positions[~known] = place(index.points[~known], index.points[known], positions[known])
        laid_out, provisional = old.laid_out, old.provisional and scanning
    else:
        positions, laid_out, provisional = lay_out(index.points), len(index), scanning
    present = np.ones(len(index), bool)
    present[index.missing] = False
    colours = colourings(store, index.ids.tolist())
    drawn = Map(index.ids, positions, present, colours, laid_out, provisional)
    write_map(store.folder, drawn)
    return drawn
