"""From folders of files to stored tracks."""

import gc
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from segue.errors import InputError
from segue.methods.contract import Method
from segue.scan.earlier_states import absorb_earlier_states
from segue.scan.examine import Examiner
from segue.scan.plan import Plan
from segue.scan.recorder import Recorder, Report
from segue.scan.roots import choose_roots
from segue.scan.run import Workers, run
from segue.scan.walk import walk
from segue.store import Store
from segue.store.files import RETRY
from segue.text import chosen_code_page
from segue.track import Failure


def scan(
    store: Store,
    method: Method,
    paths: Iterable[str | os.PathLike[str]],
    *,
    jobs: int | None,
    cluster: str | None,
    exclude: Sequence[str],
    reset_excludes: bool,
    retry: bool,
    timeout: float,
    progress: Callable[[int, int], None],
) -> Report:
    """Bring the store up to date with the files. `Library.add` describes the options."""
    if (jobs is not None and jobs < 1) or not timeout > 0:
        raise InputError("The number of jobs and the time-out must be above zero.")
    code_page = chosen_code_page()
    with store.scan_lock.hold():
        roots = choose_roots(store, paths, exclude, reset_excludes)
        plan = _plan(store, method, roots, retry, code_page)
        if _take_back_returned(store, plan):
            plan = _plan(store, method, roots, retry, code_page)
        report = _report_of_unchanged(plan)
        recorder = Recorder(store, method, report)
        with store.transaction():
            store.locations.set_missing(plan.gone, True)
            # If this scan dies, the next must know that these images are not yet divided anew.
            for job in plan.redivided:
                store.files.note(job.path, RETRY, job.sheet)
            recorder.record(plan.settled)
        if plan.jobs:
            progress(0, len(plan.jobs))
            examiner = Examiner(method.name, store.descriptions.heads(method.descriptors))
            with closing(_workers(examiner, len(plan.jobs), jobs, cluster)) as workers:
                run(plan.jobs, workers, recorder, timeout, progress)
            absorb_earlier_states(store)
            store.prune()
        report.missing = store.tracks.count(missing=True)
    return report


def _plan(store: Store, method: Method, roots: list[Path], retry: bool, code_page: str) -> Plan:
    # This makes several tuples a file and no cycle. Collecting meanwhile only slows a rescan.
    collecting = gc.isenabled()
    gc.disable()
    try:
        known = {}
        for root in roots:
            known.update(store.files.known(root, method.descriptors))
        found = walk(roots, store.files.roots())
        return Plan(found, known, set(roots), retry=retry, code_page=code_page)
    finally:
        if collecting:
            gc.enable()


def _take_back_returned(store: Store, plan: Plan) -> bool:
    """Return whether more must be read: a file that seemed to have moved may be back beside it."""
    with store.transaction():
        returned = [path for path, file in plan.unchanged.items() if file.missing]
        store.locations.set_missing(returned, False)
        return bool(returned) and store.locations.reopen_uncompared()


def _report_of_unchanged(plan: Plan) -> Report:
    files = plan.unchanged
    return Report(
        examined=len(plan.jobs),
        unchanged=sum([file.tracks or 0 for file in files.values()]),
        failures=[Failure(Path(os.fsdecode(p)), f.failure) for p, f in files.items() if f.failure],
    )


def _workers(examiner: Examiner, files: int, jobs: int | None, cluster: str | None) -> Workers:
    if cluster:
        from segue.scan.cluster import Cluster

        return Cluster(examiner, cluster)
    from loky import cpu_count

    from segue.scan.pool import WorkerPool

    return WorkerPool(examiner, min(files, jobs or cpu_count()))
