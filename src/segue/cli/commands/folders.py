import os
from typing import Annotated

import typer

from segue.cli.commands.forget import YesOption, carry_out
from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import print_json, print_lines, tell
from segue.text import count

app = new_app()


@app.callback(invoke_without_command=True)
def folders(context: typer.Context, json: JsonOption = False) -> None:
    """List the folders that are scanned, with what is left out of each, or remove one."""
    if not context.invoked_subcommand:
        list_folders(context, json)


@app.command("list")
def list_folders(context: typer.Context, json: JsonOption = False) -> None:
    """List the folders."""
    library = open_library(context)
    found = [
        (path, len(set(library.browse.track_ids(path))), excluded)
        for path, excluded in library.folders().items()
    ]
    if json:
        print_json(dict(zip(["path", "tracks", "excluded"], each, strict=True)) for each in found)
        return
    for path, tracks, excluded in found:
        absent = "" if os.path.exists(path) else ", not there now"
        print_lines([f"{path}  ({count(tracks, 'track')}{absent})"])
        print_lines(f"  leaves out: {pattern}" for pattern in excluded)
    if not found:
        tell("No folders. Add one with: segue add FOLDER")


@app.command()
def remove(
    context: typer.Context,
    folder: Annotated[str, typer.Argument(metavar="FOLDER")],
    yes: YesOption = False,
) -> None:
    """Stop scanning a folder, and forget the tracks that no other one covers."""
    carry_out(open_library(context).removing_folder(folder), yes=yes)
