import os
from pathlib import Path
from typing import Annotated

import typer

from segue.atomic import replacing
from segue.cli.adding import add_music
from segue.cli.filters import with_filters
from segue.cli.options import MethodOption, MusicOption, new_app, open_library
from segue.cli.output import write
from segue.errors import InputError
from segue.methods import DEFAULT
from segue.selection import Filters
from segue.text import one_line

app = new_app()


@app.command()
@with_filters
def playlist(
    context: typer.Context,
    seeds: Annotated[list[str], typer.Argument(metavar="SEED...")],
    n: Annotated[int, typer.Option("-n", min=1, help="How many tracks, with the seed.")] = 20,
    output: Annotated[Path | None, typer.Option("-o", help="Write to this file.")] = None,
    method: MethodOption = DEFAULT,
    music: MusicOption = None,
    *,
    filters: Filters,
) -> None:
    """Make a playlist of tracks that sound like the seed."""
    if output and output.suffix.lower() not in (".m3u", ".m3u8"):
        raise InputError("The file's name must end in .m3u or .m3u8.")
    library = open_library(context)
    if music:
        add_music(library, music, method)
    data = b"#EXTM3U\n"
    for track in library.playlist(seeds, n, method, **vars(filters)):
        path = os.fsencode(track.path)
        data += f"#EXTINF:{round(track.duration)},{one_line(track.name)}\n".encode()
        data += (track.path.as_uri().encode() if b"\n" in path or b"\r" in path else path) + b"\n"
    if output:
        with replacing(output) as file:
            file.write(data)
    else:
        write(data)
