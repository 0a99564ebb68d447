"""Finding the audio file that a cue sheet names.

Sheets outlive conversions, renames and moves between systems, so names are seldom exact.
"""

import os
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PureWindowsPath

from segue.analysis.audio.kinds import AUDIO, extension

_IMAGES = AUDIO | {b"mkv", b"mp4", b"webm"}


class Listings:
    """It lists a folder once, however many sheets lie there."""

    def __init__(self) -> None:
        self._names = cache(_audio_in)
        self._by_key = cache(self._keyed)

    def find(self, beside: Path, named: str, other_names: Sequence[str]) -> Path | None:
        wanted = PureWindowsPath(named)
        folders = [Path(os.path.normpath(beside / wanted.parent.as_posix())), beside]
        found = (
            folder / match
            for name in [wanted.name, *other_names]
            for folder in folders
            for key in _keys(name)
            if (match := self._by_key(folder).get(key))
        )
        return next(found, None)

    def only_file(self, folder: Path) -> Path | None:
        names = self._names(folder)
        return folder / names[0] if len(names) == 1 else None

    def _keyed(self, folder: Path) -> dict[str, str]:
        return {key: name for name in sorted(self._names(folder))[::-1] for key in _keys(name)}


def _audio_in(folder: Path) -> list[str]:
    try:
        names = [name for name in os.listdir(folder) if not name.startswith("._")]
    except (OSError, ValueError):
        return []
    return [name for name in names if extension(os.fsencode(name)) in _IMAGES]


def _keys(name: str) -> tuple[str, str, str]:
    """A name as it is, without case or composition, and without its extension too."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return name, f"/{folded}", f"//{os.path.splitext(folded)[0]}"
