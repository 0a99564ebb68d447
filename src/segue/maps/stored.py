"""The map as a file in the library's folder. It can always be drawn again."""

import json
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.atomic import replacing
from segue.maps.colouring import Colouring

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


def write_map(folder: Path, drawn: Map) -> None:
    arrays: dict[str, Any] = drawn._asdict()
    colourings = arrays.pop("colourings").items()
    arrays |= {name: colouring.codes for name, colouring in colourings}
    arrays["legends"] = json.dumps({name: colouring.legend for name, colouring in colourings})
    with replacing(folder / FILE_NAME) as file:
        np.savez(file, **arrays)
