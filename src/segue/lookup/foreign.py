"""The one matcher from a path that is not this machine's to a file of the library.

Playlists from other computers, MPD and people all name a file by a path that only ends like ours.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from segue.lookup.generic import holds_music, is_disc, is_generic
from segue.names import artists, plain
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
        self._knows_all = False

    def learn(self, files: Iterable[str]) -> None:
        """Match against just these. For a whole collection, that is quicker than name by name."""
        self._knows_all = True
        for file in files:
            self._add(file, self._ending(file))

    def match(self, foreign: str) -> PathMatch:
        """Find the files that end in all of a path, or else in enough of it."""
        shared, rest = self._split(foreign)
        if not shared:
            return PathMatch()
        paths = self._files[shared]
        if rest and not self._is_enough(shared, rest, paths[0]):
            return PathMatch()
        return PathMatch(paths, whole=not rest)

    def file(self, foreign: str) -> Path | None:
        """Return the one file that a playlist's entry must mean. "CD1/01.flac" may mean any."""
        shared, rest = self._split(foreign)
        paths = self._files.get(shared, [])
        return paths[0] if len(paths) == 1 and self._is_enough(shared, rest, paths[0]) else None

    def _split(self, foreign: str) -> tuple[Ending, Ending]:
        """Return the longest ending that a file shares, and the folders before it."""
        if wanted := self._ending(foreign):
            self._read(wanted[0])
        parts = 0
        while parts < len(wanted) and wanted[: parts + 1] in self._files:
            parts += 1
        return wanted[:parts], wanted[parts:]

    def _is_enough(self, shared: Ending, theirs: Ending, path: Path) -> bool:
        """Whether two paths differ only in where the music is kept, and not in whose it is."""
        name, *folders = shared
        if theirs and not folders:
            return False
        names = [name.rpartition(".")[0] or name, *folders]
        own = self._ending(str(path))[len(shared) :]
        we_start = _is_top(own) or own in self._tops
        is_telling = not all(map(is_generic, names))
        albums = [folder for folder in folders if not is_disc(folder)]
        if _is_top(theirs) and (is_telling or (we_start and albums)):
            return True
        # The folder before the ending may be an artist's, on either side.
        tagged = {artist for track in self._store.tracks.at(path) for artist in artists(track)}
        if any(_mentions((*shared, *theirs[:2]), artist) for artist in tagged):
            return True
        if own and not we_start and _mentions(theirs[:1], own[0]):
            return True
        if not is_telling or any(_mentions(own[:1], artist) for artist in tagged):
            return False
        return we_start or (len(albums) > 1 and not is_generic(albums[-1]))

    @cached_property
    def _tops(self) -> set[Ending]:
        """The library's music folders, and those that lead to them."""
        roots = [self._ending(str(root)) for root in self._store.files.roots()]
        return {root[start:] for root in roots for start in range(len(root))}

    def _read(self, name: str) -> None:
        if self._knows_all or name in self._names:
            return
        self._names.add(name)
        for file in self._store.search.files(name, missing=self._missing):
            if (ending := self._ending(file))[0] == name:
                self._add(file, ending)

    def _add(self, file: str, ending: Ending) -> None:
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


def _is_top(folders: Ending) -> bool:
    """Whether the last of some folders is where music is kept, as D:\\Music or /home/me is."""
    return not folders or holds_music(folders[0]) or folders[1:2] in (("users",), ("home",))


def _mentions(parts: Ending, name: str) -> bool:
    """Whether a part has a name's words, as "Beatles, The" and "Beatles - 1969" have."""
    wanted = set(plain(name).split())
    return any(wanted <= set(plain(part).split()) for part in parts)
