from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from segue.atomic import replacing
from segue.cli.adding import add_music
from segue.cli.options import JsonOption, MethodOption, new_app, open_library
from segue.cli.output import print_json, print_lines, print_table, tell
from segue.cli.progress import progress_bar
from segue.errors import InputError
from segue.evaluation.figure import interval_figure
from segue.evaluation.labels import Labels, labelled
from segue.evaluation.listeners import LISTENERS, PLAYLIST, TOO_FEW
from segue.evaluation.retrieval import Scores, score_space
from segue.evaluation.simulation import Simulation, Skips, Trial, run_trials
from segue.evaluation.sources import labels_from, music_of
from segue.evaluation.tables import FEATURE_SETS, paper_results
from segue.library import Library
from segue.methods import DEFAULT
from segue.methods.space import Space
from segue.radio import strategies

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
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help=f"What the listeners are played: {', '.join(strategies.STRATEGIES)}, or an "
            f"adaptation vector such as s2:1,1,1,5. Repeat it to compare. "
            f"By default {strategies.DEFAULT}.",
            autocompletion=lambda: list(strategies.STRATEGIES),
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
        if strategy or method != DEFAULT or not listeners:
            raise InputError("--paper runs the paper's own methods, strategies and listener.")
        _repeat_paper(open_library(context), source, paper, seed_artist is False, json)
        return
    names = [*dict.fromkeys(strategy or [strategies.DEFAULT])]
    for name in names:
        strategies.strategy_named(name)  # A typing error should not cost a scan.
    library = open_library(context)
    space, labels = _labelled_space(library, source, method)
    with progress_bar("Comparing") as progress:
        scores = score_space(space, labels, progress)
    skips = _listen(space, labels, names, not seed_artist) if listeners else {}
    if json:
        heard = [{"strategy": s, "listener": who, **asdict(v)} for (s, who), v in skips.items()]
        about = {"path": (source or library.folder).absolute(), "method": method}
        print_json([{**about, **asdict(scores), "skips": heard}])
        return
    _print_scores(scores)
    if skips:
        title = f"Skips until {PLAYLIST} tracks are accepted, by strategy and listener"
        _print_skips(title, {", ".join(key): each for key, each in skips.items()})


def _labelled_space(library: Library, source: Path | None, method: str) -> tuple[Space, Labels]:
    if source:
        add_music(library, music_of(source), method)
    catalog = library.catalog
    return labelled(catalog.space(method), labels_from(catalog.store, source))


def _listen(
    space: Space, labels: Labels, names: list[str], other_artists: bool
) -> dict[tuple[str, str], Skips]:
    simulation = Simulation(space, labels, other_artists=other_artists)
    trials = [Trial(simulation, name, listener) for name in names for listener in LISTENERS]
    with progress_bar("Listening") as progress:
        results = run_trials(trials, progress)
    if not results:
        tell(TOO_FEW)
    return {(trial.strategy, trial.listener): skips for trial, skips in results.items()}


def _repeat_paper(
    library: Library, source: Path | None, figure: Path, other_artists: bool, json: bool
) -> None:
    if figure.suffix.lower() != ".svg" or not figure.parent.is_dir():
        raise InputError(f"--paper takes a .svg file in a folder that exists, not {figure}.")
    simulations = {
        method: Simulation(*_labelled_space(library, source, method), other_artists=other_artists)
        for method in FEATURE_SETS.values()
    }
    with progress_bar("Listening") as progress:
        results = paper_results(simulations, progress)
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
        file.write(interval_figure(results.intervals, results.unadapted).encode())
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
