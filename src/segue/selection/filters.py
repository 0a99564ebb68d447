"""A request's filters: the keywords that give them, and which tracks pass them and the rules."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict

from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import InputError
from segue.names import did_you_mean
from segue.paths import PathLike, absolute
from segue.selection.criteria import CRITERIA, criteria
from segue.selection.criteria.base import Criterion, Roots, Values, values_of
from segue.selection.criteria.tags import Genre
from segue.selection.genres import GenreGuesser
from segue.selection.rules import Rules, check_spacing, load_rules
from segue.store import Store
from segue.track import LONGEST_CLIP, Seed, Track

_EXCLUDE = "exclude_"
_WITHIN = "within"
_FEWEST_SONGS = 10

_Criteria = Mapping[str, Criterion]
_Texts = str | Sequence[str]
_Paths = PathLike | Sequence[PathLike]
_Ranges = str | float | Sequence[str | float]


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


class FilterKeywords(TypedDict, total=False):
    """The keywords of `Filters.of`, spelled out for editors and type checkers."""

    genre: _Texts
    artist: _Texts
    folder: _Paths
    pattern: _Texts
    year: _Ranges
    duration: _Texts
    tempo: _Ranges
    energy: _Texts
    speech: bool
    vocals: bool
    instrumental: bool
    sounds: _Texts
    rating: _Ranges
    played: _Texts
    added: _Texts
    within: Seed | Sequence[Seed]
    exclude_genre: _Texts
    exclude_artist: _Texts
    exclude_folder: _Paths
    exclude_pattern: _Texts
    exclude_year: _Ranges
    exclude_duration: _Texts
    exclude_tempo: _Ranges
    exclude_energy: _Texts
    exclude_speech: bool
    exclude_vocals: bool
    exclude_instrumental: bool
    exclude_sounds: _Texts
    exclude_rating: _Ranges
    exclude_played: _Texts
    exclude_added: _Texts
    exclude_within: Seed | Sequence[Seed]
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


# Applying filters and rules to tracks


class _Condition(NamedTuple):
    criterion: Criterion
    wanted: bool
    """Whether a track must match it, or must not."""

    label: str


class TrackFilter:
    """One request's filters and the standing rules, taken together."""

    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        filters: Filters,
        rules: Rules,
        seeds: Sequence[Track],
    ) -> None:
        self._store = store
        asked, refused, unknown = _consult_filters(store, filters)
        self.notices = unknown + _consult_rules(store, rules)
        """A sentence for each value that matches nothing in the library."""

        self._conditions = [
            *_labelled(asked, True, "the filter "),
            *_labelled(refused, False, "the filter exclude-"),
            *_labelled(_include_rules(rules, asked), True, "the rule [include] "),
            *_labelled(_exclude_rules(store, rules, asked), False, "the rule [exclude] "),
            *(
                _Condition(criterion, False, f'the rule that keeps "{name}" apart')
                for name, kind in rules.apart.items()
                if not _is_wanted(store, kind, asked, seeds)
                and not (name == "short" and name in rules.built_in and _is_mostly_clips(store))
                for criterion in kind.values()
            ),
        ]
        self._genres = GenreGuesser(store, index, rules.families)
        self._families = {
            family
            for seed in seeds
            if filters.stay_in_genre
            for family in self._genres.families(seed)
        }

    def objection(self, track: Track) -> str | None:
        """Return the filter or rule that leaves a track out, if any."""
        for criterion, wanted, label in self._conditions:
            if not criterion.matches(track) if wanted else criterion.touches(track):
                return label
        if self._families and self._families.isdisjoint(self._genres.families(track)):
            return "the filter stay-in-genre"
        return None

    def shortlists(self) -> Iterator[tuple[str, list[int]]]:
        """Yield filters with lists of ids. A track that is not on every list does not match."""
        for criterion, wanted, label in self._conditions:
            if wanted:
                yield label, self._store.recordings.with_copies(criterion.shortlist(self._store))


@pipes_read_once()
def passing(store: Store, tracks: Sequence[Track], filters: Filters) -> list[Track]:
    """Return the tracks that pass some filters, whatever the rules."""
    asked, refused, _ = _consult_filters(store, filters)
    return [
        track
        for track in tracks
        if all(criterion.matches(track) for criterion in asked.values())
        and not any(criterion.touches(track) for criterion in refused.values())
    ]


