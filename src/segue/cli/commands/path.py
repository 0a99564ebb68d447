from collections.abc import Mapping
from typing import Annotated, Any

import typer

from segue.cli.commands.add import add_music
from segue.cli.delivery import Delivery, with_delivery
from segue.cli.options import (
    SEED_HELP,
    MethodOption,
    MusicOption,
    SaveOption,
    UnlikeOption,
    WeightOption,
    new_app,
    open_library,
    weights_in,
    with_filters,
)

app = new_app()


@app.command()
@with_filters
@with_delivery
def path(
    context: typer.Context,
    first: Annotated[str, typer.Argument(metavar="FROM", help=SEED_HELP)],
    stops: Annotated[
        list[str],
        typer.Argument(metavar="[VIA]... TO", help="The same, for any stops and the last track."),
    ],
    n: Annotated[
        int | None,
        typer.Option("-n", min=2, help="How many tracks, with both ends: 20 unless set."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Play for about this long.")] = None,
    music: MusicOption = None,
    method: MethodOption = None,
    unlike: UnlikeOption = None,
    weight: WeightOption = None,
    save: SaveOption = None,
    *,
    delivery: Delivery,
    filters: Mapping[str, Any],
) -> None:
    """Make a playlist that travels from one track to another."""
    library, weights = open_library(context), weights_in(weight)
    delivery.check(library)
    if music:
        add_music(library, music, method)
    library.check_filters(**filters)
    *via, last = stops
    tracks = library.path(
        first,
        last,
        n,
        method,
        via=via,
        minutes=minutes,
        unlike=unlike or (),
        weights=weights,
        **filters,
    )
    if save is not None:
        tracks = library.save_playlist(save, tracks)
    delivery.deliver(library, tracks)
