"""Which folders and files a scan covers."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from segue.analysis.audio.cue import Listings, read_sheet
from segue.errors import InputError, needs_music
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
        raise InputError(needs_music("No music has been added yet."))
    with store.transaction():
        for root in roots or known:
            patterns = [*([] if reset else known.get(root, [])), *filter(None, exclude)]
            if patterns or root in known or not any(parent in known for parent in root.parents):
                store.files.remember_root(root, list(dict.fromkeys(patterns)))
    return _covering(store, roots or known)


def within_roots(store: Store, paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Return the outermost of those paths that lie in what was added."""
    known = store.files.roots().keys()
    inside = [path for path in map(absolute, paths) if not known.isdisjoint([path, *path.parents])]
    return _covering(store, inside)


def _covering(store: Store, roots: Iterable[Path]) -> list[Path]:
    partners = cache(_partners_in)
    covered = {path for root in roots for path in [root, *_companions(store, root, partners)]}
    return sorted(root for root in covered if covered.isdisjoint(root.parents))


def _named(path: str | os.PathLike[str]) -> str | os.PathLike[str]:
    if path == "":  # Most likely an unset shell variable, and not the working folder.
        raise InputError("The path of the music is empty. Name a folder.")
    return path


def _companions(
    store: Store, root: Path, partners: Callable[[Path], dict[Path, list[Path]]]
) -> list[Path]:
    """A cue sheet and its images are scanned together, even if only one of them is named."""
    if not os.path.isfile(root):
        return []
    # The sheet may name its image only under the code page that an earlier scan was given.
    return [*partners(root.parent).get(root, []), *filter(None, [store.files.sheet_of(root)])]


def _partners_in(folder: Path) -> dict[Path, list[Path]]:
    """Return the images of each sheet, and the sheets of each image."""
    partners, listings = defaultdict(list), Listings()
    for sheet in folder.glob("*.[cC][uU][eE]"):
        with suppress(InputError):  # A scan that covers it reports it.
            for image in read_sheet(sheet, listings=listings).images:
                partners[sheet].append(image)
                partners[image].append(sheet)
    return partners
