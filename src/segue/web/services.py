"""What one server holds, and the background work that it starts unasked."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from segue.errors import LibraryError, SegueError
from segue.jobs import JobReport, JobRunner
from segue.library import Library
from segue.maps import Map
from segue.reports import log_fault
from segue.web.guard import Access
from segue.web.phone import LanListener

log = logging.getLogger(__name__)

CHECK_SECONDS = 5.0
_CHECKS_BEFORE_NEW_WATCHER = 12
_REST_DURING_SCAN = 10.0
_REST_A_TRACK = 0.001
"""Seconds from one drawing to the next while a scan keeps the map out of date."""


class Services:
    """All that a route can use."""

    def __init__(
        self,
        library: Library,
        jobs: JobRunner,
        access: Access,
        phone: LanListener,
        quit: Callable[[], None],
    ) -> None:
        self.library, self.access, self.phone, self.quit = library, access, phone, quit
        self.started = time.time()
        self.scans = jobs.queue("scan")
        self.syncs = jobs.queue("sync")
        self.duplicates = jobs.queue("find_duplicates")
        self.mixes = jobs.queue("make_mixes")
        self.installs = jobs.queue("install_model")
        self.installs.listeners.append(self._on_install_report)
        self.mapper = Mapper(library, jobs)
        self.scheduler = Scheduler(library, jobs)
        self._jobs = jobs

    def scan(self, paths: Sequence[Path], *, retry: bool = False) -> None:
        """Queue a scan. The paths are the library's at once, even if it never begins."""
        if paths:
            with suppress(LibraryError):  # The scan will say what is wrong with the library.
                self.library.scanner.remember_folders(paths)
        self.scans.submit(paths=list(map(str, paths)), retry=retry)

    def rescan(self) -> None:
        if self.library.folders():
            self.scan([])

    def make_mixes_if_due(self) -> None:
        """Start on today's mixes. They last all day, so they wait for a scan to add its music."""
        library = self.library
        is_busy = self.mixes.status.running or library.scanner.is_scanning()
        if not is_busy and library.schedule.claim_mixes():
            self.mixes.submit()

    def close(self) -> None:
        self.scheduler.stop()
        self._jobs.close()

    def _on_install_report(self, report: JobReport) -> None:
        if "installed" in report:
            self.rescan()


class Scheduler:
    """A thread that follows the music folders, and starts the daily refresh when it is due."""

    def __init__(self, library: Library, jobs: JobRunner) -> None:
        self._library = library
        self._scans, self._refreshes = jobs.queue("scan"), jobs.queue("refresh")
        # A job, since a large or slow folder takes long to watch, and would hold up all threads.
        self._watcher = jobs.queue("watch")
        self._watcher.listeners.append(self._on_watcher_report)
        self._has_listed_folders = False
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, *, watch: bool) -> None:
        self._thread = threading.Thread(target=self._run, args=[watch], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def check(self, *, watch: bool = False) -> None:
        """Start the refresh if it is due and no scan is to come. With `watch`, start a watcher."""
        if watch and not self._watcher.status.running:
            self._watcher.submit()
        is_scan_to_come = self._watcher.status.running and not self._has_listed_folders
        is_busy = is_scan_to_come or self._scans.status.running or self._refreshes.status.running
        if not is_busy and self._library.schedule.claim_refresh():
            self._refreshes.submit()

    def _run(self, watch: bool) -> None:
        """Check every few seconds, since a long timer stands still while a laptop sleeps."""
        checks, last_problem = 0, ""
        while not self._stopping.is_set():
            try:
                self.check(watch=watch and checks % _CHECKS_BEFORE_NEW_WATCHER == 0)
                last_problem = ""
            except Exception as error:  # noqa: BLE001
                if repr(error) != last_problem:
                    _log_failed_check(error)
                last_problem = repr(error)
            checks += 1
            self._stopping.wait(CHECK_SECONDS)

    def _on_watcher_report(self, report: JobReport) -> None:
        if "changed" in report:
            if report["changed"]:
                self._scans.gather("changed", report["changed"])
            self._has_listed_folders = True


def _log_failed_check(error: Exception) -> None:
    if isinstance(error, SegueError):
        log.warning("Could not see what is due. %s", error)
    else:
        log_fault(log, "Could not see what is due.")


class Mapper:
    """Keeps the map up to date while someone looks at it."""

    def __init__(self, library: Library, jobs: JobRunner) -> None:
        self.drawings = jobs.queue("draw_map")
        self._library, self._scans = library, jobs.queue("scan")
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
            if self._read_after != (ended := self.drawings.status.ended):
                self._map, self._read_after = self._library.browse.map(), ended
                tracks = len(self._map.ids) if self._map else 0
                if ended and tracks:
                    self._rest_until = time.monotonic() + _REST_DURING_SCAN + _REST_A_TRACK * tracks
            scanning = self._library.scanner.is_scanning()
            # A scan that only finds new tags leaves the revision alone, but changes the colours.
            state = (self._library.browse.revision(), self._scans.status.ended, scanning)
            resting = scanning and time.monotonic() < self._rest_until
            if state != self._drawn_for and not (resting or self.drawings.status.running):
                self._drawn_for = state
                self.drawings.submit(afresh=False)
            return self._map
