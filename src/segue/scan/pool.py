"""Workers on this machine."""

import os
import threading
import time
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from functools import partial

import numpy as np
from loky.backend.context import LokyContext
from loky.backend.process import LokyProcess
from pebble import ProcessExpired, ProcessPool

from segue.errors import SegueError
from segue.scan.examine import Examiner
from segue.scan.jobs import Job, Outcome, WorkerLostError

# Threads in each worker's linear algebra would only fight the other workers for the cores.
_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
) | {"PYTHONSAFEPATH": "1"}  # Never import from the folder that the user happens to be in.

_examiner: Examiner


class _Context(LokyContext):  # type: ignore[misc]
    """Unlike fork this is safe beside threads, and unlike spawn it reruns no caller's script."""

    Process = partial(LokyProcess, env=_ENVIRONMENT)


class Pool:
    def __init__(self, examiner: Examiner, size: int) -> None:
        self._pool = ProcessPool(
            size, initializer=_start, initargs=(examiner, os.getpid()), context=_Context()
        )

    def submit(self, job: Job, timeout: float) -> Future[Outcome]:
        try:
            return self._pool.schedule(_examine, [job], timeout=timeout)
        except RuntimeError as error:
            raise _stopped() from error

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


def _stopped() -> SegueError:
    return SegueError("The workers were stopped. Run the scan again: it carries on from here.")


def _start(examiner: Examiner, parent: int) -> None:
    global _examiner
    _examiner = examiner
    if hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    # Once it has freed a large block, glibc keeps smaller ones for reuse rather than asking the
    # kernel for fresh pages each time. That takes a third off the cost of a track.
    np.empty(30 << 20, np.uint8)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)


def _examine(job: Job) -> Outcome:
    return _examiner(job)
