"""Where a playlist comes from: a file, a pipe or standard input."""

import codecs
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from segue.analysis.audio.extensions import AUDIO, SHEET, extension
from segue.errors import InputError
from segue.paths import absolute
from segue.store import Store

LARGEST_MEGABYTES = 20

PathLike = str | os.PathLike[str]

_EXTENSIONS = {b"m3u", b"m3u8", b"pls", b"xspf"}
_STANDARD_INPUT = {"-", "/dev/stdin", "/dev/fd/0"}

# A pipe can be read only once, and a radio asks for its seeds twice.
_piped: WeakKeyDictionary[Store, dict[str, bytes]] = WeakKeyDictionary()


class Source(NamedTuple):
    data: bytes
    folder: Path
    """Where relative entries lead from. For a pipe, that is the working folder."""

    file: Path | None = None


def is_list(name: PathLike) -> bool:
    """Whether it is named like a playlist, or is "-", a pipe or a file of text."""
    kind = extension(os.fsencode(path := absolute(name)))
    if kind in {*AUDIO, SHEET} or os.path.isdir(path):
        return False
    return kind in _EXTENSIONS or is_pipe(name) or (os.path.isfile(path) and not is_binary(path))


def is_binary(file: Path) -> bool:
    """A file that cannot be read may be."""
    with suppress(OSError), file.open("rb") as opened:
        head = opened.read(65536)
        return b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return True


def read_source(store: Store, name: PathLike) -> Source:
    if not is_pipe(name):
        file = absolute(name)
        if os.path.exists(file) and not os.path.isfile(file):
            raise InputError("it is neither a file nor a pipe")
        return Source(_read(file), file.parent, file)
    read = _piped.setdefault(store, {})
    if (key := os.fspath(name)) not in read:
        read[key] = _read(None if key in _STANDARD_INPUT else absolute(name))
    return Source(read[key], Path.cwd())


def is_pipe(name: PathLike) -> bool:
    with suppress(OSError, ValueError):
        return os.fspath(name) in _STANDARD_INPUT or stat.S_ISFIFO(absolute(name).stat().st_mode)
    return False


def _read(file: Path | None) -> bytes:
    most = LARGEST_MEGABYTES * 1_000_000
    if file:
        with file.open("rb") as opened:
            data = opened.read(most + 1)
    else:
        data = sys.stdin.buffer.read(most + 1) if sys.stdin else b""
    if len(data) > most:
        raise InputError(f"it is larger than the limit of {LARGEST_MEGABYTES} MB")
    return data
