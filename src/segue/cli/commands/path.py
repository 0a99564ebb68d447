from typing import Annotated

import typer

from segue.cli.adding import add_music
from segue.cli.delivery import Delivery, WeightOption, weights_in, with_delivery
from segue.cli.filters import with_filters
from segue.cli.options import MethodOption, MusicOption, new_app, open_library
from segue.methods import DEFAULT
from segue.selection import Filters

app = new_app()


@app.command()
@with_filters
@with_delivery
def path(
    context: typer.Context,
    first: Annotated[str, typer.Argument(metavar="FROM", help="A file, or words from its tags.")],
    last: Annotated[str, typer.Argument(metavar="TO", help="The same, for the last track.")],
    n: Annotated[int, typer.Option("-n", min=2, help="How many tracks, with both ends.")] = 20,
    music: MusicOption = None,
    method: MethodOption = DEFAULT,
    weight: WeightOption = None,
    *,
    delivery: Delivery,
    filters: Filters,
) -> None:
    """Make a playlist that travels from one track to another."""
    library, weights = open_library(context), weights_in(weight)
    if music:
        add_music(library, music, method)
    tracks = library.path(first, last, n, method, weights=weights, **vars(filters))
    delivery.deliver(library, tracks)
