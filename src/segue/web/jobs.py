"""Long jobs, each in a process of its own, so that none can hold up a request."""

import json
import os
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from segue.errors import InputError

_MOST_WAITING = 100
_SECONDS_TO_STOP = 5


class Jobs:
    """Runs jobs of one kind, one after another. Safe to share between threads."""

    def __init__(
        self,
        kind: str,
        folder: Path,
        listener: Callable[[dict[str, Any]], None] = lambda news: None,
    ) -> None:
        self.news: dict[str, Any] = {}
        """What the current job has reported, or else the last."""

        self.options: dict[str, Any] = {}
        """What that job was submitted with."""

        self.ended = 0
        """How many jobs have ended."""

        self.busy = False
        self._kind, self._folder, self._listener = kind, folder, listener
        self._waiting: deque[dict[str, Any]] = deque()
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def state(self) -> tuple[bool, int, dict[str, Any]]:
        """Return `busy`, `ended` and `news`, all of one moment."""
        with self._lock:
            return self.busy, self.ended, self.news

    def submit(self, **options: Any) -> None:
        with self._lock:
            if len(self._waiting) >= _MOST_WAITING:
                raise InputError("Too many jobs are waiting. Try again when they have ended.")
            if options not in self._waiting:
                self._waiting.append(options)
            if not self.busy:
                self._start_next()

    def gather(self, option: str, values: list[str]) -> None:
        """Submit a job with one option, or add to the values of such a job that is waiting."""
        with self._lock:
            job = next((each for each in self._waiting if option in each), None)
            if job is None:
                self._waiting.append(job := {option: []})
            job[option] = sorted({*job[option], *values})
            if not self.busy:
                self._start_next()

    def stop(self) -> None:
        """End the current job, which keeps what it has done, and drop those that wait."""
        with self._lock:
            self._waiting.clear()
            process, self._process = self._process, None
        if process and process.stdin:
            with suppress(BrokenPipeError):
                process.stdin.close()
            try:
                process.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()

    def _start_next(self) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "segue.web.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the server, which then stops the job in order.
        )
        assert process.stdin
        self.options = self._waiting.popleft()
        order = json.dumps([self._kind, str(self._folder), self.options])
        with suppress(BrokenPipeError):
            process.stdin.write(f"{order}\n".encode())
            process.stdin.flush()
        # Jobs in a row look like one to a page, so what they count adds up.
        tally = self.news.get("tally") if self.busy else None
        self._process, self.news, self.busy = process, {"tally": tally} if tally else {}, True
        threading.Thread(target=self._follow, args=[process], daemon=True).start()

    def _follow(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(BrokenPipeError), process:
            for line in process.stdout or ():
                if "tally" in (news := json.loads(line)):
                    news["tally"] = Counter(news["tally"])
                    news["tally"].update(self.news.get("tally", {}))
                self.news = self.news | news
                self._listener(news)
            process.wait()
        with self._lock:
            if process is not self._process:
                self.news = self.news | {"stopped": True}
            elif process.returncode:
                self.news = {"error": "It stopped by accident. Try again."}
            self.ended += 1
            if self._waiting:
                self._start_next()
            else:
                self.busy = False
