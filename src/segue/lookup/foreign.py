"""The one matcher from a path that is not this machine's to a file of the library.

Playlists from other computers, MPD and people all name a file by a path that only ends like ours.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from segue.names import is_numbering
from segue.store import Store
from segue.text import words

Ending = tuple[str, ...]
"""The last parts of a path, from the name backward."""


class PathMatch(NamedTuple):
    paths: Sequence[Path] = ()
    """The files that end most like the foreign path. With more than one, it is ambiguous."""

    whole: bool = False
    """Whether they end in all of it."""


class PathMatcher:
    """Use one for a whole list: it reads the files of each name once, however many share it.

    Case and the kind of slash never count. In a path that a person has `typed`, neither do accents
    and punctuation. In a program's they do, or "C#.flac" would be taken for "C.flac".
    """

    def __init__(self, store: Store, *, typed: bool = False, missing: bool = False) -> None:
        self._store, self._typed, self._missing = store, typed, missing
        self._files: dict[Ending, list[Path]] = defaultdict(list)
        self._names: set[str] = set()

    def match(self, foreign: str) -> PathMatch:
        """Find a path's files. Part of a path is enough only if it says more than "CD1/01.flac"."""
        if not (wanted := self._ending(foreign)):
            return PathMatch()
        self._read(wanted[0])
        parts = 0
        while parts < len(wanted) and wanted[: parts + 1] in self._files:
            parts += 1
        if parts < len(wanted) and not _is_telling(wanted[:parts]):
            return PathMatch()
        return PathMatch(self._files[wanted[:parts]], whole=parts == len(wanted))

    def _read(self, name: str) -> None:
        if name in self._names:
            return
        self._names.add(name)
        for file in self._store.search.files(name, missing=self._missing):
            if (ending := self._ending(file))[0] == name:
                path = Path(file)
                for parts in range(1, len(ending) + 1):
                    self._files[ending[:parts]].append(path)

    def _ending(self, path: str) -> Ending:
        parts = re.split(r"[\\/]", unicodedata.normalize("NFC", path).casefold())
        return tuple(
            (self._typed and " ".join(words(part))) or part
            for part in reversed(parts)
            if part not in ("", ".", "..")
        )


def _is_telling(shared: Ending) -> bool:
    if len(shared) < 2:
        return False
    name, *folders = (words(part) for part in shared)
    return not all(is_numbering(" ".join(part)) for part in [name[:-1], *folders])
