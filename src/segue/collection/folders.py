"""The library's folders: which one a typed name means, and whether it can be reached."""

import os
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from segue.errors import reason
from segue.names import near_names, plain
from segue.store import Store


def folders_named(text: str, roots: Collection[Path]) -> set[str]:
    """Return the folders that a name may mean: from here, and from each music folder."""
    from_here = text.split(os.sep, 1)[0] in (".", "..")
    bases = [Path(), *(() if from_here else roots)]
    return {os.path.abspath(base / os.path.expanduser(text)) for base in bases}


def spellings(text: str, roots: Collection[Path]) -> set[str]:
    """Return what a folder may be called in the library, which keeps links unresolved."""
    named = folders_named(text, roots)
    named |= {_as_on_disk(folder) for folder in named}
    real = {Path(os.path.realpath(folder)) for folder in named}
    for root in roots:
        target = os.path.realpath(root)
        named |= {str(root / f.relative_to(target)) for f in real if f.is_relative_to(target)}
    named |= set(map(str, real))
    return named | {unicodedata.normalize(form, f) for f in named for form in ("NFC", "NFD")}


def near_folders(text: str, roots: Collection[Path]) -> list[str]:
    """Return the folders that lie where a name points, and are called nearly the same."""
    beside = {
        plain(name): os.path.join(os.path.dirname(os.path.normpath(text)), name)
        for folder in folders_named(text, roots)
        for name in next(os.walk(os.path.dirname(folder)), ("", [], []))[1]
        if name != os.path.basename(folder)
    }
    return near_names(plain(Path(text).name), beside)


def _as_on_disk(folder: str) -> str:
    """Mend the letter case and the slashes of a folder that is not there as it was typed."""
    if os.path.exists(folder):
        return folder
    found = Path()
    for part in Path(folder.replace("\\", "/")).parts:
        if os.path.exists(found / part):
            found /= part
            continue
        try:
            found /= next(n for n in sorted(os.listdir(found)) if n.casefold() == part.casefold())
        except (OSError, StopIteration):
            return folder
    return str(found)


class FolderState(NamedTuple):
    path: Path
    tracks: int
    missing: int
    """Tracks that were there, and of which the last scan found no file."""

    problem: str | None
    """Why its music cannot be reached now, to follow its path."""


def folder_state(store: Store, path: Path) -> FolderState:
    tracks, missing = store.files.count_tracks(path)
    return FolderState(path, tracks, missing, _problem(path, had_music=bool(tracks or missing)))


def _problem(path: Path, *, had_music: bool) -> str | None:
    try:
        with os.scandir(path) as entries:
            # A drive's mount point stays behind as an empty folder.
            if had_music and not next(entries, None):
                return "is empty. Is its drive unplugged?"
    except (FileNotFoundError, NotADirectoryError):
        if not os.path.isfile(path):
            return "is not there. Is its drive unplugged, or has it moved?"
    except OSError as error:
        return f"cannot be read: {reason(error)}."
    return None
