from typing import Annotated

import typer

from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import print_json, print_lines, print_table, tell
from segue.errors import InputError
from segue.text import clock

app = new_app()


@app.command()
def list_tracks(
    context: typer.Context,
    failed: Annotated[
        bool, typer.Option("--failed", help="The files that could not be analysed, and why.")
    ] = False,
    missing: Annotated[
        bool, typer.Option("--missing", help="The tracks whose files are gone.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """List the library's tracks."""
    if failed and missing:
        raise InputError("Choose one of --failed and --missing.")
    library = open_library(context)
    if failed and json:
        print_json(map(vars, library.failures()))
    elif failed:
        print_lines(f"{failure.path}: {failure.reason}" for failure in library.failures())
    elif json:
        print_json(track.as_dict() for track in library.tracks(missing=missing))
    elif tracks := library.tracks(missing=missing):
        print_table(
            [(f"id:{t.id}", clock(t.duration), f"{t.name}  {t.path}") for t in tracks], "<>"
        )
    else:
        tell("No track is missing." if missing else "No tracks. Add music with: segue add FOLDER")
