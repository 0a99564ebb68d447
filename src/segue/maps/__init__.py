"""A map of the collection, on which each track lies near those that it sounds like.

It is kept as a file in the library's folder, and can always be drawn again.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.cache import IndexCache
from segue.maps.colours import Colouring, colourings
from segue.maps.layout import lay_out, place
from segue.paths import replacing

FILE_NAME = "map.npz"


class Map(NamedTuple):
    ids: NDArray[np.int64]
    positions: Floats
    present: NDArray[np.bool_]
    """Missing tracks keep their places, for when they come back."""

    colourings: dict[str, Colouring]
    """By "genre", "energy" and "tempo"."""

    laid_out: int
    """How many tracks there were when all of them were last laid out."""

    provisional: bool
    """Whether that was in the middle of a scan."""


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
    _write_map(store.folder, drawn)
    return drawn


def read_map(folder: Path) -> Map | None:
    """Return the map, or None if the file is absent or damaged."""
    try:
        with (folder / FILE_NAME).open("rb") as file, np.load(file) as arrays:
            legends = json.loads(arrays["legends"].item())
            return Map(
                arrays["ids"],
                arrays["positions"],
                arrays["present"],
                {name: Colouring(arrays[name], legend) for name, legend in legends.items()},
                arrays["laid_out"].item(),
                arrays["provisional"].item(),
            )
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def _write_map(folder: Path, drawn: Map) -> None:
    arrays: dict[str, Any] = drawn._asdict()
    colours = arrays.pop("colourings").items()
    arrays |= {name: colouring.codes for name, colouring in colours}
    arrays["legends"] = json.dumps({name: colouring.legend for name, colouring in colours})
    with replacing(folder / FILE_NAME) as file:
        np.savez(file, **arrays)
