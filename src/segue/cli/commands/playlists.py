import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from segue.cli.delivery import Delivery, with_delivery
from segue.cli.options import SEED_HELP, JsonOption, new_app, open_library
from segue.cli.output import confirm_loss, print_json, print_table, tell
from segue.errors import EditedError, InputError
from segue.library import Library
from segue.playlists.saved import SavedPlaylist
from segue.text import clock, count

app = new_app()

Name = Annotated[str, typer.Argument(metavar="NAME")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before hand edits go.")]


@app.callback(invoke_without_command=True)
def playlists(context: typer.Context, json: JsonOption = False) -> None:
    """List the saved playlists, or show, edit, export, refresh, rename or delete one."""
    if not context.invoked_subcommand:
        list_playlists(context, json)


@app.command("list")
def list_playlists(context: typer.Context, json: JsonOption = False) -> None:
    """List the saved playlists."""
    found = open_library(context).saved_playlists()
    if json:
        print_json(map(_summary, found))
    elif found:
        rows = [
            (len(each), clock(sum(track.duration for track in each)), _day(each), each.name)
            for each in found
        ]
        print_table([("tracks", "time", "refreshed", "playlist"), *rows], ">><")
    else:
        tell("No saved playlists. Make one with: segue playlist SEED --save NAME")


@app.command()
def show(context: typer.Context, name: Name, json: JsonOption = False) -> None:
    """Show a playlist's tracks, what was done to it by hand, and its files."""
    playlist = open_library(context).saved_playlist(name)
    details = playlist.details
    if json:
        print_json(track.as_dict() for track in playlist)
    elif playlist:
        rows = enumerate(zip(playlist, details.edits, strict=True), 1)
        print_table([(n, clock(t.duration), edit or "", t.name) for n, (t, edit) in rows], ">><")
    if details.removed and details.request is not None:
        tell(f"Removed by hand: {count(details.removed, 'track')}.")
    for file in details.files:
        tell(f"Exported to {file}")
    _report(playlist)


@app.command()
@with_delivery
def export(context: typer.Context, name: Name, *, delivery: Delivery) -> None:
    """Write a playlist. A file given with -o is kept fresh from then on."""
    library = open_library(context)
    delivery.deliver(library, library.saved_playlist(name))


@app.command()
def detach(
    context: typer.Context, name: Name, file: Annotated[Path, typer.Argument(metavar="FILE")]
) -> None:
    """Stop writing a playlist to one of its files."""
    open_library(context).detach_playlist(name, file)


@app.command()
def refresh(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")] = None,
    forget_edits: Annotated[
        bool, typer.Option("--forget-edits", help="Drop what was added, moved or removed by hand.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Put fresh tracks in playlists. With no name, in all that are due, and in the mixes."""
    library = open_library(context)
    if not names:
        if forget_edits or yes:
            raise InputError("Name the playlists whose edits may go.")
        for message in library.refresh_all():
            tell(message)
    for name in names or ():
        try:
            playlist = library.refresh_playlist(name, overwrite=yes, forget_edits=forget_edits)
        except EditedError:
            if not sys.stdin.isatty():
                raise
            tell(library.saved_playlist(name).notice)
            typer.confirm("Write over it?", abort=True, err=True)
            playlist = library.refresh_playlist(name, overwrite=True, forget_edits=forget_edits)
        _report(playlist)
        for notice in library.servers.refresh_uploads(playlist):
            tell(notice)


@app.command()
def create(
    context: typer.Context,
    name: Name,
    seeds: Annotated[list[str] | None, typer.Argument(metavar="[SEED]...", help=SEED_HELP)] = None,
) -> None:
    """Save just these tracks, or none yet, as a playlist that a refresh does not change."""
    library = open_library(context)
    _report(library.save_playlist(name, library.browse.listed_tracks(seeds or ())))


@app.command()
def add(
    context: typer.Context,
    name: Name,
    seeds: Annotated[list[str], typer.Argument(metavar="SEED...", help=SEED_HELP)],
    at: Annotated[int | None, typer.Option(metavar="POSITION", help="If not at the end.")] = None,
) -> None:
    """Add tracks. They stay at a refresh."""
    _report(open_library(context).add_to_playlist(name, seeds, at))


@app.command()
def remove(
    context: typer.Context,
    name: Name,
    tracks: Annotated[
        list[str], typer.Argument(metavar="TRACK...", help="A position from `show`, or a seed.")
    ],
) -> None:
    """Take tracks out. A refresh does not bring them back."""
    library = open_library(context)
    positions = [position for text in tracks for position in _positions(library, name, text)]
    _report(library.remove_from_playlist(name, positions))


@app.command()
def move(
    context: typer.Context,
    name: Name,
    track: Annotated[str, typer.Argument(metavar="TRACK", help="A position, or a song.")],
    to: Annotated[int, typer.Argument(metavar="POSITION")],
) -> None:
    """Move a track. It stays there at a refresh."""
    library = open_library(context)
    position, *others = _positions(library, name, track)
    if others:
        raise InputError(f'"{track}" is at several positions. Give one, such as {position}.')
    _report(library.move_in_playlist(name, position, to))


@app.command()
def rename(
    context: typer.Context, name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")]
) -> None:
    """Give a playlist another name. Its files keep theirs."""
    open_library(context).rename_playlist(name, new_name)


@app.command()
def delete(context: typer.Context, name: Name, yes: Yes = False) -> None:
    """Remove a playlist. Its files stay."""
    library = open_library(context)
    if library.saved_playlist(name).details.by_hand and not yes:
        confirm_loss("Delete the playlist and its hand edits?", "its hand edits")
    library.delete_playlist(name)


def _positions(library: Library, name: str, text: str) -> list[int]:
    if text.isdecimal() and len(text) < 10:
        return [int(text)]
    return library.saved.positions(name, text)


def _report(playlist: SavedPlaylist) -> None:
    if left_out := playlist.details.left_out:
        tell(f"Missing or banned, and so left out: {count(left_out, 'track')}.")
    if playlist.notice:
        tell(playlist.notice)


def _summary(playlist: SavedPlaylist) -> dict[str, Any]:
    shown = {key: getattr(playlist.details, key) for key in ("request", "refreshed", "files")}
    return {"name": playlist.name, "tracks": len(playlist)} | shown


def _day(playlist: SavedPlaylist) -> str:
    return f"{datetime.fromtimestamp(playlist.details.refreshed):%Y-%m-%d}"
