"""`segue forget`, and carrying out any removal of tracks."""

from typing import Annotated

import typer

from segue.cli.options import new_app, open_library
from segue.cli.output import confirm_loss, tell
from segue.errors import InputError
from segue.library.removal import Removal
from segue.text import count

app = new_app()

YesOption = Annotated[
    bool, typer.Option("--yes", "-y", help="Do not ask before listening history goes.")
]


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


def carry_out(removal: Removal, *, yes: bool) -> None:
    """Say what would go, ask first if that includes history, and remove it."""
    history = count(removal.history, "verdict")
    tell(f"This removes {count(removal.tracks, 'track')}, and {history} of listening history.")
    for track in removal.examples(5):
        tell(f"  {track.name}  {track.path}")
    if removal.history and not yes:
        confirm_loss("Go on?", "that history")
    tell(f"Forgot {count(removal.carry_out(), 'track')}.")
