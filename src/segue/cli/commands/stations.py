from datetime import datetime
from typing import Annotated

import typer

from segue.cli.delivery import Delivery, with_delivery
from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import confirm_loss, print_json, print_table, tell
from segue.track import Playlist

app = new_app()

Name = Annotated[str, typer.Argument(metavar="NAME")]


@app.callback(invoke_without_command=True)
def stations(context: typer.Context, json: JsonOption = False) -> None:
    """List the stored radio stations, or rename, rewind, export or delete one."""
    if not context.invoked_subcommand:
        list_stations(context, json)


@app.command("list")
def list_stations(context: typer.Context, json: JsonOption = False) -> None:
    """List the stations."""
    found = open_library(context).stations()
    if json:
        print_json(station._asdict() for station in found)
    elif found:
        rows = [(s.accepted, s.skipped, _day(s.last_played), s.name) for s in found]
        print_table([("accepted", "skipped", "last played", "station"), *rows], ">><")
    else:
        tell("No stations. Start one with: segue radio --mpd --station NAME")


@app.command()
def rename(
    context: typer.Context, name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")]
) -> None:
    """Give a station another name."""
    open_library(context).rename_station(name, new_name)


@app.command()
def rewind(context: typer.Context, name: Name) -> None:
    """Let a station play its tracks again, except those skipped."""
    open_library(context).rewind_station(name)


@app.command()
@with_delivery
def export(context: typer.Context, name: Name, *, delivery: Delivery) -> None:
    """Write a station's accepted tracks as a playlist."""
    library = open_library(context)
    delivery.deliver(library, Playlist(library.station_tracks(name)))


@app.command()
def delete(
    context: typer.Context,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove a station and what it has learned. Its plays stay in the history."""
    library = open_library(context)
    if library.history(name, last=1) and not yes:
        confirm_loss("Delete the station and what it has learned?", "what it has learned")
    library.delete_station(name)


def _day(time: float | None) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d}" if time else ""
