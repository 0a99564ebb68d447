"""Finding files. Paths are bytes and nothing is opened, since a rescan is little more than this."""

import fnmatch
import os
import re
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from segue.audio.kinds import AUDIO, NOT_AUDIO, SHEET, extension
from segue.errors import reason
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


@dataclass
class Found:
    files: dict[bytes, Stamp] = field(default_factory=dict)
    sheets: dict[bytes, Stamp] = field(default_factory=dict)
    unreadable: dict[bytes, str] = field(default_factory=dict)


def walk(roots: Iterable[Path], excluded: Mapping[Path, list[str]]) -> Found:
    """List what lies in and under `roots`, following links but entering no folder twice."""
    walker = _Walker(_exclusion(excluded))
    for root in map(os.fsencode, roots):
        if os.path.isdir(root):
            walker.folders.append(root)
        elif os.path.lexists(root):
            walker.note(root, extension(root))
    walker.run()
    return walker.found


def stamp(status: os.stat_result, more: int = 0) -> Stamp:
    """Taggers may keep a file's size and put its date back, but they cannot hide its ctime."""
    return status.st_size, (status.st_mtime_ns + 3 * status.st_ctime_ns + 5 * more) % 2**63


class _Walker:
    def __init__(self, exclusion: re.Pattern[str] | None) -> None:
        self.found = Found()
        self.folders: deque[bytes] = deque()
        self._exclusion = exclusion

    def run(self) -> None:
        entered = set()
        while self.folders:
            folder = self.folders.popleft()
            try:
                status = os.stat(folder)
                # Some network and cloud drives number no files.
                key = (status.st_dev, status.st_ino or os.path.realpath(folder))
                if key not in entered:
                    entered.add(key)
                    self._enter(folder)
            except OSError as error:
                self.found.unreadable[folder] = reason(error)

    def _enter(self, folder: bytes) -> None:
        with os.scandir(folder) as entries:
            for entry in sorted(entries, key=attrgetter("name")):
                name, path = entry.name, entry.path
                if self._exclusion and self._exclusion.match(os.fsdecode(path)):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if not _SYSTEM_FOLDER.fullmatch(name):
                        self.folders.appendleft(path)
                elif entry.is_symlink() and os.path.isdir(path):
                    # Links wait, so that a folder is known by its real name where it has one.
                    if not (_SYSTEM_FOLDER.fullmatch(name) or _leads_upwards(path)):
                        self.folders.append(path)
                elif (kind := extension(name)) not in NOT_AUDIO and not name.startswith(b"._"):
                    self.note(path, kind)

    def note(self, path: bytes, kind: bytes) -> None:
        try:
            status = os.stat(path)
            if kind == SHEET:
                # What a sheet refers to depends on the names beside it.
                self.found.sheets[path] = stamp(status, os.stat(os.path.dirname(path)).st_mtime_ns)
            else:
                self.found.files[path] = stamp(status)
        except OSError as error:
            if kind in AUDIO or kind == SHEET:
                broken = os.path.islink(path) and isinstance(error, FileNotFoundError)
                self.found.unreadable[path] = "it is a link to nothing" if broken else reason(error)


def _leads_upwards(link: bytes) -> bool:
    folder, target = (os.path.realpath(path) for path in (os.path.dirname(link), link))
    return Path(os.fsdecode(folder)).is_relative_to(os.fsdecode(target))


def _exclusion(excluded: Mapping[Path, list[str]]) -> re.Pattern[str] | None:
    """A pattern matches a name, the end of a path or a whole path, under its own root."""
    choices = []
    for root, patterns in excluded.items():
        inside = f"{re.escape(os.path.join(root, ''))}(?s:.*{re.escape(os.sep)})?"
        for pattern in map(os.path.normpath, patterns):
            # Also to the letter, since brackets are common in names: "Live [1999]".
            ending = f"(?:{fnmatch.translate(pattern)}|{re.escape(pattern)}\\Z)"
            choices.append(ending if os.path.isabs(pattern) else inside + ending)
    return re.compile("|".join(choices), re.IGNORECASE) if choices else None
