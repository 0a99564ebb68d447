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
from segue.cli.output import tell

app = new_app()


@app.command()
@with_filters
@with_delivery
def playlist(
    context: typer.Context,
    seeds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SEED]...", help=f"{SEED_HELP} With none, Segue picks one."),
    ] = None,
    n: Annotated[
        int | None, typer.Option("-n", min=1, help="How many tracks, with the seed: 20 unless set.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Play for about this long.")] = None,
    music: MusicOption = None,
    method: MethodOption = None,
    order: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="flow; rank for nearest first; or rising, falling or arc by energy.",
        ),
    ] = "flow",
    unlike: UnlikeOption = None,
    weight: WeightOption = None,
    variety: Annotated[
        float, typer.Option(metavar="0..1", help="Leave this much to chance.", show_default=False)
    ] = 0,
    random_seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat a playlist that was left to chance.")
    ] = None,
    save: SaveOption = None,
    *,
    delivery: Delivery,
    filters: Mapping[str, Any],
) -> None:
    """Make a playlist that starts at the seed, sounds like it, and flows."""
    library, weights = open_library(context), weights_in(weight)
    delivery.check(library)
    if music:
        add_music(library, music, method)
    library.check_filters(**filters)
    tracks = library.playlist(
        seeds or [],
        n,
        method,
        minutes=minutes,
        order=order,
        unlike=unlike or (),
        weights=weights,
        variety=variety,
        random_seed=random_seed,
        **filters,
    )
    if save is not None:
        tracks = library.save_playlist(save, tracks)
    delivery.deliver(library, tracks)
    if random_seed is None and tracks.random_seed is not None:
        tell(f"For the same playlist again, add: --random-seed {tracks.random_seed}")
