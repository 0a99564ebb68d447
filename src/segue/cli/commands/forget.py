import sys
from typing import Annotated

import typer

from segue.cli.options import new_app, open_library
from segue.cli.output import tell
from segue.errors import InputError
from segue.text import count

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
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask before listening history goes.")
    ] = False,
) -> None:
    """Remove tracks from the library, with their history. The music is not touched."""
    if not (targets or missing):
        raise InputError("Say what to forget: a track, a folder, or --missing.")
    forgetting = open_library(context).forgetting(targets or [], missing=missing)
    history = count(forgetting.history, "verdict")
    tell(f"This removes {count(forgetting.tracks, 'track')}, and {history} of listening history.")
    for track in forgetting.examples(5):
        tell(f"  {track.name}  {track.path}")
    if forgetting.history and not yes:
        if not sys.stdin.isatty():
            raise InputError("Nothing was removed. To let that history go, add --yes.")
        typer.confirm("Go on?", abort=True, err=True)
    tell(f"Forgot {count(forgetting.carry_out(), 'track')}.")
