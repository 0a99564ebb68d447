"""What each music folder held when it was last looked at, as one number."""

import os
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from segue.analysis.audio.extensions import AUDIO, NOT_AUDIO, extension
from segue.collection.scan.walk import Found, Walker, stamp

_SEPARATOR = os.sep.encode()


class Survey:
    """Each way to look returns the folders whose own files are not what they were."""

    def __init__(self, library: Path) -> None:
        self._library = os.path.realpath(os.fsencode(library))
        self._digests: dict[bytes, int] = {}
        self.cover({})

    def cover(self, roots: Mapping[Path, list[str]]) -> None:
        self._walker, self._roots = Walker(roots), set(map(os.fsencode, roots))
        self._tops = self.outermost(self._roots)
        self._digests = {f: digest for f, digest in self._digests.items() if self.line(f)}

    def line(self, path: bytes) -> list[bytes]:
        """Return a path and its folders, up to the outermost root. Outside the roots, nothing."""
        paths = list(_upwards(path))
        while paths and paths[-1] not in self._roots:
            paths.pop()
        return paths

    def outermost(self, paths: Collection[bytes]) -> list[bytes]:
        return sorted(p for p in paths if not any(above in paths for above in self.line(p)[1:]))

    def placed(self, paths: Iterable[bytes]) -> tuple[set[bytes], bool]:
        """Return those that a walk would meet, and whether it might meet any by another name."""
        met, has_strays = set(), False
        for path in paths:
            if extension(path) in NOT_AUDIO and not (path in self._digests or os.path.isdir(path)):
                continue
            line = self.line(path)
            if any(map(self._walker.leaves_out, line[:-1])):
                continue
            is_known = os.path.dirname(path) in self._digests and not os.path.islink(path)
            is_known &= path not in self._walker.aliases
            if line and (is_known or not any(map(os.path.islink, line[:-1]))):
                met.add(path)
            else:
                has_strays = True
        return met, has_strays

    def to_scan(self, folders: set[bytes]) -> list[bytes]:
        """Only a scan of the whole root knows by which name a folder that has two goes."""
        aliases = self._walker.aliases
        near = {above for alias in aliases for above in self.line(alias)}
        lines = filter(None, map(self.line, folders))
        return self.outermost(
            {line[-1] if line[0] in near or aliases & set(line) else line[0] for line in lines}
        )

    def look_everywhere(self) -> set[bytes]:
        self._walker.aliases.clear()
        return self._compare(self._walker.folders(self._tops), list(self._digests))

    def look_under(self, paths: set[bytes]) -> set[bytes]:
        lines = filter(None, map(self.line, paths))
        tops = self.outermost({line[0] for line in lines if self._walker.aliases.isdisjoint(line)})
        return self._compare(self._walker.folders(tops), self._known_under(tops))

    def look_at(self, paths: set[bytes]) -> set[bytes]:
        """Look under those that are or were folders, and at the files beside each."""
        changed = self.look_under({p for p in paths if not os.path.isfile(p) or p in self._digests})
        for folder in {os.path.dirname(path) for path in paths if path not in self._tops}:
            changed |= self._compare(islice(self._walker.folders([folder]), 1), [folder])
        return changed

    def _compare(self, folders: Iterable[tuple[bytes, Found]], known: list[bytes]) -> set[bytes]:
        before = {folder: self._digests.pop(folder, 0) for folder in known}
        changed = set()
        for folder, found in folders:
            if self._is_library(folder):  # Only music counts there: Segue's files change often.
                found.files = {p: s for p, s in found.files.items() if extension(p) in AUDIO}
            self._digests[folder] = _digest(found)
            if self._digests[folder] != before.pop(folder, 0):
                changed.add(folder)
        return changed | {folder for folder, digest in before.items() if digest}

    def _known_under(self, tops: list[bytes]) -> list[bytes]:
        known = sorted(self._digests) if tops else []
        under = list(tops)
        for top in tops:
            inside = top.rstrip(_SEPARATOR) + _SEPARATOR
            beyond = inside[:-1] + bytes([inside[-1] + 1])
            under += known[bisect_left(known, inside) : bisect_left(known, beyond)]
        return under

    def _is_library(self, folder: bytes) -> bool:
        is_namesake = os.path.basename(folder) == os.path.basename(self._library)
        return is_namesake and os.path.realpath(folder) == self._library


def _upwards(path: bytes) -> Iterator[bytes]:
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


def _digest(found: Found) -> int:
    """Return 0 for a folder with nothing to scan."""
    stamps = [*found.files.items(), *found.unreadable.items()]
    for sheet in found.sheets:  # Its stamp in `found` changes with any name beside it.
        with suppress(OSError):
            stamps.append((sheet, stamp(os.stat(sheet))))
    return hash(tuple(stamps)) if stamps else 0
