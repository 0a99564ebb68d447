"""Paths as people type them, writing a file whole, and names that FAT, exFAT and NTFS take."""

import os
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]

# Beyond 16 bits, and in surrogates, older drivers of FAT cannot spell a character.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f"*/:<>?\\|\ud800-\udfff\U00010000-\U0010ffff]')
_MOST_BYTES = 120
"""Well under a name's limit, since Windows and many players also limit a whole path to 260."""


def absolute(typed: PathLike) -> Path:
    """Return a path as the library spells it: in full, with "~" expanded and links unresolved."""
    return Path(os.path.abspath(os.path.expanduser(typed)))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` if the block ends without an error.

    So no reader, and no crash, ever sees half of it.
    """
    partial = path.with_name(f".segue-{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_abandoned(folder: Path) -> None:
    """Remove the half-written files that killed processes have left in a folder."""
    for partial in folder.glob(".segue-*.partial"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > 3600:
                partial.unlink()


def numbered(number: int, total: int, title: str) -> str:
    """Return a safe file name, less its extension. The number keeps it from being CON or NUL."""
    title = _UNSAFE.sub("_", unicodedata.normalize("NFC", " ".join(title.split())))
    name = f"{number:0{max(2, len(str(total)))}} {title}"
    return name.encode()[:_MOST_BYTES].decode(errors="ignore").rstrip(". ")


def spelled_for(folder: Path, name: str) -> str:
    """Return the name, or its nearest in ASCII if the folder's driver cannot spell it."""
    try:
        if not name.isascii():
            (folder / name).touch(exist_ok=False)
            (folder / name).unlink()
    except (OSError, UnicodeError):
        letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        return re.sub(r"[^ -~]", "_", _UNSAFE.sub("_", "".join(letters)))[:_MOST_BYTES]
    return name


class FreeNames:
    """Names that differ from those taken by more than case or the spelling of an accent."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(_folded, taken))

    def take(self, stem: str, suffix: str) -> str:
        names = (f"{stem} ({n}){suffix}" if n > 1 else stem + suffix for n in count(1))
        name = next(name for name in names if _folded(name) not in self._taken)
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).upper().casefold()
