"""Bringing the library up to date after MPD's database, without holding up the radio."""

from pathlib import Path
from queue import SimpleQueue

from segue.collection.index.cache import IndexCache
from segue.jobs import JobReport, JobRunner
from segue.reports import Tell


class Rescanner:
    """Scans what has been added to the library and lies in MPD's music folder, as a job."""

    def __init__(self, indexes: IndexCache, folder: Path, say: Tell) -> None:
        self._folder, self._say = folder, say
        self._outcomes: SimpleQueue[str] = SimpleQueue()
        self._runner = JobRunner(indexes.store.folder)
        self._scans = self._runner.queue("follow_mpd")
        self._scans.listeners.append(self._on_report)

    def request(self) -> None:
        """Ask for a scan. Requests that come during one are all met by one more."""
        self._scans.submit(music_folder=str(self._folder))

    def has_finished(self) -> bool:
        """Return whether a scan has ended since the last call, and say what it found."""
        lines = [self._outcomes.get() for _ in range(self._outcomes.qsize())]
        for line in filter(None, lines):
            self._say(line)
        return bool(lines)

    def close(self) -> None:
        """Stop any scan that is under way. It keeps what it has."""
        self._runner.close()

    def _on_report(self, report: JobReport) -> None:
        if "error" in report:
            self._outcomes.put(f"Could not scan MPD's new music: {report['error']}")
        elif "counts" in report:
            found = ", ".join(f"{n:,} {kind}" for kind, n in report["counts"].items() if n)
            self._outcomes.put(found and f"Followed MPD's update: {found}.")
