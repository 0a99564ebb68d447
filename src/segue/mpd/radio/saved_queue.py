"""The radio's songs, saved so that the next radio knows those of a killed one."""

import json
import time
from contextlib import suppress
from typing import NamedTuple

from segue.library import Library
from segue.mpd.radio.queue import QueuedSong
from segue.paths import replacing
from segue.track import Track


class Left(NamedTuple):
    """What an earlier radio has left."""

    waiting: list[QueuedSong]
    own_ids: frozenset[int] = frozenset()
    """Its current and waiting tracks, if it played the same station."""

    seconds: float = 0
    """How long ago its current song began, and so the most that any of these can have played."""


class SavedQueue:
    """It is only a hint: the queue checks each song's name and priority before it believes it."""

    def __init__(self, library: Library, station: str | None) -> None:
        self._library, self._file = library, library.folder / "mpd-queue.json"
        self._station = station
        self._waiting: list[QueuedSong] | None = None
        self._current: Track | None = None
        self._began = time.time()

    def read(self) -> Left:
        try:
            station, current_id, began, noted = json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            return Left([])
        by_ids = self._library.tracks_by_id
        waiting = [QueuedSong("", uri, track) for uri, i in noted for track in by_ids([i])]
        if not station or station != self._station:
            return Left(waiting)
        own_ids = frozenset([current_id, *(entry.track.id for entry in waiting)])
        return Left(waiting, own_ids, max(0, time.time() - began))

    def write(self, waiting: list[QueuedSong], current: Track | None, heard: float = 0) -> None:
        if (waiting, current) == (self._waiting, self._current):
            return
        if current != self._current:
            self._began = time.time() - heard
        self._waiting, self._current = waiting.copy(), current
        noted = [(entry.uri, entry.track.id) for entry in waiting]
        with suppress(OSError), replacing(self._file) as file:
            file.write(
                json.dumps([self._station, current and current.id, self._began, noted]).encode()
            )
