"""Workers on this machine."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import parent_process, resource_tracker

from loky.backend.context import LokyContext
from loky.backend.process import LokyProcess
from pebble import ProcessExpired, ProcessPool

from segue.collection.scan.worker import Examiner, Job, Outcome, WorkerLostError
from segue.errors import SegueError

# Threads in each worker's linear algebra would only fight the other workers for the cores.
_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
) | {"PYTHONSAFEPATH": "1"}  # Never import from the folder that the user happens to be in.

_examiner: Examiner


class _Context(LokyContext):  # type: ignore[misc]
    """Starts workers. Unlike fork it is safe beside threads, and unlike spawn reruns no script."""

    Process = staticmethod(partial(LokyProcess, env=_ENVIRONMENT))


class WorkerPool:
    def __init__(self, examiner: Examiner, size: int) -> None:
        self._pool = ProcessPool(
            size, initializer=_start, initargs=(examiner, os.getpid()), context=_Context()
        )
        try:
            with _ctrl_c_blocked():
                self._pool.active  # noqa: B018 (asking starts the workers)
        except (OSError, BrokenProcessPool) as error:
            raise _stopped() from error
        self._pending: set[Future[Outcome]] = set()
        threading.Thread(target=self._fail_when_broken, daemon=True).start()

    def submit(self, job: Job, timeout: float) -> Future[Outcome]:
        try:
            future: Future[Outcome] = self._pool.schedule(_examine, [job], timeout=timeout)
        except RuntimeError as error:
            raise _stopped() from error
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def result(self, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except ProcessExpired as error:
            raise WorkerLostError from error
        except BrokenProcessPool as error:
            raise _stopped() from error

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()

    def _fail_when_broken(self) -> None:
        """Fail the queued jobs if workers die as they start. Pebble would leave them waiting."""
        while self._pool.active:
            time.sleep(0.25)
        time.sleep(0.25)  # For a job that was being submitted just then.
        for future in self._pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(BrokenProcessPool())


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Block Ctrl-C in the processes that start meanwhile, or each would print a traceback."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # It would lift the mask when it starts.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _stopped() -> SegueError:
    return SegueError("The workers were stopped. Run the scan again: it carries on from here.")


def _start(examiner: Examiner, parent: int) -> None:
    global _examiner
    _examiner = examiner
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    # Windows goes on reporting a dead parent's id. Only there does loky give a handle to wait on.
    if sys.platform == "win32" and (process := parent_process()):
        process.join()
    else:
        while os.getppid() == parent:
            time.sleep(0.25)
    os._exit(1)


def _examine(job: Job) -> Outcome:
    return _examiner(job)
