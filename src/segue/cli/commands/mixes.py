from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from segue.cli.delivery import Delivery, with_delivery
from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import print_json, print_table, tell
from segue.errors import InputError
from segue.text import clock

if TYPE_CHECKING:
    from segue.playlists.mixes import Mix

app = new_app()

Number = Annotated[
    int | None, typer.Option("-n", metavar="N", help="How many kinds of music: up to 6 unless set.")
]
Day = Annotated[
    str | None, typer.Option("--day", metavar="DATE", help="Another day, such as 2027-01-31.")
]


@app.callback(invoke_without_command=True)
def mixes(
    context: typer.Context,
    n: Number = None,
    day: Day = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Keep a file for each in this folder."),
    ] = None,
    json: JsonOption = False,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the files: m3u, m3u8, pls, xspf or json.")
    ] = None,
    relative: Annotated[
        bool, typer.Option("--relative", help="Write paths that lead from that folder.")
    ] = False,
    relative_to: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write paths from this music folder.")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(metavar="OLD=NEW", help="Rewrite paths for another machine.")
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Name cue tracks for vlc, mpv or mpd.")
    ] = None,
    upload: Annotated[
        bool, typer.Option("--upload", help="Put them on the media server, and keep them fresh.")
    ] = False,
) -> None:
    """Make today's mixes: one for each kind of music that you have, and one for rediscovery."""
    how: dict[str, Any] = {
        "format": format,
        "relative_to": relative_to,
        "prefix": prefix,
        "player": player,
    }
    if context.invoked_subcommand:
        if any([n, day, output, json, relative, upload, *how.values()]):
            raise InputError(f"Give the options after: segue mixes {context.invoked_subcommand}")
        return
    if not output and (relative or any(how.values())):
        raise InputError("Those options are for files. Name their folder with -o DIR.")
    if upload and (day or (n and not output)):
        raise InputError("Only today's usual mixes go up. For another, use: segue mixes export")
    library = open_library(context)
    if output:
        notices = library.export_mixes(output, n, day, relative=relative, **how)
    else:
        notices = (
            library.daily.refresh() if (n, day) == (None, None) and library.daily.folder() else []
        )
    _show(library.mixes(n, day), json=json)
    for notice in notices:
        tell(notice)
    if upload:
        for notice in (failures := library.upload_mixes()):
            tell(notice)
        if failures:
            raise typer.Exit(1)
        tell("The mixes are on the server.")


@app.command()
@with_delivery
def export(
    context: typer.Context,
    number: Annotated[int, typer.Argument(metavar="NUMBER", help="As `segue mixes` shows it.")],
    day: Day = None,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also keep it as a saved playlist.")
    ] = None,
    *,
    delivery: Delivery,
) -> None:
    """Write one mix as a playlist."""
    delivery.check(library := open_library(context))
    if not (
        mix := next((m for m in library.mixes(number or None, day) if m.number == number), None)
    ):
        raise InputError(f"There is no mix {number}. See what there is: segue mixes")
    delivery.deliver(library, mix if save is None else library.save_playlist(save, mix))


@app.command()
def detach(context: typer.Context) -> None:
    """Stop writing the mixes to their folder. The files stay."""
    open_library(context).daily.forget_folder()


def _show(found: "list[Mix]", *, json: bool) -> None:
    if json:
        print_json(
            {"name": mix.name, "number": mix.number, "tracks": [track.as_dict() for track in mix]}
            for mix in found
        )
    elif found:
        rows = [(m.number, len(m), clock(sum(t.duration for t in m)), m.name) for m in found]
        print_table([("mix", "tracks", "time", "name"), *rows], ">>>")
    if not found:
        tell("No mixes: all the music is missing, banned, disliked or left out by the rules.")
