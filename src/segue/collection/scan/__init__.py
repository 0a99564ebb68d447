"""A scan: from folders of files to stored tracks."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

from segue.analysis.methods import Method
from segue.analysis.musicnn.installation import read_weights
from segue.collection.scan.plan import Plan, Unchanged
from segue.collection.scan.recorder import Recorder, ScanReport, absorb_earlier_states
from segue.collection.scan.walk import walk
from segue.collection.scan.worker import Examiner, Job, Outcome, WorkerLostError
from segue.errors import SegueError
from segue.reports import OnProgress
from segue.store import Store
from segue.store.files import RETRY
from segue.text import chosen_code_page
from segue.track import Failure

_JOBS_AHEAD = 2000  # Other workers go on this far past a slow file.
_COMMIT_SECONDS = 1.0
_SLOWEST_BYTES_A_SECOND = 1e6


class Workers(Protocol):
    def submit(self, job: Job, timeout: float) -> Future[Outcome]: ...

    def result(self, future: Future[Outcome]) -> Outcome:
        """Return the outcome, or raise TimeoutError, WorkerLostError or what the job raised."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Scan:
    """A scan of some folders. Hold the scan lock for it. `Library.add` describes the options."""

    store: Store
    roots: list[Path]
    jobs: int | None
    cluster: str | None
    retry: bool
    timeout: float
    progress: OnProgress

    def plan(self, method: Method) -> Plan:
        arguments = self.store, method, self.roots, self.retry, chosen_code_page()
        plan = _plan(*arguments)
        return _plan(*arguments) if _take_back_returned(self.store, plan) else plan

    def carry_out(self, method: Method, plan: Plan, *, resumed: bool) -> ScanReport:
        """Bring the store up to date with the files. If `resumed`, the last scan was cut short."""
        store, report = self.store, _report_of_unchanged(plan)
        recorder = Recorder(store, method, report)
        with store.transaction():
            store.locations.set_missing(plan.gone, True)
            # If this scan dies, the next must know that these images are not yet divided anew.
            for job in plan.redivided:
                store.files.note(job.path, RETRY, job.sheet)
        recorder.record(plan.settled)
        if plan.jobs:
            examiner = self._examiner(method)
            self.progress(0, len(plan.jobs))
            with closing(_workers(examiner, len(plan.jobs), self.jobs, self.cluster)) as workers:
                _run(plan.jobs, workers, recorder, self.timeout, self.progress)
        if plan.jobs or resumed:
            _tidy(store, only_new=plan.is_all_new and not (report.updated or resumed))
        report.missing = store.tracks.count(missing=True)
        return report

    def _examiner(self, method: Method) -> Examiner:
        """Return what workers run. A cluster is sent all its data, but local workers read theirs.

        That is quicker, and loky waits for ever to send more than a pipe holds to a dead worker.
        """
        heads = self.store.descriptions.heads(method.descriptors)
        weights = read_weights(self.store.folder) if method.needs_weights else b""
        if self.cluster:
            return Examiner(method.name, heads.all(), weights)
        return Examiner(method.name, heads, self.store.folder if weights else b"")


def _plan(store: Store, method: Method, roots: list[Path], retry: bool, code_page: str) -> Plan:
    aside = Unchanged(store.files, roots, method.descriptors, code_page)
    found = walk(roots, store.files.roots(), aside.sift)
    return Plan(found, aside, set(roots), retry=retry, code_page=code_page)


def _tidy(store: Store, *, only_new: bool) -> None:
    """Settle albums and replaced tracks. Pruning is slow, and new tracks leave nothing empty."""
    missing = store.tracks.count(missing=True)
    absorb_earlier_states(store)
    store.albums.settle()
    # A new track may have taken the place of a missing one.
    if not only_new or store.tracks.count(missing=True) != missing:
        store.prune()


def _take_back_returned(store: Store, plan: Plan) -> bool:
    """Return whether more must be read: a file that seemed to have moved may be back beside it."""
    with store.transaction():
        returned = [path for path, file in plan.unchanged.items() if file.missing]
        store.locations.set_missing(returned, False)
        return bool(returned) and store.locations.reopen_uncompared()


def _report_of_unchanged(plan: Plan) -> ScanReport:
    files = plan.unchanged
    return ScanReport(
        examined=len(plan.jobs) + sum([file.missing for file in files.values()]),
        unchanged=plan.unchanged_tracks,
        failures=[Failure(Path(os.fsdecode(p)), f.failure) for p, f in files.items() if f.failure],
    )


def _workers(examiner: Examiner, files: int, jobs: int | None, cluster: str | None) -> Workers:
    if cluster:
        from segue.collection.scan.dask_pool import DaskPool

        return DaskPool(examiner, cluster)
    from loky import cpu_count

    from segue.collection.scan.pool import WorkerPool

    return WorkerPool(examiner, min(files, jobs or cpu_count()))


def _run(
    jobs: list[Job],
    workers: Workers,
    recorder: Recorder,
    timeout: float,
    progress: OnProgress,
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
