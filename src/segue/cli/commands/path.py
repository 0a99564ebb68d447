from collections.abc import Mapping
from typing import Annotated, Any

import typer

from segue.cli.adding import add_music
from segue.cli.delivery import Delivery, with_delivery
from segue.cli.filters import with_filters
from segue.cli.options import (
    SEED_HELP,
    MethodOption,
    MusicOption,
    WeightOption,
    new_app,
    open_library,
    weights_in,
)

app = new_app()


@app.command()
@with_filters
@with_delivery
def path(
    context: typer.Context,
    first: Annotated[str, typer.Argument(metavar="FROM", help=SEED_HELP)],
    last: Annotated[str, typer.Argument(metavar="TO", help="The same, for the last track.")],
    n: Annotated[int, typer.Option("-n", min=2, help="How many tracks, with both ends.")] = 20,
    music: MusicOption = None,
    method: MethodOption = None,
    weight: WeightOption = None,
    *,
    delivery: Delivery,
    filters: Mapping[str, Any],
) -> None:
    """Make a playlist that travels from one track to another."""
    library, weights = open_library(context), weights_in(weight)
    if music:
        add_music(library, music, method)
    library.check_filters(**filters)
    tracks = library.path(first, last, n, method, weights=weights, **filters)
    delivery.deliver(library, tracks)
