"""One request's filters and the standing rules, taken together."""

from collections.abc import Iterator, Mapping, Sequence

from segue.index.embedding import EmbeddingIndex
from segue.selection.criteria import Criterion, criteria
from segue.selection.filters import Filters
from segue.selection.genres import GenreGuesser
from segue.selection.rules import Rules
from segue.store import Store
from segue.track import Track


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
        roots = store.files.roots() if filters.included or filters.excluded else {}
        asked = criteria(filters.included, roots)
        apart = [kind for kind in rules.apart if not _is_wanted(kind, asked, seeds)]
        self._included = [*asked.values(), *rules.included.values()]
        self._excluded = [
            criterion
            for each in (criteria(filters.excluded, roots), rules.excluded, *apart)
            for criterion in each.values()
        ]
        self._genres = GenreGuesser(store, index, rules.families)
        self._families = {
            family
            for seed in seeds
            if filters.stay_in_genre
            for family in self._genres.families(seed)
        }

    def matches(self, track: Track) -> bool:
        return (
            all(criterion.matches(track) for criterion in self._included)
            and not any(criterion.matches(track) for criterion in self._excluded)
            and not (self._families and self._families.isdisjoint(self._genres.families(track)))
        )

    def shortlists(self) -> Iterator[list[int]]:
        """Yield lists of ids. A track that is not on every one of them does not match."""
        return (criterion.shortlist(self._store) for criterion in self._included)


def _is_wanted(
    kind: Mapping[str, Criterion], asked: Mapping[str, Criterion], seeds: Sequence[Track]
) -> bool:
    """One carol in a folder of seeds does not make it Christmas: it takes a third of them."""
    of_kind = sum(any(criterion.matches(seed) for criterion in kind.values()) for seed in seeds)
    named = any(asked[name].overlaps(kind[name]) for name in asked.keys() & kind.keys())
    return named or 3 * of_kind >= max(len(seeds), 1)
