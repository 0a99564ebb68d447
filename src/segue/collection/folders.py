"""How each of the library's folders is doing."""

import os
from pathlib import Path
from typing import NamedTuple

from segue.errors import reason
from segue.store import Store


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
