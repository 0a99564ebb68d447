from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from segue.cli.commands.add import add_music
from segue.cli.options import JsonOption, MethodOption, new_app, open_library
from segue.cli.output import print_json, print_lines, print_table, progress_bar, tell
from segue.errors import InputError
from segue.library import Library
from segue.paths import replacing
from segue.radio.evaluation import Evaluation, Scores
from segue.radio.evaluation.simulation import PLAYLIST, TOO_FEW, Skips
from segue.radio.strategies import STRATEGIES, strategy_named
from segue.selection.request import DEFAULT_STRATEGY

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
    method: MethodOption = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help=f"What the listeners are played: {', '.join(STRATEGIES)}, or an "
            f"adaptation vector such as s2:1,1,1,5. Repeat it to compare. "
            f"By default {DEFAULT_STRATEGY}.",
            autocompletion=lambda: list(STRATEGIES),
        ),
    ] = None,
    listeners: Annotated[
        bool, typer.Option(help="Whether to count the skips of simulated listeners.")
    ] = True,
    seed_artist: Annotated[
        bool | None,
        typer.Option(help="Whether listeners hear the seed's artist. By default, with --paper."),
    ] = None,
    paper: Annotated[
        Path | None,
        typer.Option(
            metavar="FIGURE.svg",
            help="Repeat Gärtner et al. 2007: print Tables 2 to 5, and draw Figure 2 in this file.",
        ),
    ] = None,
    json: JsonOption = False,
) -> None:
    """Measure how well a method's neighbours agree with labels, and how often listeners skip."""
    if paper:
        if strategy or method or not listeners:
            raise InputError("--paper runs the paper's own methods, strategies and listener.")
        _repeat_paper(open_library(context), source, paper, seed_artist is False, json)
        return
    names = [*dict.fromkeys(strategy or [DEFAULT_STRATEGY])]
    for name in names:
        strategy_named(name)  # A typing error should not cost a scan.
    library = open_library(context)
    method = method or library.default_method()
    evaluation = _analysed(library, source, [method])
    with progress_bar("Comparing") as progress:
        scores = evaluation.scores(method, progress)
    skips = {}
    if listeners:
        with progress_bar("Listening") as progress:
            skips = evaluation.skips(method, names, progress, other_artists=not seed_artist)
        if not skips:
            tell(TOO_FEW)
    if json:
        heard = [{"strategy": s, "listener": who, **asdict(v)} for (s, who), v in skips.items()]
        about = {"path": (source or library.folder).absolute(), "method": method}
        print_json([{**about, **asdict(scores), "skips": heard}])
        return
    _print_scores(scores)
    if skips:
        title = f"Skips until {PLAYLIST} tracks are accepted, by strategy and listener"
        _print_skips(title, {", ".join(key): each for key, each in skips.items()})


def _analysed(library: Library, source: Path | None, methods: Sequence[str]) -> Evaluation:
    evaluation = library.browse.evaluation(source)
    for method in methods if source else ():
        add_music(library, evaluation.music, method)
    return evaluation


def _repeat_paper(
    library: Library, source: Path | None, figure: Path, other_artists: bool, json: bool
) -> None:
    if figure.suffix.lower() != ".svg" or not figure.parent.is_dir():
        raise InputError(f"--paper takes a .svg file in a folder that exists, not {figure}.")
    evaluation = _analysed(library, source, Evaluation.paper_methods)
    with progress_bar("Listening") as progress:
        results = evaluation.paper(progress, other_artists=other_artists)
    if json:
        path = (source or library.folder).absolute()
        print_json(
            {"path": path, "table": title, "row": name, **asdict(skips)}
            for title, rows in results.tables.items()
            for name, skips in rows.items()
        )
    else:
        for title, rows in results.tables.items():
            _print_skips(title, rows)
    with replacing(figure) as file:
        file.write(results.figure().encode())
    tell(f"Figure 2 is in {figure}")


def _print_scores(scores: Scores) -> None:
    rows = [
        ("Tracks", scores.tracks),
        ("Precision at 10", f"{scores.precision:.1f}"),
        ("Nearest", f"{scores.nearest:.1f}"),
        ("Reach", f"{scores.reach:.1f}"),
        ("Mood", "needs ratings for every track" if scores.mood is None else f"{scores.mood:.3f}"),
    ]
    print_table(rows, "<")


def _print_skips(title: str, rows: dict[str, Skips]) -> None:
    genres = [*dict.fromkeys(genre for skips in rows.values() for genre in skips.means)]
    table = [["", *genres, "ASM", "MSM", ""]]
    for name, skips in rows.items():
        figures = [*map(skips.means.get, genres), skips.asm, skips.msm]
        table.append([name, *("-" if each is None else f"{each:.1f}" for each in figures), ""])
    print_lines(["", title])
    print_table(table, "<" + ">" * (len(genres) + 2))
