"""A map of the collection, on which each track lies near those that it sounds like."""

import numpy as np

from segue.catalog import Catalog
from segue.maps.genres import colour_by_genre
from segue.maps.layout import lay_out, place
from segue.maps.stored import Map, read_map, write_map
from segue.methods import DEFAULT


def update_map(catalog: Catalog, *, afresh: bool = False) -> Map:
    """Bring the stored map up to date, placing new tracks without moving the rest.

    All is laid out `afresh` too when new tracks outnumber the old, or to replace a map that
    was drawn in the middle of a scan.
    """
    store = catalog.store
    scanning = store.scan_lock.is_held()
    space, old = catalog.space(DEFAULT), None if afresh else read_map(store.folder)
    known = np.isin(space.ids, old.ids if old else [])
    if (
        old
        and known.any()
        and len(space) <= 2 * old.laid_out
        and (scanning or not old.provisional or len(space) == old.laid_out)
    ):
        positions = np.empty((len(space), 2), np.float32)
        positions[known] = old.positions[np.searchsorted(old.ids, space.ids[known])]
        positions[~known] = place(space.points[~known], space.points[known], positions[known])
        laid_out, provisional = old.laid_out, old.provisional and scanning
    else:
        positions, laid_out, provisional = lay_out(space.points), len(space), scanning
    present = np.ones(len(space), bool)
    present[space.missing] = False
    genres, names = colour_by_genre(store, space.ids.tolist())
    drawn = Map(space.ids, positions, present, genres, names, laid_out, provisional)
    write_map(store.folder, drawn)
    return drawn
