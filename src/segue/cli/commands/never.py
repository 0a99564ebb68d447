from typing import Annotated

import typer

from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import print_json, print_table, tell
from segue.errors import InputError
from segue.track import TrackId

app = new_app()


@app.command()
def never(
    context: typer.Context,
    seeds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SEED]...", help="With none, list the tracks that are banned."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Allow these tracks again.")] = False,
    json: JsonOption = False,
) -> None:
    """Ban tracks from every radio and playlist."""
    if undo and not seeds:
        raise InputError("Say which track to allow again. See what is banned: segue never")
    library = open_library(context)
    if seeds:
        tracks = library.never(seeds, not undo)
        for track in tracks:
            tell(f"{'May play again' if undo else 'Will never play'}: {track.name}")
    else:
        tracks = library.never_tracks()
    if json:
        print_json(track.as_dict() for track in tracks)
    elif not tracks:
        tell("No track is banned. Ban one with: segue never SEED")
    elif not seeds:
        print_table([(TrackId(t.id), f"{t.name}  {t.path}") for t in tracks], "<")
