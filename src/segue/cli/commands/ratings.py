from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from segue.cli.options import new_app, open_library
from segue.cli.output import print_table, tell
from segue.errors import InputError
from segue.text import count

app = new_app()

_UNMATCHED_SHOWN = 5


@app.callback(invoke_without_command=True)
def ratings(context: typer.Context) -> None:
    """List where ratings and play counts came from, or import some. Tags are read by scans."""
    if context.invoked_subcommand:
        return
    if sources := open_library(context).browse.rating_sources():
        print_table([(count(tracks, "track"), source) for source, tracks in sources.items()], ">")
    else:
        tell("None have been imported. Import some with: segue ratings import FILE")


@app.command("import")
def import_ratings(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A table in CSV or JSON.")
    ] = None,
    mpd: Annotated[bool, typer.Option("--mpd", help="Read MPD's stickers instead.")] = False,
    music_dir: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="MPD's music folder, if it is not found.")
    ] = None,
    scale: Annotated[
        float | None, typer.Option(metavar="N", help="The rating that means five stars.")
    ] = None,
) -> None:
    """Read ratings, play counts and last plays, in place of what that source said before."""
    if bool(file) == mpd:
        raise InputError("Give either a file or --mpd.")
    if file:
        result = open_library(context).import_ratings(file, scale)
        note = f" Took {result.scale:g} for five stars." if result.scale and not scale else ""
        _tell_of(result.tracks, result.unmatched, note)
    else:
        _tell_of(*open_library(context).mpd.import_stickers(music_dir=music_dir))


def _tell_of(tracks: int, unmatched: Sequence[str], note: str = "") -> None:
    for row in unmatched[:_UNMATCHED_SHOWN]:
        tell(f"Not in the library: {row}")
    left_out = f" Left out {count(len(unmatched), 'row')}." if unmatched else ""
    tell(f"Imported {count(tracks, 'track')}.{left_out}{note}")


@app.command()
def remove(
    context: typer.Context, source: Annotated[str, typer.Argument(metavar="SOURCE")]
) -> None:
    """Forget all that came from a source."""
    open_library(context).browse.remove_ratings(source)
