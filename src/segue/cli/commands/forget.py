from typing import Annotated

import typer

from segue.cli.forgetting import YesOption, carry_out
from segue.cli.options import new_app, open_library
from segue.errors import InputError

app = new_app()


@app.command()
def forget(
    context: typer.Context,
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SEED | FOLDER]...", help="Tracks, files or folders."),
    ] = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="Every track whose file is gone.")
    ] = False,
    yes: YesOption = False,
) -> None:
    """Remove tracks from the library, with their history. The music is not touched."""
    if not (targets or missing):
        raise InputError("Say what to forget: a track, a folder, or --missing.")
    carry_out(open_library(context).removing(targets or [], missing=missing), yes=yes)
