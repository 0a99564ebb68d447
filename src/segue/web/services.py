"""All that one server holds."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from segue.errors import LibraryError
from segue.library import Library
from segue.maps import Map
from segue.playlists.mixes import Mix
from segue.web.guard import Access
from segue.web.jobs import Jobs
from segue.web.phone import LanListener
from segue.web.scheduler import Scheduler

# Keeping the map up to date while someone looks at it.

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
                self._map, self._read_after = self._library.browse.map(), ended
                tracks = len(self._map.ids) if self._map else 0
                if ended and tracks:
                    self._rest_until = time.monotonic() + _REST_DURING_SCAN + _REST_A_TRACK * tracks
            scanning = self._library.scanner.is_scanning()
            # A scan that only finds new tags leaves the revision alone, but changes the colours.
            state = (self._library.browse.revision(), self._scans.ended, scanning)
            resting = scanning and time.monotonic() < self._rest_until
            if state != self._drawn_for and not (resting or self.jobs.busy):
                self._drawn_for = state
                self.jobs.submit(afresh=False)
            return self._map


# Having today's mixes made, in a process of their own so that no music waits for them.


class Mixer:
    def __init__(self, library: Library) -> None:
        self.jobs = Jobs("mix", library.folder)
        self._library = library
        self._lock = threading.Lock()
        self._made_for: tuple[date, int] | None = None

    def current(self) -> list[Mix]:
        """Return those that there are at once, and start on any that the day may lack."""
        mixes, state = self._library.daily.stored(), (date.today(), self._library.browse.revision())
        with self._lock:
            if mixes and not self._made_for:  # The daily refresh sees to those of an earlier run.
                self._made_for = state
            # They last all day, so they wait for the rest of the music that a scan is adding.
            is_due = state != self._made_for and not self._library.scanner.is_scanning()
            if is_due and self._library.count():
                self._made_for = state
                self.jobs.submit()
        return mixes


# All that one server holds.


class Services:
    def __init__(
        self, library: Library, access: Access, phone: LanListener, quit: Callable[[], None]
    ) -> None:
        self.library, self.access, self.phone, self.quit = library, access, phone, quit
        self.started = time.time()
        self.duplicates = Jobs("find_duplicates", library.folder)
        self.syncs = Jobs("sync", library.folder)
        self.installs = Jobs("install_model", library.folder, self._heard_of_install)
        self.scans = Jobs("scan", library.folder)
        self.mapper = Mapper(library, self.scans)
        self.mixer = Mixer(library)
        self.scheduler = Scheduler(library, self.scans)

    def scan(self, paths: Sequence[Path], *, retry: bool = False) -> None:
        """The paths are the library's at once, so they stay even if their scan never begins."""
        if paths:
            with suppress(LibraryError):  # The scan will say what is wrong with the library.
                self.library.scanner.remember_folders(paths)
        self.scans.submit(paths=list(map(str, paths)), retry=retry)

    def rescan(self) -> None:
        if self.library.folders():
            self.scan([])

    def _heard_of_install(self, news: dict[str, Any]) -> None:
        if "installed" in news:
            self.rescan()

    def close(self) -> None:
        self.scheduler.stop()
        # Scans come last, since the others can start one.
        others = self.syncs, self.installs, self.duplicates, self.mixer.jobs, self.mapper.jobs
        for jobs in (*others, self.scans):
            jobs.stop()
