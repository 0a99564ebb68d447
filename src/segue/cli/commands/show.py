from typing import Annotated

import typer

from segue.cli.options import JsonOption, MethodOption, new_app, open_library
from segue.cli.output import print_json, print_lines, print_table
from segue.text import clock
from segue.track import TrackId

app = new_app()


@app.command()
def show(
    context: typer.Context,
    seed: Annotated[
        str, typer.Argument(metavar="SEED", help="A file, words from its tags, or id:N.")
    ],
    method: MethodOption = None,
    json: JsonOption = False,
) -> None:
    """Show what is known of a track, or with --method moc, its model as the paper prints it."""
    library = open_library(context)
    track = library.track(seed)
    model = library.browse.model(track, method) if method else ""
    copies = [path for path in library.paths(track) if path != track.path]
    others = [copy for copy in library.copies(track) if copy.id != track.id]
    methods = library.browse.methods_of(track)
    if json:
        print_json(
            [track.as_dict() | {"copies": copies, "methods": methods, "model": model or None}]
        )
    elif model:
        print_lines(model.splitlines())
    else:
        rows = [
            ("Id", TrackId(track.id) if track.id else "none: it is not in the library"),
            ("Path", f"{track.path}{' (missing)' * track.missing}"),
            *(("Also at", path) for path in copies),
            *(("Copy", f"{TrackId(copy.id)}  {copy.path}") for copy in others),
            ("Range", track.end and f"{clock(track.start or 0)} to {clock(track.end)}"),
            ("Length", clock(track.duration)),
            ("Artist", track.artist),
            ("Title", track.title),
            ("Album", track.album),
            ("Album artist", track.album_artist),
            ("Composer", track.composer),
            ("Disc", track.disc_number),
            ("Track", track.track_number),
            ("Genre", track.genre),
            ("Year", track.year),
            ("Tempo", track.tempo and f"{track.tempo:.0f} beats a minute"),
            *(
                (name.title(), _share(getattr(track, name)))
                for name in ("energy", "speech", "vocals")
            ),
            ("Sounds", ", ".join(track.words)),
            ("Codec", track.codec),
            ("Bitrate", track.bitrate and f"{track.bitrate / 1000:,.0f} kbit/s"),
            ("Size", track.size and f"{track.size / 1e6:,.1f} MB"),
            ("Rating", track.rating and f"{track.rating:g} of 5"),
            ("Analysed by", ", ".join(methods)),
        ]
        print_table([row for row in rows if row[1]], "<")


def _share(value: float | None) -> str | None:
    return None if value is None else f"{value:.2f}"
