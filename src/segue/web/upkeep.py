"""What a server does unasked: following the music folders, and the daily refresh."""

import sys
import threading
from datetime import date
from pathlib import Path
from typing import Any

from segue.text import one_line
from segue.web.jobs import Jobs

CHECK_SECONDS = 5.0
_CHECKS_BEFORE_RESTART = 12


class Upkeep:
    def __init__(self, folder: Path, scans: Jobs) -> None:
        self._scans = scans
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
        refreshed, checks = None, 0
        while not self._stopping.is_set():
            if watch and not self._watcher.busy and checks % _CHECKS_BEFORE_RESTART == 0:
                self._watcher.submit()
            is_looking = self._watcher.busy and not self._has_looked
            if refreshed != date.today() and not (is_looking or self._scans.busy):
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
