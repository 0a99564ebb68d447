"""The filters of one request, and the options by which every front end takes them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict

from segue.errors import InputError
from segue.paths import PathLike, absolute
from segue.selection.criteria import CRITERIA, Roots, Values, criteria
from segue.selection.criteria.base import values_of
from segue.track import Seed

WIDEST_SPACING = 20

_EXCLUDE = "exclude_"
_WITHIN = "within"


class FilterOption(NamedTuple):
    """What a front end needs to know to offer a filter."""

    kind: Any
    """list[str], bool, int or Path."""

    help: str
    metavar: str | None = None
    is_criterion: bool = False
    """Whether it judges each track by itself, so that it also applies to a plain listing."""

    needs_model: bool = False
    names_files: bool = False
    """Whether a value may be a file to read, which not every caller may ask for."""


FILTERS = {
    prefix + name: FilterOption(
        criterion.kind,
        f"{verb} {criterion.about}.",
        criterion.metavar,
        is_criterion=True,
        needs_model=criterion.needs_model,
        names_files=criterion.names_files,
    )
    for prefix, verb in [("", "Keep to"), (_EXCLUDE, "Leave out")]
    for name, criterion in CRITERIA.items()
} | {
    "stay_in_genre": FilterOption(bool, "Keep to the seed's family of genres."),
    "spacing": FilterOption(
        int, "Tracks between two of one artist or album: 3 unless set, and 0 for no spacing.", "N"
    ),
    "keep_copies": FilterOption(bool, "Allow several copies of one recording."),
    "rules": FilterOption(Path, "Follow these rules, not the library's.", "FILE", names_files=True),
}
"""All keywords of `Filters.of`."""

CRITERION_OPTIONS = {name: each for name, each in FILTERS.items() if each.is_criterion}
LOCAL_FILTER_OPTIONS = {name: each for name, each in FILTERS.items() if name != "rules"}
FILTER_OPTIONS = {name: each for name, each in FILTERS.items() if not each.names_files}


class FilterKeywords(TypedDict, total=False):
    """The keywords of `Filters.of`, spelled out for editors and type checkers."""

    genre: Values
    artist: Values
    folder: Values
    pattern: Values
    year: Values
    duration: Values
    tempo: Values
    energy: Values
    speech: bool
    vocals: bool
    instrumental: bool
    sounds: Values
    rating: Values
    played: Values
    added: Values
    within: Values
    exclude_genre: Values
    exclude_artist: Values
    exclude_folder: Values
    exclude_pattern: Values
    exclude_year: Values
    exclude_duration: Values
    exclude_tempo: Values
    exclude_energy: Values
    exclude_speech: bool
    exclude_vocals: bool
    exclude_instrumental: bool
    exclude_sounds: Values
    exclude_rating: Values
    exclude_played: Values
    exclude_added: Values
    exclude_within: Values
    stay_in_genre: bool
    spacing: int | None
    keep_copies: bool
    rules: bool | PathLike


@dataclass(frozen=True, kw_only=True)
class Filters:
    """A track must match every criterion that is included, and none that is excluded."""

    included: Mapping[str, Values] = field(default_factory=dict)
    excluded: Mapping[str, Values] = field(default_factory=dict)
    stay_in_genre: bool = False
    spacing: int | None = None
    """How many other tracks come between two of one artist or album. None follows the rules."""

    keep_copies: bool = False
    rules: bool | PathLike = True
    """Whether the library's standing rules apply, or a file of rules to follow instead."""

    def __post_init__(self) -> None:
        if self.spacing is not None:
            check_spacing(self.spacing)
        if not isinstance(self.rules, bool | str | os.PathLike):
            raise InputError("Give the rules as True, False or the path of a file.")
        # A bad value is refused now, before any long work.
        if criteria(self.included).keys() >= {"vocals", "instrumental"}:
            raise InputError("Choose one of vocals and instrumental.")
        criteria(self.excluded)

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """Take keywords such as `genre="jazz"` and `exclude_year=["1980s", "1999"]`."""
        if unknown := keywords.keys() - FILTERS.keys():
            choices = ", ".join(FILTERS)
            raise InputError(f'There is no filter "{min(unknown)}". Choose from: {choices}.')
        included, excluded = (
            {name: keywords.pop(prefix + name) for name in CRITERIA if prefix + name in keywords}
            for prefix in ("", _EXCLUDE)
        )
        return cls(included=included, excluded=excluded, **keywords)

    def with_seeds(self, change: Callable[[Seed], Seed]) -> Self:
        """Return a copy with each seed of `within` and its opposite changed."""
        included, excluded = (
            {**given, _WITHIN: list(map(change, _seeds_in(given)))} if _WITHIN in given else given
            for given in (self.included, self.excluded)
        )
        return replace(self, included=included, excluded=excluded)

    def excluding(self, seed: Seed) -> Self:
        """Return a copy that also leaves out a seed's tracks."""
        return replace(self, excluded={**self.excluded, _WITHIN: [*_seeds_in(self.excluded), seed]})

    def stored(self, roots: Roots = ()) -> dict[str, Any]:
        """Return keywords for `of` that JSON can hold, and that mean the same from any folder."""
        values = {
            prefix + name: criterion.stored()
            for prefix, given in [("", self.included), (_EXCLUDE, self.excluded)]
            for name, criterion in criteria(given, roots).items()
        }
        rules = self.rules if isinstance(self.rules, bool) else str(absolute(self.rules))
        given, usual = vars(self) | {"rules": rules}, vars(Filters())
        return values | {
            name: given[name] for name in FILTERS if name in usual and given[name] != usual[name]
        }


def _seeds_in(given: Mapping[str, Values]) -> list[Seed]:
    return values_of(_WITHIN, given.get(_WITHIN, []))


def check_spacing(spacing: object) -> int:
    if type(spacing) is not int or not 0 <= spacing <= WIDEST_SPACING:
        raise InputError(
            f"The spacing must be a whole number from 0 to {WIDEST_SPACING}, unquoted."
        )
    return spacing
