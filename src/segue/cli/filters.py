"""The options that playlists, paths and the radio share."""

from collections.abc import Mapping
from inspect import Parameter
from pathlib import Path
from typing import Any

from segue.cli.groups import option, option_group
from segue.errors import InputError
from segue.library import CRITERION_OPTIONS, LOCAL_FILTER_OPTIONS, Filters


def _given(*, no_rules: bool = False, **options: Any) -> dict[str, Any]:
    """Leave out the switches that are off, since with no filter given a station keeps its own."""
    if no_rules and "rules" in options:
        raise InputError("Choose one of --rules and --no-rules.")
    given = {name: value for name, value in options.items() if value is not False}
    Filters.of(**given)  # A bad value is refused before any long work.
    return given | ({"rules": False} if no_rules else {})


def _options(table: Mapping[str, Any]) -> list[Parameter]:
    return [
        option(name, kind, metavar=shown, help=help) for name, (kind, help, shown) in table.items()
    ]


with_filters = option_group(
    "filters",
    _given,
    [
        *_options(LOCAL_FILTER_OPTIONS),
        option("rules", Path, metavar="FILE", help="Follow these rules, not the library's."),
        option("no_rules", bool, help="Follow no rules, so allow audiobooks and long mixes too."),
    ],
)
"""Turns a command's keyword-only parameter `filters` into all these options."""

with_criteria = option_group("filters", _given, _options(CRITERION_OPTIONS))
"""The same, for commands that follow no rules and choose no order."""
