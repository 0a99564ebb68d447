from typing import Annotated

import typer

from segue.cli.adding import add_music, add_quietly
from segue.cli.options import MethodOption, new_app, open_library
from segue.collection import SCAN_TIMEOUT

app = new_app()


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
    (add_quietly if quiet else add_music)(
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
