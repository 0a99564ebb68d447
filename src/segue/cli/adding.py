"""A scan with its progress and its closing count, for `add` and for `--music`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from segue.cli.output import progress_bar, tell
from segue.library import Library
from segue.text import count

_FAILURES_SHOWN = 5


def mention_model(library: Library) -> None:
    if library.scanner.should_mention_model():
        tell("For better matches, and to ask for vocals or sounds, run: segue model install")


def add_quietly(library: Library, paths: Sequence[str], method: str | None, **options: Any) -> None:
    """Say only what has newly failed, since cron sends a mail for any output."""
    known = set(library.failures())
    for failure in library.add(paths, method, **options).failures:
        if failure not in known:
            tell(f"Failed: {failure.path}: {failure.reason}")


def add_music(
    library: Library,
    paths: Sequence[Path | str],
    method: str | None,
    *,
    finish: bool = False,
    **options: Any,
) -> None:
    """Unless told to `finish`, it keeps nobody waiting long for the model."""
    with progress_bar("Analysing") as progress:
        report = library.add(paths, method, finish=finish, progress=progress, tell=tell, **options)
    if report.new:
        mention_model(library)
    for failure in report.failures[:_FAILURES_SHOWN]:
        tell(f"Failed: {failure.path}: {failure.reason}")
    if report.failed > _FAILURES_SHOWN:
        tell(f"And {report.failed - _FAILURES_SHOWN} more. See: segue list --failed")
    if report.missing:
        tell(f"Missing, and left out: {count(report.missing, 'track')}. See: segue list --missing")
    if report.outdated:
        option = f" --method {method}" if method else ""
        tell(f"New tracks wait until all have the new analysis. Run: segue add{option}")
    updated = f"{report.updated} moved or retagged, " if report.updated else ""
    tell(f"{report.new} new, {updated}{report.unchanged} unchanged, {report.failed} failed")
