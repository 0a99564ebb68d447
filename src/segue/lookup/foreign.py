"""The one matcher from a path that is not this machine's to a file of the library.

Playlists from other computers, MPD and people all name a file by a path that only ends like ours.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from segue.store import Store
from segue.text import words

Ending = tuple[str, ...]
"""The last parts of a path, from the name backward."""

_GENERIC = re.compile(r"(?:cd|dis[ck]|disque|track|audio|title|side|vol|\d| )*")


class PathMatch(NamedTuple):
    paths: Sequence[Path] = ()
    """The files that end most like the foreign path. With more than one, it is ambiguous."""

    whole: bool = False
    """Whether they end in all of it."""


class PathMatcher:
    """Use one for a whole list: it reads the files of each name once, however many share it.

    Case and the kind of slash never count. Accents and punctuation only settle a tie.
    """

    def __init__(self, store: Store, *, missing: bool = False) -> None:
        self._store, self._missing = store, missing
        self._loosely: dict[Ending, list[Path]] = defaultdict(list)
        self._strictly: dict[Ending, list[Path]] = defaultdict(list)
        self._names: set[str] = set()

    def match(self, foreign: str) -> PathMatch:
        """Find a path's files. Part of a path is enough only if it says more than "CD1/01.flac"."""
        if not (wanted := _ending(foreign, _loose)):
            return PathMatch()
        self._read(wanted[0])
        parts = 0
        while parts < len(wanted) and wanted[: parts + 1] in self._loosely:
            parts += 1
        if parts < len(wanted) and not _is_telling(wanted[:parts]):
            return PathMatch()
        paths = (
            self._strictly.get(_ending(foreign, _strict)[:parts]) or self._loosely[wanted[:parts]]
        )
        return PathMatch(paths, whole=parts == len(wanted))

    def _read(self, name: str) -> None:
        if name in self._names:
            return
        self._names.add(name)
        for file in self._store.search.files(name, missing=self._missing):
            if _loose(os.path.basename(file).rpartition("\\")[2]) == name:
                path = Path(file)
                for files, fold in [(self._loosely, _loose), (self._strictly, _strict)]:
                    ending = _ending(file, fold)
                    for parts in range(1, len(ending) + 1):
                        files[ending[:parts]].append(path)


def _ending(path: str, fold: Callable[[str], str]) -> Ending:
    return tuple(fold(p) for p in reversed(re.split(r"[\\/]", path)) if p not in ("", ".", ".."))


def _strict(part: str) -> str:
    return unicodedata.normalize("NFC", part).casefold()


def _loose(part: str) -> str:
    return " ".join(words(part)) or _strict(part)


def _is_telling(shared: Ending) -> bool:
    if len(shared) < 2:
        return False
    stem = shared[0].rpartition(" ")[0]
    return not all(map(_GENERIC.fullmatch, [stem, *shared[1:]]))
