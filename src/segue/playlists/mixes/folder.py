"""The folder that holds a file for each mix."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from segue.collection.playlist_files.export import Export
from segue.errors import InputError, SegueError, reason
from segue.paths import numbered
from segue.playlists.files import change_in, files_lock, lasting_options, write_tracks
from segue.playlists.mixes import MOST_MIXES, Mix
from segue.store import Store
from segue.store.outputs import Output


class MixFolder(NamedTuple):
    path: Path
    n: int | None
    options: dict[str, Any]
    """The keywords of `Export`."""

    @classmethod
    def of(cls, named: str | os.PathLike[str], n: int | None, how: Mapping[str, Any]) -> Self:
        Export(**how)  # It refuses a bad choice.
        return cls(Path(os.path.realpath(os.path.expanduser(named))), n, lasting_options(how))

    @classmethod
    def remembered(cls, store: Store) -> Self | None:
        if not (stored := store.settings.get("mix folder")):
            return None
        path, n, options = json.loads(stored)
        return cls(Path(path), n, options)

    def adopt(self, store: Store, mixes: Sequence[Mix]) -> None:
        """Create it if need be, and remember it, unless its options suit none of the music."""
        Export(**self.options, tell=lambda _: None).render(store, list(chain(*mixes)))
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {self.path} as a folder: {reason(error)}.") from error
        store.settings.set("mix folder", json.dumps([str(self.path), self.n, self.options]))

    def write(self, store: Store, mixes: Sequence[Mix]) -> list[str]:
        """Replace the mixes that Segue wrote here. Return a sentence on each file that was left."""
        if not os.path.isdir(self.path):
            return [f"The mixes were not written: there is no folder {self.path}."]
        notices: list[str] = []
        with files_lock(store):
            own = {f.path: f for f in store.outputs.files(None) if f.path.parent == self.path}
            wanted = {self.path / self._file_name(mix): mix for mix in mixes}
            # Old names go first, since on some disks a new one that differs in case is the same.
            for path in [*sorted(own.keys() - wanted.keys()), *wanted]:
                try:
                    self._put(store, path, own.get(path), wanted.get(path), notices)
                except (SegueError, OSError) as error:
                    notices.append(f"{path} was left as it was. {reason(error)}.")
        return list(dict.fromkeys(notices))

    def _put(
        self, store: Store, path: Path, old: Output | None, mix: Mix | None, told: list[str]
    ) -> None:
        if not old and os.path.lexists(path):
            raise InputError("Segue did not write it. Move it away to get this mix.")
        file = old or Output("file", str(path))
        if change := change_in(store, file):
            if change.is_edit and mix:
                raise InputError("It has been edited. Rename or delete it to get this mix again.")
            file = file._replace(versions=(change.content,))
        if mix:
            file = file._replace(mix=mix.number, options=self.options, history=())
            write_tracks(store, file, mix, told.append)
            return
        if not (change and change.is_edit):
            path.unlink(missing_ok=True)
        store.outputs.forget(file)

    def _file_name(self, mix: Mix) -> str:
        stem = numbered(mix.number, MOST_MIXES, mix.name.replace(": ", " - "))
        stem = os.fsdecode(stem.encode(sys.getfilesystemencoding(), "ignore"))
        return f"{stem}.{self.options.get('format', 'm3u').lower()}"
