from collections.abc import Mapping
from typing import Annotated, Any

import typer

from segue.cli.commands.add import add_music
from segue.cli.options import (
    JsonOption,
    MethodOption,
    MusicOption,
    SeedArgument,
    WeightOption,
    new_app,
    open_library,
    weights_in,
    with_criteria,
)
from segue.cli.output import print_json, print_table, tell
from segue.track import Match, SetMatch

app = new_app()


@app.command()
@with_criteria
def similar(
    context: typer.Context,
    seed: SeedArgument,
    n: Annotated[int, typer.Option("-n", min=1, help="How many.")] = 10,
    method: MethodOption = None,
    music: MusicOption = None,
    weight: WeightOption = None,
    json: JsonOption = False,
    *,
    filters: Mapping[str, Any],
) -> None:
    """Rank the tracks that sound most like a seed, or others like an artist: or an album:."""
    library, weights = open_library(context), weights_in(weight)
    if music:
        add_music(library, music, method)
    library.check_filters(**filters, rules=False)
    found = library.similar(seed, n, method, weights=weights, **filters)
    matches = [each for each in found if isinstance(each, Match)]
    if sets := [each for each in found if isinstance(each, SetMatch)]:
        _print_sets(sets, json)
    elif json:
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
        advice = "Loosen the filters." if filters else "Add more music with: segue add FOLDER"
        tell(f"The library holds nothing else to rank. {advice}")


def _print_sets(found: list[SetMatch], json: bool) -> None:
    kind = "album" if found[0].album else "artist"
    if json:
        print_json(
            {key: getattr(each, key) for key in ("artist", kind, "similarity")} for each in found
        )
    else:
        rows = [
            (f"{each.similarity:.3f}", " - ".join(filter(None, [each.artist, each.album])))
            for each in found
        ]
        print_table([("similarity", kind), *rows], ">")
