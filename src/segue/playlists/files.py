"""Playlist files that are kept fresh: writing them, and finding what others did to them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from segue.collection.playlist_files.entries import Entry
from segue.collection.playlist_files.export import Export
from segue.collection.playlist_files.reader import entries_in, read_source
from segue.errors import EditedError, InputError, reason
from segue.paths import PathLike, absolute
from segue.reports import Tell
from segue.store import Store
from segue.store.outputs import Output
from segue.track import Track

_LASTING_OPTIONS = "format", "relative", "relative_to", "prefix", "player"
_HISTORY_KEPT = 30
"""How many of a file's lists are remembered, since a player may write an old one back."""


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
    def unknown(self) -> list[Entry]:
        """The new entries that are not in the library, such as streams."""
        known = set(map(_identity, self.before))
        return [entry for entry in self.after if not entry.id and _identity(entry) not in known]


def files_lock(store: Store) -> AbstractContextManager[object]:
    """Wait for the lock under which these files are written. It leaves the database free."""
    return store.lock("files").when_free()


def change_in(store: Store, file: Output) -> FileChange | None:
    """Return None if a file is as Segue wrote it, or gone. Raise InputError if it is unreadable."""
    try:
        if not file.path.exists():
            return None
        if not file.path.is_file():
            raise InputError("it is no longer a file")
        if file.is_unedited((now := read_source(file.path)).data):
            return None
        after = entries_in(store, now)
        # After a write that was cut off, the edit was made to the version that it is most like.
        bases = (entries_in(store, now._replace(data=version)) for version in file.versions)
        before = min(bases, key=lambda base: len(_neighbours(base) ^ _neighbours(after)))
        return FileChange(before, after, now.data)
    except (InputError, OSError, UnicodeError) as error:
        raise InputError(f"{file.path} has changed and cannot be read: {reason(error)}.") from error


def write_tracks(
    store: Store, file: Output, tracks: Sequence[Track], tell: Tell, *, overwrite: bool = False
) -> None:
    """Write tracks to a file with the options that it remembers. Call it under `files_lock`.

    Raise EditedError if the file holds what Segue did not write, unless to `overwrite` that.
    """
    content = Export(file.path, **file.options, tell=tell).render(store, tracks)
    _write(store, file, content, tracks, overwrite)


def take_over(
    store: Store,
    path: Path,
    playlist_id: int,
    options: Mapping[str, Any],
    content: bytes,
    tracks: Sequence[Track],
) -> None:
    """Write tracks' `content` over whatever is at a path, and let the file follow a playlist."""
    with files_lock(store):
        earlier = store.outputs.at("file", str(path))
        file = Output("file", str(path), earlier.id, playlist_id=playlist_id, options=options)
        try:
            _write(store, file, content, tracks, overwrite=True)
        except InputError:  # The file is as it was, so its record must be too.
            if earlier.id:
                store.outputs.save(earlier)
            else:
                store.outputs.forget(store.outputs.at("file", str(path)))
            raise


def lasting_options(how: Mapping[str, Any]) -> dict[str, Any]:
    """Return keywords of `Export` that JSON can hold, and that mean the same from any folder."""
    options = {name: how[name] for name in _LASTING_OPTIONS if how.get(name)}
    if "relative_to" in options:
        options["relative_to"] = str(absolute(options["relative_to"]))
    if "prefix" in options:
        old, _, new = options["prefix"].partition("=")
        options["prefix"] = f"{absolute(old)}={new}"
    return options


def lasting_path(named: PathLike) -> Path:
    """Return one spelling for a file, however its folder is reached."""
    path = Path(os.path.expanduser(named)).absolute()
    return Path(os.path.realpath(path.parent), path.name)


def _write(
    store: Store, file: Output, content: bytes, tracks: Sequence[Track], overwrite: bool
) -> None:
    """Write a file, unless it holds just that already."""
    found = _content(file.path)
    if file.path.exists() and not (overwrite or file.is_unedited(found)):
        raise EditedError("It has just been changed by another program.")
    ids = [track.id for track in tracks]
    file = file._replace(
        history=(*(old for old in file.history if old != ids), ids)[-_HISTORY_KEPT:]
    )
    if content != found:
        earlier = file.versions[:1] if found is None else [found]
        with store.outputs.writing(file, *earlier, content) as file:
            Export(file.path, **file.options).save(content)
    store.outputs.confirm(file, content)


def _content(path: Path) -> bytes | None:
    try:
        return read_source(path).data if path.is_file() else None
    except (InputError, OSError):
        return None


def _neighbours(entries: list[Entry]) -> set[tuple[object, object]]:
    return set(pairwise([None, *map(_identity, entries), None]))


def _identity(entry: Entry) -> object:
    return entry.id or (entry.path, entry.start)
