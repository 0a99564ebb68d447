"""A note of the waiting songs, lest a radio that was killed take them for the listener's picks."""

import json
from contextlib import suppress

from segue.atomic import replacing
from segue.players.mpd.queue import Entry
from segue.store import Store


class Note:
    """It is only a hint: the queue checks each song's name and priority before it believes it."""

    def __init__(self, store: Store) -> None:
        self._store, self._file = store, store.folder / "mpd-waiting.json"
        self._written: list[Entry] | None = None

    def read(self) -> list[Entry]:
        try:
            noted = json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            return []
        by_ids = self._store.tracks.by_ids
        return [Entry("", uri, track) for uri, track_id in noted for track in by_ids([track_id])]

    def write(self, waiting: list[Entry]) -> None:
        if waiting != self._written:
            self._written = waiting.copy()
            with suppress(OSError), replacing(self._file) as file:
                file.write(json.dumps([(entry.uri, entry.track.id) for entry in waiting]).encode())
