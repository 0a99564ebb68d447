"""Bringing the library up to date after MPD's database, without holding up the radio."""

import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from segue.collection.index.cache import IndexCache
from segue.collection.scanner import Scanner
from segue.errors import SegueError, reason

_RETRY_SECONDS = 2


class _StoppedError(Exception):
    pass


class Rescanner:
    """It scans only what has been added to the library, and lies in MPD's music folder."""

    def __init__(self, indexes: IndexCache, folder: Path, say: Callable[[str], None]) -> None:
        self._store, self._scanner = indexes.store, Scanner(indexes)
        self._folder, self._say = folder, say
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._ended: SimpleQueue[str | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def request(self) -> None:
        """Requests that come during a scan are all met by one more."""
        self._wanted.set()

    def has_finished(self) -> bool:
        """Return whether a scan has ended since the last call, and say what it found."""
        lines = [self._ended.get() for _ in range(self._ended.qsize())]
        for line in filter(None, lines):
            self._say(line)
        return bool(lines)

    def close(self) -> None:
        """A scan that is under way stops, and keeps what it has."""
        self._closing.set()
        self._wanted.set()
        self._thread.join()

    def _work(self) -> None:
        while self._wanted.wait() and not self._closing.is_set():
            self._wanted.clear()
            try:
                self._ended.put(self._scan_in_turn())
            except _StoppedError:
                return
            except (SegueError, OSError) as error:
                self._ended.put(f"Could not scan MPD's new music: {reason(error)}.")

    def _scan_in_turn(self) -> str | None:
        """Another scan may have listed its files before these came, so it cannot stand in."""
        while True:
            try:
                if not self._scanner.is_scanning():
                    return self._scan()
            except SegueError:
                if not self._scanner.is_scanning():
                    raise
            if self._closing.wait(_RETRY_SECONDS):
                raise _StoppedError

    def _scan(self) -> str | None:
        roots, folder = self._store.files.roots(), self._folder
        is_covered = any(map(folder.is_relative_to, roots))
        paths = [folder] if is_covered else [root for root in roots if root.is_relative_to(folder)]
        if not paths:
            return None
        missing = self._store.tracks.count(missing=True)
        # One worker leaves the other cores to MPD.
        report = self._scanner.add(paths, jobs=1, finish=False, progress=self._go_on)
        gone = max(0, report.missing - missing)
        counts = {"new": report.new, "changed": report.updated, "gone": gone}
        news = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        return f"Followed MPD's update: {news}." if news else None

    def _go_on(self, done: int, total: int) -> None:
        if self._closing.is_set():
            raise _StoppedError
