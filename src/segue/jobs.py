"""The runner of background jobs. Each job has a process of its own, so none holds up its caller.

The jobs themselves are in `library.worker`. A worker reads its order as one line of JSON, writes
its reports as lines of JSON, and stops when its standard input is closed.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from segue.errors import InputError, reason
from segue.reports import is_verbose, log_fault

log = logging.getLogger(__name__)

WORKER_COMMAND = [sys.executable, "-P", "-m", "segue.library.worker"]
CRASHED = "It stopped by accident. Try again."
_MOST_WAITING = 100
_SECONDS_TO_STOP = 5

JobReport = Mapping[str, Any]
"""What a job says of itself. A failure has an `error`, and a job that was stopped has `stopped`."""


class JobStatus(NamedTuple):
    """A queue at one moment. It describes the job that is running, or else the last."""

    running: bool = False
    ended: int = 0
    """How many of the queue's jobs have ended."""

    options: Mapping[str, Any] = MappingProxyType({})
    report: JobReport = MappingProxyType({})
    """All of the job's reports in one. Jobs in a row look like one, so their `tally` adds up."""


class JobRunner:
    """A library's background jobs, in a queue for each kind. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queues: dict[str, JobQueue] = {}
        self._closed = threading.Event()

    def queue(self, kind: str) -> "JobQueue":
        """Return the queue for one of the worker's `JOBS`."""
        return self._queues.setdefault(kind, JobQueue(kind, self._folder, self._closed))

    def close(self) -> None:
        """Stop all jobs, and start no more."""
        self._closed.set()
        for queue in list(self._queues.values()):
            queue.stop()


class JobQueue:
    """Runs jobs of one kind, one after another. However one ends, the next is started."""

    def __init__(self, kind: str, folder: Path, closed: threading.Event) -> None:
        self.status = JobStatus()
        self.listeners: list[Callable[[JobReport], None]] = []
        """Each is called with every report, on the queue's own thread."""

        self._kind, self._folder, self._closed = kind, folder, closed
        self._waiting: deque[dict[str, Any]] = deque()
        self._worker: _Worker | None = None
        self._lock = threading.Lock()

    def submit(self, **options: Any) -> None:
        """Add a job, unless one with the same options is waiting."""
        with self._lock:
            if len(self._waiting) >= _MOST_WAITING:
                raise InputError("Too many jobs are waiting. Try again when they have ended.")
            if options not in self._waiting:
                self._waiting.append(options)
            self._start()

    def gather(self, option: str, values: list[str]) -> None:
        """Submit a job with one option, or add to the values of such a job that is waiting."""
        with self._lock:
            job = next((each for each in self._waiting if option in each), None)
            if job is None:
                self._waiting.append(job := {option: []})
            job[option] = sorted({*job[option], *values})
            self._start()

    def stop(self) -> None:
        """End the current job, which keeps what it has done, and drop those that wait."""
        with self._lock:
            self._waiting.clear()
            worker = self._worker
        if worker:
            worker.stop()

    def _start(self) -> None:
        if not (self._worker or self._closed.is_set()):
            # The thread comes first, so that the queue stays idle if there can be none.
            threading.Thread(target=self._work, name=f"{self._kind} jobs", daemon=True).start()
            self._take_first(self.status.ended, {})

    def _take_first(self, ended: int, report: JobReport) -> None:
        """Make the first waiting job the current one. Call it under the lock."""
        options = self._waiting.popleft()
        self._worker = _Worker(self._kind, self._folder, options)
        self.status = JobStatus(True, ended, options, report)

    def _work(self) -> None:
        with self._lock:
            worker = self._worker
        while worker:
            for report in worker.run():
                self._receive(report)
            with self._lock:
                ended, tally = self.status.ended + 1, self.status.report.get("tally")
                if self._waiting and not self._closed.is_set():
                    self._take_first(ended, {"tally": tally} if tally else {})
                else:
                    self._worker = None
                    self.status = self.status._replace(running=False, ended=ended)
                worker = self._worker

    def _receive(self, report: JobReport) -> None:
        merged = {**self.status.report, **report}
        if "tally" in report:
            merged["tally"] = Counter(report["tally"])
            merged["tally"].update(self.status.report.get("tally", {}))
        self.status = self.status._replace(report=merged)
        for listener in self.listeners:
            try:
                listener(report)
            except Exception:  # noqa: BLE001
                log_fault(log, f"Could not act on a report of the {self._kind} job.")


class _Worker:
    """The process of one job. One thread runs it, and any other may stop it."""

    def __init__(self, kind: str, folder: Path, options: Mapping[str, Any]) -> None:
        self._kind = kind
        self._order = {"kind": kind, "folder": str(folder), "options": options}
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        self._lock = threading.Lock()

    def run(self) -> Iterator[JobReport]:
        """Yield the job's reports until it has ended. Any failure is a report, and never raised."""
        log.info("The %s job starts.", self._kind)
        try:
            if process := self._start():
                with suppress(BrokenPipeError), process:
                    yield from filter(None, map(self._parse, process.stdout or ()))
                    process.wait()  # Leaving the block would close its input, and so stop it.
                if process.returncode and not self._stopped:
                    log.error("The %s job died, with status %d.", self._kind, process.returncode)
                    yield {"error": CRASHED}
        except Exception as error:
            log.exception("Could not run the %s job: %s.", self._kind, reason(error))
            yield {"error": f"It could not be run: {reason(error)}."}
        if self._stopped:
            yield {"stopped": True}
        log.info("The %s job %s.", self._kind, "was stopped" if self._stopped else "has ended")

    def stop(self) -> None:
        with self._lock:
            self._stopped, process = True, self._process
        if process and process.stdin:
            with suppress(OSError):
                process.stdin.close()
            try:
                process.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes] | None:
        order = json.dumps(self._order | {"verbose": is_verbose()})
        with self._lock:
            if self._stopped:
                return None
            self._process = process = subprocess.Popen(
                WORKER_COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for the caller, which then stops the job.
            )
            assert process.stdin
            with suppress(OSError):  # It has died already, as its status will show.
                process.stdin.write(f"{order}\n".encode())
                process.stdin.flush()
        return process

    def _parse(self, line: bytes) -> JobReport | None:
        """Return a line's report, if it is one. Python's start-up can print other lines."""
        with suppress(ValueError):
            report: JobReport = json.loads(line)
            tally = report.get("tally", {}) if isinstance(report, dict) else None
            if isinstance(tally, dict) and all(isinstance(n, int) for n in tally.values()):
                return report
        log.debug("The %s job wrote a line that is no report: %r", self._kind, line[:200])
        return None
