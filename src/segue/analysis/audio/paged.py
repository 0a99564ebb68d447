"""The bytes of a file, read in small pages that are kept.

Seeking goes over the same places again and again, which is slow on a network drive.
"""

import errno
import os
from copy import copy
from functools import lru_cache
from typing import BinaryIO, Self

LARGEST_TAG_MEGABYTES = 64
"""A larger tag is not worth holding in memory."""

PAGE = 1 << 14
_PAGES_KEPT = 1024


class PagedFile:
    """A file or a stretch of one, with the methods of a binary file that PyAV needs."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        def read_page(number: int) -> bytes:
            file.seek(number * PAGE)
            return file.read(PAGE)

        self.name = name
        """FFmpeg takes its extension as a hint."""

        self.size = file.seek(0, os.SEEK_END)
        self._page = lru_cache(_PAGES_KEPT)(read_page)
        self._offset = self._position = 0

    def part(self, start: int = 0, end: int | None = None) -> Self:
        """Return a stretch, positioned at its start. It shares the pages."""
        part = copy(self)
        part.size = (self.size if end is None else end) - start
        part._offset, part._position = self._offset + start, 0
        return part

    def at(self, start: int, size: int) -> bytes:
        """Return those of the bytes asked for that exist."""
        first, end = self._offset + max(0, start), self._offset + min(start + size, self.size)
        pages = b"".join(map(self._page, range(first // PAGE, (end - 1) // PAGE + 1)))
        return pages[first % PAGE : first % PAGE + max(0, end - first)]

    def read(self, size: int) -> bytes:
        # A short read is allowed, and one that ends with its page costs no copy the next time.
        data = self.at(self._position, min(size, PAGE - (self._offset + self._position) % PAGE))
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:
            return -1
        self._position = position
        return position

    def tell(self) -> int:
        return self._position


class StrictFile:
    """A paged file as mutagen expects one.

    Reads are never short, and bad seeks raise: FFmpeg wants the opposite of both.
    """

    def __init__(self, file: PagedFile) -> None:
        self._file = file.part()
        self.tell = self._file.tell

    def read(self, size: int = -1) -> bytes:
        left = max(0, self._file.size - self.tell())
        size = left if size < 0 else min(size, left)
        if size > LARGEST_TAG_MEGABYTES * 1e6:
            raise OSError(errno.EFBIG, "the tag is too large")
        data = self._file.at(self.tell(), size)
        self.seek(len(data), os.SEEK_CUR)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if self._file.seek(offset, whence) < 0:
            raise OSError(errno.EINVAL, "a seek before the start")
        return self.tell()