@pipes_read_once()
def check_filters(store: Store, filters: Filters) -> list[str]:
    """Refuse a filter's value that matches nothing. Return notices of such values in rules."""
    if store.tracks.count() and (unknown := _consult_filters(store, filters)[-1]):
        raise InputError(" ".join(unknown))
    return _consult_rules(store, load_rules(store, filters.rules))


def _consult_filters(store: Store, filters: Filters) -> tuple[_Criteria, _Criteria, list[str]]:
    """Return what is included and excluded, and a sentence for each value that matches nothing."""
    roots = store.files.roots() if filters.included or filters.excluded else {}
    asked, refused = criteria(filters.included, roots), criteria(filters.excluded, roots)
    return asked, refused, [*_unknown(store, asked), *_unknown(store, refused)]


def _consult_rules(store: Store, rules: Rules) -> list[str]:
    """Return a sentence for each value of the listener's own rules that matches nothing."""
    sections = {"include": rules.included, "exclude": rules.excluded} | {
        f"apart.{name}": kind for name, kind in rules.apart.items() if name not in rules.built_in
    }
    return [
        f"In the rules, under [{section}]: {sentence}"
        for section, each in sections.items()
        for sentence in _unknown(store, each)
    ]


def _unknown(store: Store, some: _Criteria) -> Iterator[str]:
    for name, criterion in some.items():
        for value, near in criterion.consult(store).items():
            yield f'No track matches the {name} "{value}".{did_you_mean(near)}'


def _labelled(some: _Criteria, wanted: bool, label: str) -> list[_Condition]:
    return [
        _Condition(each, wanted, label + name + (f' "{shown}"' if (shown := each.shown()) else ""))
        for name, each in some.items()
    ]


def _include_rules(rules: Rules, asked: _Criteria) -> _Criteria:
    """Return the rules' inclusions, less their genres if a filter names a genre or an artist."""
    gives_way = "genre" in asked or "artist" in asked
    return {
        name: each for name, each in rules.included.items() if not (name == "genre" and gives_way)
    }


def _exclude_rules(store: Store, rules: Rules, asked: _Criteria) -> _Criteria:
    """Return the rules' exclusions, less the genres that the filters ask for."""
    kept = dict(rules.excluded)
    if isinstance(rule := kept.pop("genre", None), Genre):
        names = [name for name in rule.names if not _gives_way(store, Genre([name], ()), asked)]
        kept |= criteria({"genre": names})
    return kept


def _gives_way(store: Store, genres: Criterion, asked: _Criteria) -> bool:
    """Whether a rule against genres gives way. Asking for pop is not asking for Christmas pop."""
    if "artist" in asked or "genre" not in asked:
        return "artist" in asked
    if asked["genre"].overlaps(genres):
        return True
    barred = set(genres.shortlist(store))
    wanted = asked["genre"].shortlist(store) if barred else []
    return bool(wanted) and barred.issuperset(wanted)


def _is_mostly_clips(store: Store) -> bool:
    """Whether next to nothing would be left of a library without its short tracks."""
    songs = store.tracks.count_lasting(LONGEST_CLIP, most=_FEWEST_SONGS)
    return songs < _FEWEST_SONGS and 2 * songs < store.tracks.count()


def _is_wanted(store: Store, kind: _Criteria, asked: _Criteria, seeds: Sequence[Track]) -> bool:
    """Whether a filter or the seeds ask for a kind of track that the rules keep apart.

    One carol in a folder of seeds is not enough: it takes a third of them.
    """
    of_kind = sum(any(criterion.touches(seed) for criterion in kind.values()) for seed in seeds)
    return (
        3 * of_kind >= max(len(seeds), 1)
        or any(asked[name].overlaps(kind[name]) for name in asked.keys() & kind.keys())
        or ("genre" in kind and _gives_way(store, kind["genre"], asked))
    )


# Completing what is typed into a filter's field


def suggestions(store: Store, filter: str, text: str, limit: int) -> list[str]:
    """Return the library's values for a filter that fit typed text."""
    if not (kind := CRITERIA.get(filter.removeprefix(_EXCLUDE))):
        raise InputError(f'There is no filter "{filter}".')
    return kind.suggestions(store, text.strip(), limit)


def completed(store: Store, filters: Mapping[str, Any]) -> dict[str, Any]:
    """Return filter keywords with whole names for parts of names, and lists taken apart."""
    result = dict(filters)
    for filter, values in filters.items():
        name = filter.removeprefix(_EXCLUDE)
        if name in CRITERIA and not isinstance(values, bool):
            kind = CRITERIA[name]
            result[filter] = [*dict.fromkeys(kind.completed(store, kind.values(name, values)))]
    return result
