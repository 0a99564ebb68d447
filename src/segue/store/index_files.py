"""Index files: the points of all tracks under one fit, mapped into memory for queries.

A file is a header of eight 64-bit numbers, then the points, the track ids and the missing rows.
"""

import mmap
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.atomic import remove_abandoned, replacing

_HEADER_BYTES = 64


class IndexFile(NamedTuple):
    fit_token: int
    revision: int
    points: NDArray[np.float32]
    ids: NDArray[np.int64]
    missing: NDArray[np.int64]


def read_index_file(path: Path) -> IndexFile | None:
    """Return the index, or None if the file is absent or damaged."""
    try:
        with path.open("rb") as file:
            # Windows cannot replace a file while any process has it mapped.
            mappable = os.name == "posix"
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mappable else file.read()
        token, revision, rows, width, missing, checksum, *_ = np.frombuffer(data, "i8", 8).tolist()
        ids_offset = _HEADER_BYTES + 4 * rows * width
        index = IndexFile(
            token,
            revision,
            np.frombuffer(data, np.float32, rows * width, _HEADER_BYTES).reshape(rows, width),
            np.frombuffer(data, np.int64, rows, ids_offset).copy(),
            np.frombuffer(data, np.int64, missing, ids_offset + 8 * rows).copy(),
        )
    except (OSError, ValueError, OverflowError):
        return None
    return index if _checksum(index) == checksum else None


def write_index_file(path: Path, index: IndexFile) -> None:
    """Replace the file in one step, if it can be written: queries work without it."""
    header = [*index[:2], *index.points.shape, len(index.missing), _checksum(index), 0, 0]
    with suppress(OSError), replacing(path) as file:
        remove_abandoned(path.parent)
        for array in (np.array(header, np.int64), index.points, index.ids, index.missing):
            file.write(array.data)


def _checksum(index: IndexFile) -> int:
    """A plain sum finds zeroed or garbled stretches, and costs less than one query."""

    def total(array: NDArray[Any]) -> int:
        return int(array.view(np.uint32).sum(dtype=np.uint32))

    return total(index.points) + total(index.ids) + total(index.missing) + sum(index.points.shape)
