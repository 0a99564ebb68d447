"""The process that does a long job for the server, and those jobs."""

import _thread
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from segue.collection import SCAN_TIMEOUT
from segue.errors import SegueError, on_page, reason
from segue.library import Library
from segue.track import Track

# The long jobs that the page's Library section starts. `worker` runs them, and gives `report`.

Report = Callable[..., None]

_REPORT_SECONDS = 0.2
_RETRY_TIMEOUT = 3600.0


def scan(
    library: Library,
    report: Report,
    paths: Sequence[str] = (),
    retry: bool = False,
    changed: Sequence[str] = (),
) -> None:
    while library.scanner.is_scanning():  # By another process, such as a command in a terminal.
        time.sleep(_REPORT_SECONDS)
    lost, known = _missing(library), library.count() + library.count(missing=True)
    if changed:
        found = library.catch_up(changed, _progress(report))
    else:
        timeout = _RETRY_TIMEOUT if retry else SCAN_TIMEOUT
        found = library.add(paths, retry=retry, timeout=timeout, progress=_progress(report))
    missing = _missing(library)
    tally = {
        "new": found.new,
        "added": max(0, library.count() + len(missing) - known),
        "updated": found.updated,
        "vanished": len(missing - lost),
        "returned": len(lost - missing),
    }
    report(tally=tally, failed=len(library.failures()))


def find_duplicates(library: Library, report: Report) -> None:
    groups = library.duplicates(progress=_progress(report))
    report(groups=[list(map(_copy, group)) for group in groups])


def install_model(library: Library, report: Report) -> None:
    library.install_model(progress=_progress(report))
    report(installed=True)


def sync(library: Library, report: Report, server: int) -> None:
    report(lines=library.sync(server, progress=_progress(report)).lines())


def _missing(library: Library) -> set[int]:
    return set(library.browse.missing_ids())


def _copy(track: Track) -> dict[str, Any]:
    fields = "name", "tagged", "duration", "codec", "bitrate", "size", "start"
    return {name: getattr(track, name) for name in fields} | {"path": str(track.path)}


def _progress(report: Report) -> Callable[[int, int], None]:
    due = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _REPORT_SECONDS
            report(done=done, total=total)

    return progress


JOBS: dict[str, Callable[..., None]] = {
    job.__name__: job for job in (scan, find_duplicates, install_model, sync)
}


# The process that does a long job for the server: see `jobs`. It reports in lines of JSON.

_REPORTS = os.dup(sys.stdout.fileno())


def draw(library: Library, afresh: bool) -> None:
    library.browse.draw_map(afresh=afresh)


def mix(library: Library) -> None:
    library.mixes()


def watch(library: Library) -> None:
    for paths in library.changes():
        _report(changed=list(map(str, paths)))


def refresh(library: Library) -> None:
    if library.count():  # With all the music unplugged, the lists stay as they are.
        for message in library.refresh_all():
            _report(notice=message)


def _report(**news: Any) -> None:
    with open(_REPORTS, "w", closefd=False) as pipe:
        print(json.dumps(news), file=pipe)


def _detach_stdin() -> int:
    """Return the server's pipe under a new descriptor, and leave standard input empty.

    On Windows, loading SciPy's DLLs queries standard input, and hangs while a thread reads it.
    """
    pipe = os.dup(sys.stdin.fileno())
    with open(os.devnull, "rb") as empty:
        os.dup2(empty.fileno(), sys.stdin.fileno())
    return pipe


def _stop_with_server(pipe: int) -> None:
    """The server closes this pipe to stop the job, and so does the server's death."""
    while os.read(pipe, 1):
        pass
    _thread.interrupt_main()


def _main() -> None:
    # A program that was started in the background inherits a deaf ear for interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(os, "nice"):
        os.nice(5)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints is no report.
    job, folder, options = json.loads(sys.stdin.readline())
    threading.Thread(target=_stop_with_server, args=[_detach_stdin()], daemon=True).start()
    jobs: dict[str, Callable[..., None]] = {
        "draw": draw,
        "mix": mix,
        "watch": watch,
        "refresh": refresh,
    }
    jobs |= {name: partial(each, report=_report) for name, each in JOBS.items()}
    on_page.set(job not in ("watch", "refresh"))  # What those two say is printed.
    try:
        with Library(folder) as library:
            jobs[job](library, **options)
    except SegueError as error:
        _report(error=str(error))
    except OSError as error:
        _report(error=f"{error.filename or 'Cannot go on'}: {reason(error)}.")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            _main()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
