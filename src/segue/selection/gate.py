"""One query's filters and the standing rules, taken together."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from segue.catalog import Catalog
from segue.methods.space import Space
from segue.selection.filters import Filters
from segue.selection.genres import Genres
from segue.selection.rules import Rules
from segue.store import candidates
from segue.store.candidates import Place, Tag
from segue.track import Track


class Gate:
    def __init__(
        self, catalog: Catalog, space: Space, filters: Filters, rules: Rules, seeds: Sequence[Track]
    ) -> None:
        self._database = catalog.store.database
        roots = catalog.store.files.roots() if filters.folder or filters.exclude_folder else {}
        asked = filters.included(roots)
        # One carol in a folder of seeds does not make it Christmas: it takes a third of them.
        apart = [
            kind
            for kind in rules.apart
            if not asked.asks_for(kind) and 3 * sum(map(kind.any_met, seeds)) < max(len(seeds), 1)
        ]
        self._included = list(filter(None, [asked, rules.included]))
        self._excluded = list(filter(None, [filters.excluded(roots), rules.excluded, *apart]))
        self._genres = Genres(catalog, space, rules.families)
        self._families = {
            family
            for seed in seeds
            if filters.stay_in_genre
            for family in self._genres.families(seed)
        }

    def admits(self, entry: Place | Track) -> bool:
        if not all(criteria.all_met(entry) for criteria in self._included):
            return False
        if any(criteria.any_met(entry) for criteria in self._excluded):
            return False
        return not self._families or not self._families.isdisjoint(
            self._genres.families(entry.track() if isinstance(entry, Place) else entry)
        )

    def shortlists(self) -> Iterator[list[int]]:
        """Yield lists of ids. A track that is not on every one of them would not be admitted.

        Each costs a pass over the library, but far less than judging every track.
        """
        database = self._database
        for wanted in self._included:
            if wanted.folders:
                yield [i for f in wanted.folders for i in candidates.ids_within(database, Path(f))]
            if wanted.artists:
                yield [
                    *self._tagged("artist", wanted.has_artist),
                    *self._tagged("album_artist", wanted.has_artist),
                ]
            if wanted.genres:
                yield self._tagged("genre", wanted.has_genre)
            if wanted.years:
                yield self._tagged("year", wanted.has_year)
            if wanted.durations:
                lows, highs = zip(*wanted.durations, strict=True)
                yield candidates.ids_lasting(database, min(lows) - 1, max(highs) + 1)
            if wanted.patterns:
                yield [i for i, p in candidates.paths_in_use(database) if wanted.has_pattern(p)]

    def _tagged(self, tag: Tag, test: Callable[[Any], bool]) -> list[int]:
        values = list(filter(test, candidates.tags_in_use(self._database, tag)))
        return candidates.ids_tagged(self._database, tag, values) if values else []
