"""Which tracks a row of a table means."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from segue.collection.lookup.foreign import PathMatcher
from segue.names import lead_artist, plain
from segue.store import Store
from segue.tables import Row

_MOST = 200


class TrackFinder:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder, self._matcher = store, folder, PathMatcher(store)

    def find(self, row: Row) -> list[int]:
        """A path says it best. An artist and a title mean all tracks that have just those."""
        title = plain(row.get("title", ""))
        if tracks := self._store.tracks.at(file) if (file := self._file(row.get("path"))) else []:
            return [t.id for t in tracks if len(tracks) == 1 or plain(t.title or "") == title]
        if not (title and (artist := lead_artist(row.get("artist")))):
            return []
        found = self._store.search.track_ids(f"{artist} {title}", limit=_MOST)
        tracks = [
            track
            for track in self._store.tracks.by_ids(found)
            if (lead_artist(track.artist), plain(track.title or "")) == (artist, title)
        ]
        on_album = [t for t in tracks if plain(t.album or "") == plain(row.get("album", ""))]
        return [track.id for track in on_album or tracks]

    def _file(self, written: str | None) -> Path | None:
        if not written or "\0" in written:
            return None
        if written.lower().startswith("file:"):
            written = unquote(
                re.sub("(?i)^file:(//(localhost)?)?", "", written), errors="surrogateescape"
            )
        path = Path(os.path.abspath(self._folder / os.path.expanduser(written)))
        return path if self._store.files.holds(path) else self._matcher.file(written)
