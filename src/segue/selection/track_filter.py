"""One request's filters and the standing rules, taken together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import InputError
from segue.names import did_you_mean
from segue.selection.criteria import CRITERIA, Criterion, Genre, criteria
from segue.selection.filters import Filters
from segue.selection.genres import GenreGuesser
from segue.selection.rules import Rules, load_rules
from segue.store import Store
from segue.track import LONGEST_CLIP, Track

# One request's filters and the standing rules, taken together.

Criteria = Mapping[str, Criterion]

_FEWEST_SONGS = 10


class _Condition(NamedTuple):
    criterion: Criterion
    wanted: bool
    """Whether a track must match it, or must not."""

    label: str


class TrackFilter:
    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        filters: Filters,
        rules: Rules,
        seeds: Sequence[Track],
    ) -> None:
        self._store = store
        asked, refused, unknown = consulted_filters(store, filters)
        self.notices = unknown + consulted_rules(store, rules)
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
                and not (name == "short" and name in rules.built_in and _holds_clips(store))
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
    asked, refused, _ = consulted_filters(store, filters)
    return [
        track
        for track in tracks
        if all(criterion.matches(track) for criterion in asked.values())
        and not any(criterion.touches(track) for criterion in refused.values())
    ]


@pipes_read_once()
def check_filters(store: Store, filters: Filters) -> list[str]:
    """Refuse a filter's value that matches nothing. Return notices of such values in rules."""
    if store.tracks.count() and (unknown := consulted_filters(store, filters)[-1]):
        raise InputError(" ".join(unknown))
    return consulted_rules(store, load_rules(store, filters.rules))


def consulted_filters(store: Store, filters: Filters) -> tuple[Criteria, Criteria, list[str]]:
    """Return what is included and excluded, and a sentence for each value that matches nothing."""
    roots = store.files.roots() if filters.included or filters.excluded else {}
    asked, refused = criteria(filters.included, roots), criteria(filters.excluded, roots)
    return asked, refused, [*_unknown(store, asked), *_unknown(store, refused)]


def consulted_rules(store: Store, rules: Rules) -> list[str]:
    """Return a sentence for each value of the listener's own rules that matches nothing."""
    sections = {"include": rules.included, "exclude": rules.excluded} | {
        f"apart.{name}": kind for name, kind in rules.apart.items() if name not in rules.built_in
    }
    return [
        f"In the rules, under [{section}]: {sentence}"
        for section, each in sections.items()
        for sentence in _unknown(store, each)
    ]


def _unknown(store: Store, some: Criteria) -> Iterator[str]:
    for name, criterion in some.items():
        for value, near in criterion.consult(store).items():
            yield f'No track matches the {name} "{value}".{did_you_mean(near)}'


def _labelled(some: Criteria, wanted: bool, label: str) -> list[_Condition]:
    return [
        _Condition(each, wanted, label + name + (f' "{shown}"' if (shown := each.shown()) else ""))
        for name, each in some.items()
    ]


def _include_rules(rules: Rules, asked: Criteria) -> Criteria:
    yields = "genre" in asked or "artist" in asked
    return {name: each for name, each in rules.included.items() if not (name == "genre" and yields)}


def _exclude_rules(store: Store, rules: Rules, asked: Criteria) -> Criteria:
    kept = dict(rules.excluded)
    if isinstance(rule := kept.pop("genre", None), Genre):
        names = [name for name in rule.names if not _yields(store, Genre([name], ()), asked)]
        kept |= criteria({"genre": names})
    return kept


def _yields(store: Store, genres: Criterion, asked: Criteria) -> bool:
    """Whether a rule against genres gives way. Asking for pop is not asking for Christmas pop."""
    if "artist" in asked or "genre" not in asked:
        return "artist" in asked
    if asked["genre"].overlaps(genres):
        return True
    barred = set(genres.shortlist(store))
    wanted = asked["genre"].shortlist(store) if barred else []
    return bool(wanted) and barred.issuperset(wanted)


def _holds_clips(store: Store) -> bool:
    """Whether next to nothing would be left of a library without its short tracks."""
    songs = store.tracks.count_lasting(LONGEST_CLIP, most=_FEWEST_SONGS)
    return songs < _FEWEST_SONGS and 2 * songs < store.tracks.count()


def _is_wanted(store: Store, kind: Criteria, asked: Criteria, seeds: Sequence[Track]) -> bool:
    """One carol in a folder of seeds does not make it Christmas: it takes a third of them."""
    of_kind = sum(any(criterion.touches(seed) for criterion in kind.values()) for seed in seeds)
    return (
        3 * of_kind >= max(len(seeds), 1)
        or any(asked[name].overlaps(kind[name]) for name in asked.keys() & kind.keys())
        or ("genre" in kind and _yields(store, kind["genre"], asked))
    )


# From values as people type them into a filter's field, to those that the library knows.


def suggestions(store: Store, filter: str, text: str, limit: int) -> list[str]:
    if not (kind := CRITERIA.get(filter.removeprefix("exclude_"))):
        raise InputError(f'There is no filter "{filter}".')
    return kind.suggestions(store, text.strip(), limit)


def completed(store: Store, filters: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(filters)
    for filter, values in filters.items():
        name = filter.removeprefix("exclude_")
        if name in CRITERIA and not isinstance(values, bool):
            kind = CRITERIA[name]
            result[filter] = [*dict.fromkeys(kind.completed(store, kind.values(name, values)))]
    return result
