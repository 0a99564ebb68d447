"""What a server does unasked: following the music folders, and the daily refresh and uploads."""

import sys
import threading
from datetime import date
from typing import Any

from segue.errors import LibraryError
from segue.library import Library
from segue.text import one_line
from segue.web.jobs import Jobs

CHECK_SECONDS = 5.0
_CHECKS_BEFORE_RESTART = 12


class Scheduler:
    def __init__(self, library: Library, scans: Jobs) -> None:
        self._library, self._scans, folder = library, scans, library.folder
        # In a process, since a large or slow folder takes long to watch, and holds up all threads.
        self._watcher = Jobs("watch", folder, self._heard)
        self._refresher = Jobs("refresh", folder, self._heard)
        self._has_looked = False
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, *, watch: bool) -> None:
        self._thread = threading.Thread(target=self._run, args=[watch], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()
        self._watcher.stop()
        self._refresher.stop()

    def _run(self, watch: bool) -> None:
        """It keeps looking at the date, since a timer stands still while a laptop sleeps."""
        refreshed, checks, retries = None, 0, _Retries()
        while not self._stopping.is_set():
            if watch and not self._watcher.busy and checks % _CHECKS_BEFORE_RESTART == 0:
                self._watcher.submit()
            is_looking = self._watcher.busy and not self._has_looked
            if not (is_looking or self._scans.busy or self._refresher.busy):
                if refreshed != date.today():
                    retries = _Retries()
                if retries.is_time(_servers_due(self._library)) or refreshed != date.today():
                    refreshed = date.today()
                    self._refresher.submit()
            checks += 1
            self._stopping.wait(CHECK_SECONDS)

    def _heard(self, news: dict[str, Any]) -> None:
        for message in filter(None, [news.get("error"), news.get("notice")]):
            print(f"segue: {one_line(message)}", file=sys.stderr, flush=True)
        if "changed" in news and not self._stopping.is_set():
            if news["changed"]:
                self._scans.gather("changed", news["changed"])
            self._has_looked = True


class _Retries:
    """A media server that is down, as when both start at once, is tried ever more seldom."""

    def __init__(self) -> None:
        self._tried: set[int] = set()
        self._waited, self._wait = 0, _CHECKS_BEFORE_RESTART

    def is_time(self, due: set[int]) -> bool:
        """Call it at each check. One that is newly due does not wait."""
        self._waited += 1
        is_new, self._tried = bool(due - self._tried), due
        if not (is_new or (due and self._waited >= self._wait)):
            return False
        self._waited, self._wait = 0, _CHECKS_BEFORE_RESTART if is_new else 2 * self._wait
        return True


def _servers_due(library: Library) -> set[int]:
    try:
        return {each.id for each in library.servers.due() if library.count()}
    except LibraryError:
        return set()
