"""A paged file as mutagen expects one."""

import errno
import os

from segue.analysis.audio.framing import LARGEST_ID3_MEGABYTES
from segue.analysis.audio.paged import PagedFile


class Stream:
    """Reads are never short, and bad seeks raise: FFmpeg wants the opposite of both."""

    def __init__(self, file: PagedFile) -> None:
        self._file = file.part()
        self.tell = self._file.tell

    def read(self, size: int = -1) -> bytes:
        left = max(0, self._file.size - self.tell())
        size = left if size < 0 else min(size, left)
        if size > LARGEST_ID3_MEGABYTES * 1e6:
            raise OSError(errno.EFBIG, "the tag is too large")
        data = self._file.at(self.tell(), size)
        self.seek(len(data), os.SEEK_CUR)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if self._file.seek(offset, whence) < 0:
            raise OSError(errno.EINVAL, "a seek before the start")
        return self.tell()
