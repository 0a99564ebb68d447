"""Saying what a removal takes, and asking first if that is history."""

import sys
from typing import Annotated

import typer

from segue.cli.output import tell
from segue.errors import InputError
from segue.library.removal import Removal
from segue.text import count

YesOption = Annotated[
    bool, typer.Option("--yes", "-y", help="Do not ask before listening history goes.")
]


def carry_out(forgetting: Removal, *, yes: bool) -> None:
    history = count(forgetting.history, "verdict")
    tell(f"This removes {count(forgetting.tracks, 'track')}, and {history} of listening history.")
    for track in forgetting.examples(5):
        tell(f"  {track.name}  {track.path}")
    if forgetting.history and not yes:
        if not sys.stdin.isatty():
            raise InputError("Nothing was removed. To let that history go, add --yes.")
        typer.confirm("Go on?", abort=True, err=True)
    tell(f"Forgot {count(forgetting.carry_out(), 'track')}.")
