"""The options that playlists, paths and the radio share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from segue.selection import Filters

_VALUES = {
    "genre": ("NAME", "this genre; rock also means Hard Rock"),
    "artist": ("NAME", "this artist"),
    "folder": ("FOLDER", "this folder"),
    "pattern": ("TEXT", "paths that hold this text, where * stands for anything"),
    "year": ("RANGE", "these years, such as 1994, 1990s or 2010-"),
    "duration": ("RANGE", "these lengths, such as 2:00-8:00 or 20:00-"),
}


def _option(name: str, kind: Any, default: Any, *flags: str, **details: Any) -> inspect.Parameter:
    option = typer.Option(*flags or [f"--{name.replace('_', '-')}"], **details)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


SPACING_HELP = "Tracks between two of one artist or album: 3 unless set, and 0 for no spacing."

_OPTIONS = [
    *(
        _option(f"{prefix}{field}", list[str], None, metavar=metavar, help=f"{verb} {what}.")
        for prefix, verb in [("", "Keep to"), ("exclude_", "Leave out")]
        for field, (metavar, what) in _VALUES.items()
    ),
    _option("stay_in_genre", bool, False, help="Keep to the seed's family of genres."),
    _option("spacing", int, None, metavar="N", help=SPACING_HELP),
    _option("keep_copies", bool, False, help="Allow several copies of one recording."),
    _option("rules", bool, True, "--rules/--no-rules", help="Follow the standing rules."),
]


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's keyword-only parameter `filters: Filters` into all the shared options.

    It goes below `@app.command()`.
    """

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {option.name: arguments.pop(option.name) for option in _OPTIONS}
        filters = Filters(**{name: value for name, value in given.items() if value is not None})
        command(**arguments, filters=filters)

    signature = inspect.signature(command)
    own = [each for each in signature.parameters.values() if each.name != "filters"]
    run.__signature__ = signature.replace(parameters=[*own, *_OPTIONS])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in [*own, *_OPTIONS]}
    return run
