"""The table of background jobs, and the process that does one. `segue.jobs` starts it.

A job is a function of the library, of a way to report, and of the options that it was given.
"""

import _thread
import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from segue.collection import SCAN_TIMEOUT
from segue.errors import SegueError, on_page, reason
from segue.jobs import CRASHED
from segue.library import Library
from segue.reports import OnProgress, log_fault, log_to_terminal
from segue.track import Track

log = logging.getLogger("segue.library.worker")  # Its __name__ is "__main__" when it runs.

Reporter = Callable[..., None]
"""Sends its keywords to the job's queue, as one report."""

_PROGRESS_SECONDS = 0.2
_RETRY_TIMEOUT = 3600.0


def _scan(
    library: Library,
    report: Reporter,
    paths: Sequence[str] = (),
    retry: bool = False,
    changed: Sequence[str] = (),
) -> None:
    """Scan the paths that have `changed`, or else `paths`, or else all folders."""
    with library.scanner.turn() as scanner:
        lost = set(library.browse.missing_ids())
        known = library.count() + len(lost)
        if changed:
            found = scanner.catch_up(changed, _progress(report))
        else:
            timeout = _RETRY_TIMEOUT if retry else SCAN_TIMEOUT
            found = scanner.add(paths, retry=retry, timeout=timeout, progress=_progress(report))
        missing = set(library.browse.missing_ids())
        tally = {
            "new": found.new,
            "added": max(0, library.count() + len(missing) - known),
            "updated": found.updated,
            "vanished": len(missing - lost),
            "returned": len(lost - missing),
        }
    report(tally=tally, failed=len(library.failures()))


def _follow_mpd(library: Library, report: Reporter, music_folder: str) -> None:
    """Scan what has been added to the library and lies in MPD's music folder."""
    counts, folder = {}, Path(music_folder)
    # Another scan may have listed its files before these came, so it cannot stand in.
    with library.scanner.turn() as scanner:
        roots, missing = library.folders(), library.count(missing=True)
        is_covered = any(map(folder.is_relative_to, roots))
        if paths := [folder] if is_covered else [it for it in roots if it.is_relative_to(folder)]:
            found = scanner.add(paths, jobs=1, finish=False)  # The other cores are left to MPD.
            gone = max(0, found.missing - missing)
            counts = {"new": found.new, "changed": found.updated, "gone": gone}
    report(counts=counts)


def _watch(library: Library, report: Reporter) -> None:
    for paths in library.changes():
        report(changed=list(map(str, paths)))


def _find_duplicates(library: Library, report: Reporter) -> None:
    def described(track: Track) -> dict[str, Any]:
        fields = "name", "tagged", "duration", "codec", "bitrate", "size", "start"
        return {name: getattr(track, name) for name in fields} | {"path": str(track.path)}

    groups = library.duplicates(progress=_progress(report))
    report(groups=[list(map(described, group)) for group in groups])


def _install_model(library: Library, report: Reporter) -> None:
    library.install_model(progress=_progress(report))
    report(installed=True)


def _sync(library: Library, report: Reporter, server: int) -> None:
    report(lines=library.sync(server, progress=_progress(report)).lines())


def _draw_map(library: Library, report: Reporter, afresh: bool) -> None:
    library.browse.draw_map(afresh=afresh)


def _make_mixes(library: Library, report: Reporter) -> None:
    library.schedule.make_mixes()


def _refresh(library: Library, report: Reporter) -> None:
    for message in library.refresh_all():
        log.warning("%s", message)


def _progress(report: Reporter) -> OnProgress:
    due = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_SECONDS
            report(done=done, total=total)

    return progress


class JobKind(NamedTuple):
    run: Callable[..., None]
    shown: Literal["page", "terminal", "log"]
    """Where its error is read. One that no caller shows is logged as a warning."""


JOBS = {
    "scan": JobKind(_scan, "page"),
    "follow_mpd": JobKind(_follow_mpd, "terminal"),
    "watch": JobKind(_watch, "log"),
    "find_duplicates": JobKind(_find_duplicates, "page"),
    "install_model": JobKind(_install_model, "page"),
    "sync": JobKind(_sync, "page"),
    "draw_map": JobKind(_draw_map, "page"),
    "make_mixes": JobKind(_make_mixes, "page"),
    "refresh": JobKind(_refresh, "log"),
}


def main() -> None:
    """Do the job that standard input orders, until it ends or that input is closed."""
    # A program that was started in the background inherits an order to ignore interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(os, "nice"):
        os.nice(5)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            report = _detach_stdout()
            if line := sys.stdin.readline():
                order = json.loads(line)
                log_to_terminal(verbose=order["verbose"])
                threading.Thread(target=_stop_at_end, args=[_detach_stdin()], daemon=True).start()
                _run(order["kind"], order["folder"], order["options"], report)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run(kind: str, folder: str, options: dict[str, Any], report: Reporter) -> None:
    job = JOBS[kind]
    on_page.set(job.shown == "page")
    try:
        with Library(folder) as library:
            job.run(library, report, **options)
    except (SegueError, OSError) as error:
        problem = str(error)
        if isinstance(error, OSError):
            problem = f"{error.filename or 'Cannot go on'}: {reason(error)}."
        report(error=problem)  # If the caller has gone, this raises and nothing is logged.
        if job.shown == "log":
            log.warning("%s", problem)
        log.info("The %s job failed.", kind, exc_info=True)
    except Exception:  # noqa: BLE001
        log_fault(log, f"The {kind} job failed.")
        report(error=CRASHED)


def _detach_stdout() -> Reporter:
    """Keep the caller's pipe for reports, and send what any library prints to standard error."""
    pipe = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def report(**values: Any) -> None:
        with open(pipe, "w", closefd=False) as file:
            print(json.dumps(values), file=file)

    return report


def _detach_stdin() -> int:
    """Return the caller's pipe under a new descriptor, and leave standard input empty.

    On Windows, loading SciPy's DLLs queries standard input, and hangs while a thread reads it.
    """
    pipe = os.dup(sys.stdin.fileno())
    with open(os.devnull, "rb") as empty:
        os.dup2(empty.fileno(), sys.stdin.fileno())
    return pipe


def _stop_at_end(pipe: int) -> None:
    """Interrupt the job when the pipe closes: the caller has stopped it, or has died."""
    while os.read(pipe, 1):
        pass
    _thread.interrupt_main()


if __name__ == "__main__":
    main()
