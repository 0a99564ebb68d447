from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from segue.cli.adding import add_music
from segue.cli.options import JsonOption, MethodOption, new_app, open_library
from segue.cli.output import print_json, print_table
from segue.cli.progress import progress_bar
from segue.evaluation.labels import labelled
from segue.evaluation.retrieval import score_space
from segue.evaluation.sources import labels_from, music_of
from segue.methods import DEFAULT

app = new_app()


@app.command()
def evaluate(
    context: typer.Context,
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[LABELS]",
            help="A CSV with path and genre columns, or a folder with a sub-folder for each "
            "genre. Its music is added first. By default, the library's own tags.",
        ),
    ] = None,
    method: MethodOption = DEFAULT,
    json: JsonOption = False,
) -> None:
    """Measure how well a method's neighbours agree with genres and moods."""
    library = open_library(context)
    if source:
        add_music(library, music_of(source), method)
    catalog = library.catalog
    space, labels = labelled(catalog.space(method), labels_from(catalog.store, source))
    with progress_bar("Comparing") as progress:
        scores = score_space(space, labels, progress)
    if json:
        print_json(
            [{"path": (source or library.folder).absolute(), "method": method, **asdict(scores)}]
        )
        return
    rows = [
        ("Tracks", scores.tracks),
        ("Precision at 10", f"{scores.precision:.1f}"),
        ("Nearest", f"{scores.nearest:.1f}"),
        ("Reach", f"{scores.reach:.1f}"),
        ("Mood", "no ratings" if scores.mood is None else f"{scores.mood:.3f}"),
    ]
    print_table(rows, "<")
