"""What several commands share: their options, and opening the library."""

from pathlib import Path
from typing import Annotated

import typer

from segue.library import Library
from segue.methods import METHODS

SeedArgument = Annotated[
    str,
    typer.Argument(metavar="SEED", help="A file, or words from an artist and a title."),
]
MethodOption = Annotated[
    str,
    typer.Option(
        "--method",
        metavar="NAME",
        help=f"What similar means: {', '.join(METHODS)}.",
        autocompletion=lambda: list(METHODS),
    ),
]
MusicOption = Annotated[
    list[Path] | None,
    typer.Option("--music", metavar="FOLDER", help="Add this folder first."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print a JSON array.")]


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None)


def open_library(context: typer.Context) -> Library:
    """Return the library that --library chose. It closes when the command ends."""
    return context.with_resource(Library(context.obj))
