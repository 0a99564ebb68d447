"""How a playlist spells the way to a file, and what a location that it holds may mean."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from urllib.parse import quote, unquote

from segue.collection.lookup import path_from
from segue.errors import InputError, with_hint
from segue.paths import absolute

_FILE_URL = re.compile(r"(?is)file:(?://(?:localhost)?(?=/)|//(?=[a-z]:))?(?:/(?=[a-z]:))?(.*)")


def is_address(location: str) -> bool:
    """Whether it is a URL, or something like spotify:track:…, rather than a path."""
    return bool(re.match(r"[a-zA-Z][\w+.-]+:(//|\w+:\S+$)", location))


def as_uri(location: str) -> str:
    """Return a path of any system as a URI. A relative path stays relative."""
    if is_address(location):
        return location
    if not _is_windows(location):
        path = location.replace(os.sep, "/")
        return "file://" * path.startswith("/") + quote(os.fsencode(path))
    path = quote(os.fsencode(PureWindowsPath(location).as_posix()), "/:")
    return f"file:{path}" if path.startswith("//") else f"file:///{path}"


def named_path(folder: Path, written: str, *, uri: bool) -> Path:
    """Return where an entry says that its file is. If that is not here, return just the name."""
    path = next(meanings(written, uri=uri))
    if not path or is_address(path) or PureWindowsPath(path).drive or "\0" in path:
        return Path(PureWindowsPath(path).name)
    return path_from(folder, path)


def meanings(written: str, *, uri: bool) -> Iterator[str]:
    """Yield what a location may mean, the likeliest first. VLC escapes even a relative path."""
    if re.fullmatch('".+"', written):  # As file managers copy a path.
        written = written[1:-1]
    if url := _FILE_URL.fullmatch(written):
        written, uri = url[1], True
    plain = written if is_address(written) else unquote(written, errors="surrogateescape")
    yield from dict.fromkeys([plain, written] if uri else [written, plain])


def _is_windows(location: str) -> bool:
    return bool(re.match(r"[a-zA-Z]:([\\/]|$)|\\\\", location))


@dataclass(frozen=True)
class PathStyle:
    """Paths are absolute unless one of these applies. Give one at most."""

    playlist_folder: Path | None = None
    """Paths lead from here, upward too."""

    music_folder: Path | None = None
    """Paths within it lead from here. MPD would drop one that led upward."""

    prefix: str | None = None
    """OLD=NEW: paths within the folder OLD begin with NEW instead."""

    def __post_init__(self) -> None:
        if sum(choice is not None for choice in vars(self).values()) > 1:
            raise InputError(
                with_hint(
                    "Paths can be written in only one way.",
                    "Choose one of --relative, --relative-to and --prefix.",
                )
            )
        if self.prefix is not None and not re.fullmatch(r"[^=]+=[^\r\n]*", self.prefix):
            raise InputError("Give the prefix as OLD=NEW, such as /srv/music=/sdcard/Music.")

    def check(self, paths: Sequence[Path]) -> None:
        """Refuse a folder that holds none of the files: the playlist would not play."""
        if paths and not any(map(self.holds, paths)):
            raise InputError(f"No track is within {self._folder}. The first is at {paths[0]}")

    def holds(self, path: Path) -> bool:
        """Whether a file is in the folder that the player knows, if one was named."""
        return not self._folder or bool(_inside(path, self._folder))

    @property
    def _folder(self) -> Path | None:
        return Path(self.prefix.split("=", 1)[0]) if self.prefix else self.music_folder

    def of(self, path: Path) -> str:
        if self.prefix:
            old, new = self.prefix.split("=", 1)
            if inner := _inside(path, Path(old)):
                return _joined(new, inner)
        elif folder := self.playlist_folder or self.music_folder:
            if inner := _inside(path, folder):
                return str(inner)
            if self.playlist_folder:
                with suppress(ValueError):  # No relative path leads to another Windows drive.
                    # The system follows ".." from where a linked folder really is.
                    return os.path.relpath(path, os.path.realpath(folder))
        return str(path)


def _inside(path: Path, folder: Path) -> Path | None:
    named = str(absolute(folder))
    for resolve in (str, os.path.realpath):
        spelled = Path(resolve(path.parent), path.name)
        if spelled.is_relative_to(resolve(named)):
            return spelled.relative_to(resolve(named))
    return None


def _joined(base: str, inner: Path) -> str:
    if is_address(base):
        return f"{base.removesuffix('/')}/{quote(os.fsencode(inner.as_posix()))}"
    if "\\" in base:
        return "\\".join([base.rstrip("\\"), *inner.parts])
    return f"{base.rstrip('/')}/{inner.as_posix()}" if base else inner.as_posix()
