"""Whether a folder may take the copies."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from segue.errors import InputError


def check_folder(folder: Path) -> None:
    """Only the last folder is made: a missing parent is most likely a stick that is not mounted."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"Cannot copy to {folder}: it is not a folder.")
    if not folder.parent.is_dir():
        raise InputError(f"Cannot copy to {folder}: there is no folder {folder.parent}.")


def check_apart(folder: Path, roots: Collection[Path], files: Collection[Path]) -> None:
    """Refuse a folder in the music, or one that holds a file to be copied, by any of its names."""
    real = Path(os.path.realpath(folder))
    around = _identities([real, *real.parents, folder, *folder.parents])
    for music in _music_folders(roots, files):
        if around & _identities([music]):
            raise InputError(f"Will not copy to {folder}: it is in the music folder {music}.")
    itself = _identities([real])
    for file in (*files, *filter(os.path.isfile, roots)):
        if itself & _identities([file.parent, Path(os.path.realpath(file)).parent]):
            raise InputError(f"Will not copy to {folder}: it holds the original {file.name}.")


def must_clear_first(folder: Path, sizes: Iterable[int], old_sizes: Iterable[int]) -> bool:
    """Return whether the new files fit only without the old ones. Refuse if they never fit."""
    total, _, free = shutil.disk_usage(folder)
    if not total:  # Some drivers tell no sizes.
        return False
    cluster = os.statvfs(folder).f_frsize if hasattr(os, "statvfs") else 1 << 15

    def on_disk(sizes: Iterable[int]) -> int:
        return sum(-(-size // cluster) * cluster for size in sizes)

    needed = on_disk(sizes)
    if needed > (room := free + on_disk(old_sizes)):
        raise InputError(
            f"The copies need {needed / 1e6:,.1f} MB, and {folder} has room for"
            f" {room / 1e6:,.1f} MB. Make a shorter list, or free some space."
        )
    return needed > free


def _music_folders(roots: Collection[Path], files: Collection[Path]) -> Iterator[Path]:
    """A scan follows links, so parts of the music may lie elsewhere."""
    for root in roots:
        yield root
        with suppress(OSError), os.scandir(root) as entries:
            yield from [Path(entry) for entry in entries if entry.is_symlink()]
    for parent in {parent for file in files for parent in file.parents}:
        if any(map(parent.is_relative_to, roots)):
            yield parent


def _identities(paths: Iterable[Path]) -> set[object]:
    found: set[object] = set()
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            # Some network and cloud drives number no files.
            found.add((status.st_dev, status.st_ino or os.path.realpath(path)))
    return found
