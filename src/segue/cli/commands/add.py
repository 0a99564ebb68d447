"""`segue add`, and the scan that other commands run for `--music`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from segue.cli.options import MethodOption, new_app, open_library
from segue.cli.output import progress_bar, tell
from segue.collection import SCAN_TIMEOUT
from segue.library import Library
from segue.text import count

app = new_app()

_FAILURES_SHOWN = 5


@app.command()
def add(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Files and folders. With none, all known ones."),
    ] = None,
    method: MethodOption = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Workers. By default one a core.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Leave out what matches, in later scans too."),
    ] = None,
    reset_excludes: Annotated[
        bool, typer.Option("--reset-excludes", help="Drop the patterns of earlier scans.")
    ] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Try failed files again.")] = False,
    timeout: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="Time for a file, plus a second a megabyte."),
    ] = SCAN_TIMEOUT,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Analyse on this Dask scheduler.")
    ] = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print only errors and new failures, for cron.")
    ] = False,
) -> None:
    """Analyse music that is new or has changed."""
    (_add_quietly if quiet else add_music)(
        open_library(context),
        paths or [],
        method,
        jobs=jobs,
        exclude=exclude or [],
        reset_excludes=reset_excludes,
        retry=retry,
        timeout=timeout,
        cluster=cluster,
        finish=True,
    )


def add_music(
    library: Library,
    paths: Sequence[Path | str],
    method: str | None,
    *,
    finish: bool = False,
    **options: Any,
) -> None:
    """Scan with a progress bar and a closing count. Wait for the model only to `finish`."""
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


def mention_model(library: Library) -> None:
    if library.scanner.should_mention_model():
        tell("For better matches, and to ask for vocals or sounds, run: segue model install")


def _add_quietly(
    library: Library, paths: Sequence[str], method: str | None, **options: Any
) -> None:
    """Scan, and say only what has newly failed, since cron sends a mail for any output."""
    known = set(library.failures())
    for failure in library.add(paths, method, **options).failures:
        if failure not in known:
            tell(f"Failed: {failure.path}: {failure.reason}")
