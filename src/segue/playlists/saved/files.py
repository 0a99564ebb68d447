"""Exported files: writing them again, and finding what another program has done to them."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from segue.collection.playlist_files.entries import Entry
from segue.collection.playlist_files.export import Export
from segue.collection.playlist_files.reader import entries_in, read_source
from segue.errors import InputError, reason
from segue.paths import absolute
from segue.store import Store
from segue.store.outputs import ExportedFile
from segue.track import Track

_LASTING = "format", "relative", "relative_to", "prefix", "player"
_VERSIONS_KEPT = 30


class FileChange(NamedTuple):
    """A file's entries as Segue knew them, and as they are now."""

    before: list[Entry]
    after: list[Entry]
    content: bytes

    @property
    def is_edit(self) -> bool:
        """A player may also save the same list in its own spelling."""
        return [_identity(e) for e in self.before] != [_identity(e) for e in self.after]

    @property
    def is_other_list(self) -> bool:
        """Whether it was emptied or mostly replaced, as by a player that held an older list."""
        before, after = set(map(_identity, self.before)), set(map(_identity, self.after))
        return bool(before) and 2 * len(before & after) < max(1, min(len(before), len(after)))

    @property
    def strangers(self) -> list[Entry]:
        """The new entries that are not in the library, such as streams."""
        known = set(map(_identity, self.before))
        return [entry for entry in self.after if not entry.id and _identity(entry) not in known]


def change_in(store: Store, file: ExportedFile) -> FileChange | None:
    """Return None if a file is as it was, or gone. Raise InputError if it cannot be read."""
    try:
        if not file.path.exists():
            return None
        if not file.path.is_file():
            raise InputError("it is no longer a file")
        if (now := read_source(store, file.path)).data == file.content:
            return None
        before = entries_in(store, now._replace(data=file.content))
        return FileChange(before, entries_in(store, now), now.data)
    except (InputError, OSError, UnicodeError) as error:
        raise InputError(f"{file.path} has changed and cannot be read: {reason(error)}.") from error


def rewritten(
    store: Store, file: ExportedFile, tracks: Sequence[Track], tell: Callable[[str], None]
) -> ExportedFile:
    """Write the tracks to a file, unless it holds just that already."""
    export = Export(file.path, **file.options, tell=tell)
    content = export.render(store, tracks)
    if content != file.content or not file.path.exists():
        export.save(content)
    ids = [track.id for track in tracks]
    versions = (*(old for old in file.versions if old != ids), ids)[-_VERSIONS_KEPT:]
    return file._replace(content=content, versions=versions)


def lasting_options(how: Mapping[str, Any]) -> dict[str, Any]:
    """Return keywords of `Export` that JSON can hold, and that mean the same from any folder."""
    options = {name: how[name] for name in _LASTING if how.get(name)}
    if "relative_to" in options:
        options["relative_to"] = str(absolute(options["relative_to"]))
    if "prefix" in options:
        old, _, new = options["prefix"].partition("=")
        options["prefix"] = f"{absolute(old)}={new}"
    return options


def lasting_path(named: str | os.PathLike[str]) -> Path:
    """Return one spelling for a file, however its folder is reached."""
    path = Path(os.path.expanduser(named)).absolute()
    return Path(os.path.realpath(path.parent), path.name)


def _identity(entry: Entry) -> object:
    return entry.id or (entry.path, entry.start)
