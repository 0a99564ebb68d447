"""Index files: the points of all tracks under one fit, mapped into memory for queries.

METHOD.index is nothing but points. METHOD.rows.index says how many of them count, and whose they
are: a header, the track ids and the missing rows. It is small, and is replaced in one step after
the points are written. So neither a reader nor a crash ever sees half of what is appended.
"""

import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.paths import remove_abandoned, replacing

Points = NDArray[np.float32]

BLOCK = 8192


class Origin(NamedTuple):
    """The state of the database that an index was made from."""

    fit_token: int
    revision: int
    last_description: int
    last_head: int


class IndexListing(NamedTuple):
    origin: Origin
    width: int
    checksum: int
    """Of the points."""

    ids: NDArray[np.int64]
    missing: NDArray[np.int64]


_HEADER = len(Origin._fields) + 3


class IndexFiles:
    """One method's two files. Anyone may read them. Hold the library's "index" lock to write."""

    def __init__(self, folder: Path, method: str) -> None:
        self._points, self._rows = folder / f"{method}.index", folder / f"{method}.rows.index"

    def listing(self) -> IndexListing | None:
        """Read the listing, or return None if the file is absent or damaged."""
        with suppress(OSError, ValueError):
            numbers = np.frombuffer(self._rows.read_bytes(), np.int64)
            *origin, width, checksum, rows = numbers[:_HEADER].tolist()
            if rows > 0 and numbers[-1] == checksum_of(numbers[:-1]):
                ids, missing = np.split(numbers[_HEADER:-1], [rows])
                return IndexListing(Origin(*origin), width, checksum, ids, missing)
        return None

    def points(self, listing: IndexListing, *, sparing: bool = False) -> Points | None:
        """Map the points, or return None if their file is absent, damaged or not the listing's.

        They are all read, to check them. If `sparing`, that leaves none in this process's memory.
        """
        with suppress(OSError, ValueError), self._points.open("rb") as file:
            # Windows cannot replace a file while any process has it mapped.
            mappable = os.name == "posix"
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if mappable else file.read()
            points = np.frombuffer(data, np.float32, len(listing.ids) * listing.width)
            points = points.reshape(-1, listing.width)
            parts = (block for _, block in blocks(points)) if sparing else [points]
            if sum(map(checksum_of, parts)) % 2**32 == listing.checksum:
                return points
        return None

    def replace(self, listing: IndexListing, points: Points) -> None:
        remove_abandoned(self._points.parent)
        with replacing(self._points) as file:
            file.write(points.data)
        self._list(listing)

    def append(self, listing: IndexListing, points: Points) -> None:
        """Write the last points of a listing. Whatever a crash left in their place is lost."""
        with self._points.open("r+b") as file:
            file.seek((len(listing.ids) - len(points)) * listing.width * points.itemsize)
            file.write(points.tobytes())
        self._list(listing)

    def _list(self, listing: IndexListing) -> None:
        header = [*listing.origin, listing.width, listing.checksum, len(listing.ids)]
        numbers = np.concatenate([header, listing.ids, listing.missing, [0]], dtype=np.int64)
        numbers[-1] = checksum_of(numbers)
        with replacing(self._rows) as file:
            file.write(numbers.data)


def blocks(points: Points) -> Iterator[tuple[int, Points]]:
    """Yield some rows at a time, with where they start. Mapped ones are let go of after use."""
    source: object = points
    while isinstance(source, np.ndarray | memoryview):
        source = source.base if isinstance(source, np.ndarray) else source.obj
    for start in range(0, len(points), BLOCK):
        yield start, points[start : start + BLOCK]
        if isinstance(source, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            source.madvise(mmap.MADV_DONTNEED)


def checksum_of(array: NDArray[Any], before: int = 0) -> int:
    """Add up an array's words. That finds damage, costs less than a query, and can be resumed."""
    return (before + int(array.view(np.uint32).sum(dtype=np.uint32))) % 2**32
