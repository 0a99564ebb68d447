"""What other programs know of the owner's taste."""

from collections.abc import Mapping

from segue.library.collection import Collection
from segue.store.ratings import Rating


class Ratings(Collection):
    def set_ratings(self, source: str, ratings: Mapping[int, Rating]) -> None:
        """Store ratings and play counts by track id, in place of all that came from `source`."""
        self._store.ratings.replace(source, ratings)
