from collections.abc import Mapping
from typing import Annotated, Any

import typer

from segue.cli.options import JsonOption, new_app, open_library, with_criteria
from segue.cli.output import print_json, print_lines, print_table, tell
from segue.errors import InputError
from segue.text import clock
from segue.track import TrackId

app = new_app()


@app.command()
@with_criteria
def list_tracks(
    context: typer.Context,
    failed: Annotated[
        bool, typer.Option("--failed", help="The files that could not be analysed, and why.")
    ] = False,
    missing: Annotated[
        bool, typer.Option("--missing", help="The tracks whose files are gone.")
    ] = False,
    json: JsonOption = False,
    *,
    filters: Mapping[str, Any],
) -> None:
    """List the library's tracks."""
    if failed and (missing or filters):
        raise InputError("--failed goes with neither --missing nor a filter.")
    library = open_library(context)
    if filters:
        library.check_filters(**filters, rules=False)
    if failed and json:
        print_json(map(vars, library.failures()))
    elif failed:
        print_lines(f"{failure.path}: {failure.reason}" for failure in library.failures())
    elif json:
        print_json(track.as_dict() for track in library.tracks(missing=missing, **filters))
    elif tracks := library.tracks(missing=missing, **filters):
        print_table(
            [(TrackId(t.id), clock(t.duration), f"{t.name}  {t.path}") for t in tracks], "<>"
        )
    elif filters:
        tell("No track passes these filters.")
    else:
        tell("No track is missing." if missing else "No tracks. Add music with: segue add FOLDER")
