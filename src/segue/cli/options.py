"""What several commands share: their options, and opening the library."""

from pathlib import Path
from typing import Annotated

import typer

from segue.errors import InputError
from segue.library import METHODS, Library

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
    pairs = [text.partition("=") for text in options or []]
    try:
        return {name.strip(): float(number) for name, _, number in pairs}
    except ValueError:
        raise InputError("Give each weight as FACET=NUMBER, such as rhythm=1.5.") from None


def open_library(context: typer.Context) -> Library:
    """Return the library that --library chose. It closes when the command ends."""
    return context.with_resource(Library(context.obj))
