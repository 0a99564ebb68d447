"""The long jobs that the page's Library section starts. `worker` runs them, and gives `report`."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from segue.library import TIMEOUT, Library
from segue.track import Track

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
    while library.is_scanning():  # By another process, such as a command in a terminal.
        time.sleep(_REPORT_SECONDS)
    lost, known = _missing(library), library.count() + library.count(missing=True)
    if changed:
        found = library.catch_up(changed, _progress(report))
    else:
        timeout = _RETRY_TIMEOUT if retry else TIMEOUT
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
    return set(library.missing_ids())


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
