"""Which folders and files a scan covers."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from segue.audio.cue import read_sheet
from segue.errors import InputError
from segue.paths import absolute
from segue.store import Store


def choose_roots(
    store: Store, paths: Iterable[str | os.PathLike[str]], exclude: Sequence[str], reset: bool
) -> list[Path]:
    """Remember the paths and their patterns, and return the outermost. None means all known."""
    known = store.files.roots()
    roots = [absolute(_named(path)) for path in paths]
    for root in roots:
        # A known folder that is absent may be an unmounted drive: its tracks become missing.
        if not os.path.lexists(root) and not store.files.holds(root):
            raise InputError(f"There is no file or folder {root}.")
    if not (roots or known):
        raise InputError("No music has been added yet. Name a folder: segue add FOLDER")
    with store.transaction():
        for root in roots or known:
            patterns = [*([] if reset else known.get(root, [])), *filter(None, exclude)]
            if patterns or root in known or not any(parent in known for parent in root.parents):
                store.files.remember_root(root, list(dict.fromkeys(patterns)))
    sheets = cache(_sheets_in)
    covered = {path for root in roots or known for path in [root, *_companions(root, sheets)]}
    return sorted(root for root in covered if covered.isdisjoint(root.parents))


def _named(path: str | os.PathLike[str]) -> str | os.PathLike[str]:
    if path == "":  # Most likely an unset shell variable, and not the working folder.
        raise InputError("The path of the music is empty. Name a folder.")
    return path


def _companions(root: Path, sheets: Callable[[Path], dict[Path, list[Path]]]) -> list[Path]:
    """A cue sheet and its images are scanned together, even if only one of them is named."""
    if not os.path.isfile(root):
        return []
    beside = sheets(root.parent)
    return beside.get(root) or [sheet for sheet, images in beside.items() if root in images]


def _sheets_in(folder: Path) -> dict[Path, list[Path]]:
    images = {}
    for sheet in folder.glob("*.[cC][uU][eE]"):
        with suppress(InputError):  # A scan that covers it reports it.
            images[sheet] = list(read_sheet(sheet)[0])
    return images
