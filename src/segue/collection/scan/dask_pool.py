"""Workers on a Dask cluster. They read the music at the same paths; only the caller stores."""

import os
from concurrent.futures import CancelledError, Future

from pebble.concurrent import thread

from segue.collection.scan.worker import Examiner, Job, Outcome, WorkerLostError
from segue.errors import InputError, SegueError

try:
    import distributed
except ImportError as error:
    raise SegueError("--cluster needs Dask. Install Segue with its extra: [cluster]") from error

_CONNECT_SECONDS = 15


class DaskPool:
    def __init__(self, examiner: Examiner, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}.") from error
        # Sent once, as a task, so that the scheduler can restore it when a worker dies.
        self._examiner = self._client.submit(
            Examiner, examiner.method, examiner.known_heads, examiner.weights, pure=False
        )
        self._executor = self._client.get_executor(pure=False)

    def submit(self, job: Job, timeout: float) -> Future[Outcome]:
        future: Future[Outcome] = self._executor.submit(_examine, self._examiner, job, timeout)
        return future

    def result(self, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except distributed.KilledWorker as error:
            raise WorkerLostError from error
        except ImportError as error:
            raise SegueError("Install the same Segue on every worker of the cluster.") from error
        except CancelledError as error:
            raise SegueError("The cluster went away. Scan again to carry on.") from error

    def close(self) -> None:
        self._client.close()


def _examine(examiner: Examiner, job: Job, timeout: float) -> Outcome:
    if not os.path.lexists(job.path):
        return Outcome(failure="a worker of the cluster cannot see it at this path", may_pass=True)
    # The worker is not ours to kill, so a job that hangs is left behind in its thread.
    return thread(examiner.__call__)(job).result(timeout)
