"""Keeping the map up to date while someone looks at it."""

import threading
import time

from segue.library import Library
from segue.library.types import Map
from segue.web.jobs import Jobs

_REST_DURING_SCAN = 10.0
_REST_A_TRACK = 0.001
"""Seconds from one drawing to the next while a scan keeps the map out of date."""


class Mapper:
    def __init__(self, library: Library, scans: Jobs) -> None:
        self.jobs = Jobs("draw", library.folder)
        self._library, self._scans = library, scans
        self._lock = threading.Lock()
        self._map: Map | None = None
        self._read_after = -1
        self._drawn_for: tuple[int, int, bool] | None = None
        self._rest_until = 0.0

    def current(self) -> Map | None:
        """Return the latest map at once, and start on a newer one if the library has changed."""
        if not self._library.count():
            return None
        with self._lock:
            if self._read_after != (ended := self.jobs.ended):
                self._map, self._read_after = self._library.map(), ended
                tracks = len(self._map.ids) if self._map else 0
                if ended and tracks:
                    self._rest_until = time.monotonic() + _REST_DURING_SCAN + _REST_A_TRACK * tracks
            scanning = self._library.is_scanning()
            # A scan that only finds new tags leaves the revision alone, but changes the colours.
            state = (self._library.revision(), self._scans.ended, scanning)
            resting = scanning and time.monotonic() < self._rest_until
            if state != self._drawn_for and not (resting or self.jobs.busy):
                self._drawn_for = state
                self.jobs.submit(afresh=False)
            return self._map
