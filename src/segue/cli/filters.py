"""The options that playlists, paths and the radio share."""

from pathlib import Path
from typing import Any

from segue.cli.groups import option, option_group
from segue.errors import InputError
from segue.selection import Filters

SPACING_HELP = "Tracks between two of one artist or album: 3 unless set, and 0 for no spacing."

_VALUES = {
    "genre": ("NAME", "this genre; rock also means Hard Rock"),
    "artist": ("NAME", "this artist"),
    "folder": ("FOLDER", "this folder"),
    "pattern": ("TEXT", "paths that hold this text, where * stands for anything"),
    "year": ("RANGE", "these years, such as 1994, 1990s or 2010-"),
    "duration": ("RANGE", "these lengths, such as 2:00-8:00 or 20:00-"),
}


def _filters(*, no_rules: bool, **given: Any) -> Filters:
    if no_rules and "rules" in given:
        raise InputError("Choose one of --rules and --no-rules.")
    return Filters(**given | ({"rules": False} if no_rules else {}))


with_filters = option_group(
    "filters",
    _filters,
    [
        *(
            option(f"{prefix}{field}", list[str], metavar=metavar, help=f"{verb} {what}.")
            for prefix, verb in [("", "Keep to"), ("exclude_", "Leave out")]
            for field, (metavar, what) in _VALUES.items()
        ),
        option("stay_in_genre", bool, help="Keep to the seed's family of genres."),
        option("spacing", int, metavar="N", help=SPACING_HELP),
        option("keep_copies", bool, help="Allow several copies of one recording."),
        option("rules", Path, metavar="FILE", help="Follow these rules, not the library's."),
        option("no_rules", bool, help="Follow no rules, so allow audiobooks and long mixes too."),
    ],
)
"""Turns a command's keyword-only parameter `filters: Filters` into all these options."""
