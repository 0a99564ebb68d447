"""The map as a file in the library's folder. It can always be drawn again."""

from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from segue.atomic import replacing
from segue.methods.contract import Floats

FILE_NAME = "map.npz"


class Map(NamedTuple):
    ids: NDArray[np.int64]
    positions: Floats
    present: NDArray[np.bool_]
    """Missing tracks keep their places, for when they come back."""

    genres: NDArray[np.uint8]
    """For each track an index into `genre_names`, or its length for any other genre or none."""

    genre_names: list[str]
    laid_out: int
    """How many tracks there were when all of them were last laid out."""

    provisional: bool
    """Whether that was in the middle of a scan."""


def read_map(folder: Path) -> Map | None:
    """Return the map, or None if the file is absent or damaged."""
    try:
        with (folder / FILE_NAME).open("rb") as file, np.load(file) as arrays:
            values = [arrays[name] for name in Map._fields]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None
    return Map._make([*values[:4], *(value.tolist() for value in values[4:])])


def write_map(folder: Path, drawn: Map) -> None:
    arrays: dict[str, Any] = drawn._asdict()
    with replacing(folder / FILE_NAME) as file:
        np.savez(file, **arrays)
