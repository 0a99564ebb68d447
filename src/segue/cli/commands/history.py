import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import print_json, print_table, tell, write
from segue.errors import InputError, reason
from segue.paths import replacing
from segue.text import count

app = new_app()


@app.callback(invoke_without_command=True)
def history(
    context: typer.Context,
    n: Annotated[int, typer.Option("-n", min=1, max=10**9, help="How many plays.")] = 20,
    station: Annotated[str | None, typer.Option(metavar="NAME", help="Only this one's.")] = None,
    json: JsonOption = False,
) -> None:
    """Show the latest plays and skips, or export or import them all."""
    if context.invoked_subcommand:
        return
    plays = open_library(context).history(station, last=n)
    if json:
        print_json(s.track.as_dict() | {"time": s.time, "verdict": s.verdict} for s in plays)
    elif plays:
        rows = [
            (
                f"{datetime.fromtimestamp(s.time):%Y-%m-%d %H:%M}",
                s.verdict or "played",
                s.track.name,
            )
            for s in plays
        ]
        print_table(rows, "<<")
    else:
        tell("Nothing has been played yet.")


@app.command()
def export(
    context: typer.Context,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write to this new file.")
    ] = None,
) -> None:
    """Write all plays, stations and tracks never to play as JSON."""
    # An earlier export may hold history that this library lacks.
    if output and os.path.lexists(output):
        raise InputError(f"{output} exists already. Give another name, or remove it first.")
    data = open_library(context).export_history().encode()
    if not output or output == Path("-"):
        write(data)
        return
    try:
        with replacing(output) as file:
            os.chmod(file.name, 0o600)
            file.write(data)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {reason(error)}.") from error


@app.command("import")
def import_file(
    context: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE")]
) -> None:
    """Add an exported history to the tracks that have the same audio."""
    result = open_library(context).import_history(file)
    for track in result.unmatched:
        tell(f"Not in the library: {track}")
    tell(f"Added {count(result.added, 'record')}; {result.known:,} already there.")
    if result.unmatched:
        tell(
            f"Left out the history of {count(len(result.unmatched), 'track')}."
            " Keep the file, and import it again after: segue add FOLDER"
        )
