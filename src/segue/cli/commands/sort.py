from pathlib import Path
from typing import Annotated

import typer

from segue.cli.commands.add import add_music
from segue.cli.delivery import Delivery, with_delivery
from segue.cli.options import (
    MethodOption,
    MusicOption,
    WeightOption,
    new_app,
    open_library,
    weights_in,
)
from segue.selection.filters import FILTERS

app = new_app()


@app.command()
@with_delivery
def sort(
    context: typer.Context,
    playlist: Annotated[
        Path,
        typer.Argument(
            metavar="PLAYLIST",
            help="An M3U, PLS or XSPF file, - for standard input, or a seed such as a folder.",
        ),
    ],
    music: MusicOption = None,
    method: MethodOption = None,
    weight: WeightOption = None,
    spacing: Annotated[int | None, typer.Option(metavar="N", help=FILTERS["spacing"].help)] = None,
    order: Annotated[
        str, typer.Option(metavar="NAME", help="flow; or rising, falling or arc by energy.")
    ] = "flow",
    *,
    delivery: Delivery,
) -> None:
    """Order a playlist so that each track leads into the next. Every entry is kept."""
    library, weights = open_library(context), weights_in(weight)
    delivery.check(library)
    if music:
        add_music(library, music, method)
    tracks = library.sort(playlist, method, weights=weights, spacing=spacing, order=order)
    delivery.deliver(library, tracks, playlist)
