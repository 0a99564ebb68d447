"""What a listener asks of one playlist, path or radio."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from segue.errors import InputError
from segue.selection.criteria import FIELDS, Criteria, Values

WIDEST_SPACING = 20


@dataclass(frozen=True, kw_only=True)
class Filters:
    """A track must meet every kind of inclusion that is given, and no exclusion.

    Each takes one value or several, written as on the command line.
    """

    genre: Values = ()
    artist: Values = ()
    folder: Values = ()
    pattern: Values = ()
    year: Values = ()
    duration: Values = ()

    exclude_genre: Values = ()
    exclude_artist: Values = ()
    exclude_folder: Values = ()
    exclude_pattern: Values = ()
    exclude_year: Values = ()
    exclude_duration: Values = ()

    stay_in_genre: bool = False
    spacing: int | None = None
    """How many other tracks come between two of one artist or album. None follows the rules."""

    keep_copies: bool = False
    rules: bool | str | PathLike[str] = True
    """Whether the library's standing rules apply, or a file of rules to follow instead."""

    def __post_init__(self) -> None:
        if self.spacing is not None:
            check_spacing(self.spacing)
        # A bad value is refused now, before any long work.
        self.included()
        self.excluded()

    def included(self, roots: Collection[Path] = ()) -> Criteria:
        return Criteria({field: getattr(self, field) for field in FIELDS}, roots)

    def excluded(self, roots: Collection[Path] = ()) -> Criteria:
        return Criteria({field: getattr(self, f"exclude_{field}") for field in FIELDS}, roots)


def check_spacing(spacing: object) -> int:
    if type(spacing) is not int or not 0 <= spacing <= WIDEST_SPACING:
        raise InputError(
            f"The spacing must be a whole number from 0 to {WIDEST_SPACING}, unquoted."
        )
    return spacing
