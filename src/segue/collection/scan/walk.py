"""Which folders a scan covers, and the files in them.

Paths are bytes and nothing is opened, since a rescan is little more than this.
"""

import fnmatch
import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from pathlib import Path

from segue.analysis.audio.cue import Listings, read_sheet
from segue.analysis.audio.extensions import AUDIO, NOT_AUDIO, SHEET, extension
from segue.errors import InputError, needs_music, reason
from segue.paths import PathLike, absolute
from segue.store import Store
from segue.store.files import Stamp

# Wastebaskets, snapshots and thumbnails. Other dot names stay: "...And Justice for All" is music.
_SYSTEM_FOLDER = re.compile(
    rb"""\.(git|trash(es|-\d+)?|recycle|stversions|sync|dropbox\.cache) | lost\+found
    | \.(zfs|snaps?|ckpt) | [.@\#~]+snapshots? | @GMT-[\d.-]+  # ZFS, Ceph, NetApp, Snapper, Samba
    | timeshift-btrfs | [._]?btrbk[_-]snap(shot)?s?
    | [\#@]recycle | @(eadir|sharesnap) | \.synologyworkingdirectory  # Synology and Asustor
    | @(recently-snapshot|transcode) | \.@.+ | \.wdmc  # QNAP and Western Digital
    | backups\.backupdb | \.(mobilebackups|timemachine) | com\.apple\.timemachine\..+
    | .+\.(sparse|backup)bundle | \.(appledouble|documentrevisions-v100|temporaryitems)
    | __macosx | network\ trash\ folder
    | \$recycle\.bin | S-1-5-21-[\d-]+ | system\ volume\ information | filehistory  # Windows
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SIFTED_AT_ONCE = 4096


@dataclass
class FoundFiles:
    files: dict[bytes, Stamp] = field(default_factory=dict)
    sheets: dict[bytes, Stamp] = field(default_factory=dict)
    unreadable: dict[bytes, str] = field(default_factory=dict)

    def __contains__(self, path: bytes) -> bool:
        return path in self.files or path in self.sheets or path in self.unreadable


Sieve = Callable[[dict[bytes, Stamp]], dict[bytes, Stamp]]


def walk(
    roots: Iterable[Path], excluded: Mapping[Path, list[str]], sift: Sieve = dict
) -> FoundFiles:
    """List what lies in and under `roots`. Of the files, keep those that `sift` returns."""
    found, waiting = FoundFiles(), {}
    for _, some in Walker(excluded).folders(map(os.fsencode, roots)):
        waiting.update(some.files)
        found.sheets.update(some.sheets)
        found.unreadable.update(some.unreadable)
        if len(waiting) >= _SIFTED_AT_ONCE:
            found.files.update(sift(waiting))
            waiting = {}
    found.files.update(sift(waiting))
    return found


def stamp_of(status: os.stat_result, more: int = 0) -> Stamp:
    """Return what shows a change. Taggers may keep the size and the date, but not the ctime."""
    return status.st_size, (status.st_mtime_ns + 3 * status.st_ctime_ns + 5 * more) % 2**63


class Walker:
    def __init__(self, excluded: Mapping[Path, list[str]]) -> None:
        self._exclusion = _exclusion(excluded)
        self.aliases: set[bytes] = set()
        """Second names of folders that it has entered. Its later walks pass over them too."""

    def folders(self, roots: Iterable[bytes]) -> Iterator[tuple[bytes, FoundFiles]]:
        """Yield each folder with what lies right in it, following links but entering none twice.

        A root that is a file is yielded like a folder that holds it.
        """
        waiting, entered = deque[bytes](), set()
        for root in roots:
            if os.path.isdir(root):
                waiting.append(root)
            elif os.path.lexists(root):
                _note(found := FoundFiles(), root, extension(root))
                yield root, found
        while waiting:
            folder, found = waiting.popleft(), FoundFiles()
            try:
                status = os.stat(folder)
                # Some network and cloud drives number no files.
                key = (status.st_dev, status.st_ino or os.path.realpath(folder))
                if key in entered or folder in self.aliases:
                    self.aliases.add(folder)
                    continue
                entered.add(key)
                self._enter(folder, found, waiting)
            except OSError as error:
                found.unreadable[folder] = reason(error)
            yield folder, found

    def leaves_out(self, folder: bytes) -> bool:
        """Whether a walk passes over this folder when it meets it."""
        is_excluded = self._exclusion and self._exclusion.match(os.fsdecode(folder))
        return bool(is_excluded or _SYSTEM_FOLDER.fullmatch(os.path.basename(folder)))

    def _enter(self, folder: bytes, found: FoundFiles, waiting: deque[bytes]) -> None:
        with os.scandir(folder) as entries:
            for entry in sorted(entries, key=attrgetter("name")):
                name, path = entry.name, entry.path
                if self._exclusion and self._exclusion.match(os.fsdecode(path)):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if not _SYSTEM_FOLDER.fullmatch(name):
                        waiting.appendleft(path)
                elif entry.is_symlink() and os.path.isdir(path):
                    # Links wait, so that a folder is known by its real name where it has one.
                    if not (_SYSTEM_FOLDER.fullmatch(name) or _leads_upwards(path)):
                        waiting.append(path)
                elif (kind := extension(name)) not in NOT_AUDIO and not name.startswith(b"._"):
                    _note(found, path, kind)


def _note(found: FoundFiles, path: bytes, kind: bytes) -> None:
    try:
        status = os.stat(path)
        if kind == SHEET:
            # What a sheet refers to depends on the names beside it.
            found.sheets[path] = stamp_of(status, os.stat(os.path.dirname(path)).st_mtime_ns)
        else:
            found.files[path] = stamp_of(status)
    except OSError as error:
        if kind in AUDIO or kind == SHEET:
            broken = os.path.islink(path) and isinstance(error, FileNotFoundError)
            found.unreadable[path] = "it is a link to nothing" if broken else reason(error)


def _leads_upwards(link: bytes) -> bool:
    folder, target = (os.path.realpath(path) for path in (os.path.dirname(link), link))
    return Path(os.fsdecode(folder)).is_relative_to(os.fsdecode(target))


def _exclusion(excluded: Mapping[Path, list[str]]) -> re.Pattern[str] | None:
    """Compile the patterns. Each matches a name, a path or its end, under its own root."""
    choices = []
    for root, patterns in excluded.items():
        inside = f"{re.escape(os.path.join(root, ''))}(?s:.*{re.escape(os.sep)})?"
        for pattern in map(os.path.normpath, patterns):
            # Also to the letter, since brackets are common in names: "Live [1999]".
            ending = f"(?:{fnmatch.translate(pattern)}|{re.escape(pattern)}\\Z)"
            choices.append(ending if os.path.isabs(pattern) else inside + ending)
    return re.compile("|".join(choices), re.IGNORECASE) if choices else None


def choose_roots(
    store: Store, paths: Iterable[PathLike], exclude: Sequence[str], reset: bool
) -> list[Path]:
    """Remember the paths and their patterns, and return the outermost. No path means all."""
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


def within_roots(store: Store, paths: Iterable[PathLike]) -> list[Path]:
    """Return the outermost of those paths that lie in what was added."""
    known = store.files.roots().keys()
    inside = [path for path in map(absolute, paths) if not known.isdisjoint([path, *path.parents])]
    return _covering(store, inside)


def _covering(store: Store, roots: Iterable[Path]) -> list[Path]:
    partners = cache(_partners_in)
    covered = {path for root in roots for path in [root, *_companions(store, root, partners)]}
    return sorted(root for root in covered if covered.isdisjoint(root.parents))


def _named(path: PathLike) -> PathLike:
    if path == "":  # Most likely an unset shell variable, and not the working folder.
        raise InputError("The path of the music is empty. Name a folder.")
    return path


def _companions(
    store: Store, root: Path, partners: Callable[[Path], dict[Path, list[Path]]]
) -> list[Path]:
    """Return a cue sheet's images, or an image's sheets. They are always scanned together."""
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
