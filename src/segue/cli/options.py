"""The options that several commands share, and opening the library."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from segue.analysis.methods import METHODS
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import InputError
from segue.library import Library
from segue.selection.filters import FILTERS, Filters

Command = Callable[..., None]


SEED_HELP = (
    "A file or folder, words from the tags, id:N, album:WORDS, artist:NAME, playlist:NAME,"
    " server:PLAYLIST."
)

SeedArgument = Annotated[str, typer.Argument(metavar="SEED", help=SEED_HELP)]
MethodOption = Annotated[
    str | None,
    typer.Option(
        "--method",
        metavar="NAME",
        help=f"What similar means: {', '.join(METHODS)}. By default facets, or neural once ready.",
        autocompletion=lambda: list(METHODS),
    ),
]
MusicOption = Annotated[
    list[Path] | None,
    typer.Option("--music", metavar="FOLDER", help="Add this folder first."),
]
WeightOption = Annotated[
    list[str] | None,
    typer.Option("--weight", metavar="FACET=N", help="Lean on a facet, as in rhythm=2."),
]
UnlikeOption = Annotated[
    list[str] | None, typer.Option("--unlike", metavar="SEED", help="Stay away from this sound.")
]
SaveOption = Annotated[
    str | None, typer.Option("--save", metavar="NAME", help="Keep it, to refresh it later.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print a JSON array.")]


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None)


def weights_in(options: list[str] | None) -> dict[str, float]:
    """Return the facets and factors that --weight gave."""
    pairs = [text.partition("=") for text in options or []]
    try:
        return {name.strip(): float(number) for name, _, number in pairs}
    except ValueError:
        raise InputError("Give each weight as FACET=NUMBER, such as rhythm=1.5.") from None


def open_library(context: typer.Context) -> Library:
    """Return the library that --library chose. It closes when the command ends."""
    return context.with_resource(Library(context.obj))


def option(name: str, kind: Any, *short: str, **details: Any) -> Parameter:
    """Return a parameter for `option_group`, with the details that `typer.Option` takes."""
    declared = typer.Option(*short, f"--{name.replace('_', '-')}", **details)
    default = False if kind is bool else None
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
    )


def option_group(
    name: str, build: Callable[..., object], options: Sequence[Parameter]
) -> Callable[[Command], Command]:
    """Return a decorator, to go below `@app.command()`, that replaces a parameter by options.

    The command gets what `build` makes of the options that are not None.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            values = {each.name: arguments.pop(each.name) for each in options}
            given = {key: value for key, value in values.items() if value is not None}
            command(**arguments, **{name: build(**given)})

        own = signature(command)
        parameters = [*(each for each in own.parameters.values() if each.name != name), *options]
        vars(run)["__signature__"] = own.replace(parameters=parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _given_filters(*, no_rules: bool = False, **options: Any) -> dict[str, Any]:
    """Return the filters, less switches that are off. With none, a station keeps its own."""
    if no_rules and "rules" in options:
        raise InputError("Choose one of --rules and --no-rules.")
    given = {name: value for name, value in options.items() if value is not False}
    Filters.of(**given)  # A bad value is refused before any long work.
    return given | ({"rules": False} if no_rules else {})


def _options(*, only_criteria: bool) -> list[Parameter]:
    return [
        option(name, each.kind, metavar=each.metavar, help=each.help)
        for name, each in FILTERS.items()
        if each.is_criterion or not only_criteria
    ]


def with_filters(command: Command) -> Command:
    """Turn a command's keyword-only parameter `filters` into an option for each filter."""
    no_rules = option(
        "no_rules", bool, help="Follow no rules, so allow audiobooks and long mixes too."
    )
    return _with(command, [*_options(only_criteria=False), no_rules])


def with_criteria(command: Command) -> Command:
    """Do as `with_filters` does, for a command that follows no rules and chooses no order."""
    return _with(command, _options(only_criteria=True))


def _with(command: Command, options: Sequence[Parameter]) -> Command:
    # The command checks its filters and then uses them, which is one request.
    return option_group("filters", _given_filters, options)(pipes_read_once()(command))
