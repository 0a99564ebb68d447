"""The waiting songs, saved lest the next radio take those of a killed one for picks."""

import json
from contextlib import suppress

from segue.atomic import replacing
from segue.library import Library
from segue.players.mpd.queue import QueuedSong


class SavedQueue:
    """It is only a hint: the queue checks each song's name and priority before it believes it."""

    def __init__(self, library: Library) -> None:
        self._library, self._file = library, library.folder / "mpd-waiting.json"
        self._written: list[QueuedSong] | None = None

    def read(self) -> list[QueuedSong]:
        try:
            noted = json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            return []
        by_ids = self._library.tracks_by_id
        return [
            QueuedSong("", uri, track) for uri, track_id in noted for track in by_ids([track_id])
        ]

    def write(self, waiting: list[QueuedSong]) -> None:
        if waiting != self._written:
            self._written = waiting.copy()
            with suppress(OSError), replacing(self._file) as file:
                file.write(json.dumps([(entry.uri, entry.track.id) for entry in waiting]).encode())
