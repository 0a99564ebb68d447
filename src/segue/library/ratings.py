"""What other programs know of the owner's taste."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from segue.errors import InputError
from segue.library.collection import Collection, PathLike
from segue.paths import absolute
from segue.store.ratings import Rating

if TYPE_CHECKING:
    from segue.collection.ratings import ImportedRatings


class Ratings(Collection):
    def set_ratings(self, source: str, ratings: Mapping[int, Rating]) -> None:
        """Store ratings and play counts by track id, in place of all that came from `source`."""
        self._store.ratings.replace(source, ratings)

    def import_ratings(self, path: PathLike, scale: float | None = None) -> "ImportedRatings":
        """Read ratings, play counts and last plays from a table. `scale` is what five stars are."""
        from segue.collection.ratings import import_ratings

        return import_ratings(self._store, absolute(path), scale)

    def rating_sources(self) -> dict[str, int]:
        """Return how many tracks each table or program has told of."""
        return self._store.ratings.sources()

    def remove_ratings(self, source: PathLike) -> None:
        known = self.rating_sources().keys() & {os.fspath(source), str(absolute(source))}
        if not known:
            raise InputError(f"No ratings came from {source}. See where they did: segue ratings")
        self.set_ratings(min(known), {})
