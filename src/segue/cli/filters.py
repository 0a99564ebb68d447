"""The options that playlists, paths and the radio share."""

from pathlib import Path
from typing import Any

from segue.cli.groups import option, option_group
from segue.errors import InputError
from segue.library import FILTER_OPTIONS, Filters


def _given(*, no_rules: bool, **options: Any) -> dict[str, Any]:
    """Leave out the switches that are off, since with no filter given a station keeps its own."""
    if no_rules and "rules" in options:
        raise InputError("Choose one of --rules and --no-rules.")
    given = {name: value for name, value in options.items() if value is not False}
    Filters.of(**given)  # A bad value is refused before any long work.
    return given | ({"rules": False} if no_rules else {})


with_filters = option_group(
    "filters",
    _given,
    [
        *(
            option(name, kind, metavar=metavar, help=help)
            for name, (kind, help, metavar) in FILTER_OPTIONS.items()
        ),
        option("rules", Path, metavar="FILE", help="Follow these rules, not the library's."),
        option("no_rules", bool, help="Follow no rules, so allow audiobooks and long mixes too."),
    ],
)
"""Turns a command's keyword-only parameter `filters` into all these options."""
