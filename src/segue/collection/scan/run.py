"""Handing jobs to workers, and their results to the recorder."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from itertools import islice
from typing import Protocol

from segue.collection.scan.jobs import Job, Outcome, WorkerLostError
from segue.collection.scan.recorder import Recorder
from segue.errors import SegueError

_JOBS_AHEAD = 2000  # Other workers go on this far past a slow file.
_COMMIT_SECONDS = 1.0
_SLOWEST_BYTES_A_SECOND = 1e6


class Workers(Protocol):
    def submit(self, job: Job, timeout: float) -> Future[Outcome]: ...

    def result(self, future: Future[Outcome]) -> Outcome:
        """Return the outcome, or raise TimeoutError, WorkerLostError or what the job raised."""

    def close(self) -> None: ...


def run(
    jobs: list[Job],
    workers: Workers,
    recorder: Recorder,
    timeout: float,
    progress: Callable[[int, int], None],
) -> None:
    """Record results in the order of the jobs, so that a library never depends on timing."""
    done, total = 0, len(jobs)
    while jobs:
        batch: list[tuple[Job, Outcome]] = []
        due = time.monotonic() + _COMMIT_SECONDS
        try:
            for job, future in _submitted(jobs, workers, timeout):
                while time.monotonic() >= due or not wait([future], _COMMIT_SECONDS / 4).done:
                    if time.monotonic() >= due:
                        finished, batch = batch, []
                        recorder.record(finished)
                        due = time.monotonic() + _COMMIT_SECONDS
                    progress(done, total)
                if outcome := _outcome(job, future, workers):
                    batch.append((job, outcome))
                else:
                    recorder.second_tries.append(job._replace(second_try=True))
                done += 1
                progress(done, total)
        finally:
            recorder.record(batch)
        jobs, recorder.second_tries = sorted(recorder.second_tries, key=lambda job: job.path), []
        total += len(jobs)


def _submitted(
    jobs: Iterable[Job], workers: Workers, timeout: float
) -> Iterator[tuple[Job, Future[Outcome]]]:
    started = (
        (job, workers.submit(job, timeout + job.stamp[0] / _SLOWEST_BYTES_A_SECOND)) for job in jobs
    )
    ahead = deque(islice(started, _JOBS_AHEAD))
    while ahead:
        yield ahead.popleft()
        ahead.extend(islice(started, 1))


def _outcome(job: Job, future: Future[Outcome], workers: Workers) -> Outcome | None:
    """Return None if the job deserves a second try."""
    try:
        return workers.result(future)
    except WorkerLostError:
        return Outcome(failure="it crashed the decoder") if job.second_try else None
    except TimeoutError:
        return Outcome(failure="it took too long; try: segue add --retry --timeout 3600")
    except SegueError:
        raise
    except Exception as error:  # noqa: BLE001 (no one file may end a scan)
        return Outcome(failure=f"its analysis failed: {type(error).__name__}: {error}")
