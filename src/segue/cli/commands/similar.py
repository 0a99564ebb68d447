from typing import Annotated

import typer

from segue.cli.adding import add_music
from segue.cli.options import (
    JsonOption,
    MethodOption,
    MusicOption,
    SeedArgument,
    WeightOption,
    new_app,
    open_library,
    weights_in,
)
from segue.cli.output import print_json, print_table, tell

app = new_app()


@app.command()
def similar(
    context: typer.Context,
    seed: SeedArgument,
    n: Annotated[int, typer.Option("-n", min=1, help="How many tracks.")] = 10,
    method: MethodOption = None,
    music: MusicOption = None,
    weight: WeightOption = None,
    json: JsonOption = False,
) -> None:
    """Rank the tracks that sound most like a seed, from 0 to 1, overall and by facet."""
    library, weights = open_library(context), weights_in(weight)
    if music:
        add_music(library, music, method)
    matches = library.similar(seed, n, method, weights=weights)
    if json:
        print_json(
            match.track.as_dict() | {"similarity": match.similarity, "facets": match.facets}
            for match in matches
        )
    elif matches:
        header = ["similarity", *matches[0].facets]
        rows = [
            [*(f"{score:.3f}" for score in (m.similarity, *m.facets.values())), m.track.name]
            for m in matches
        ]
        print_table([[*header, "track"], *rows], ">" * len(header))
    else:
        tell("The library holds no other track. Add more music with: segue add FOLDER")
