"""Daily mixes: one list for each cluster of music in the collection, and one for rediscovery."""

from collections.abc import Iterable

from segue.track import Playlist, Track

MOST_MIXES = 24

REDISCOVERY = 0
"""The number of the mix of liked tracks that have long gone unplayed."""


class Mix(Playlist):
    """One day's tracks of a mix. Its `number` stays with its cluster from day to day."""

    def __init__(
        self, tracks: Iterable[Track], number: int, name: str, id: int | None = None
    ) -> None:
        super().__init__(tracks)
        self.number, self.name = number, name
        self.id = id
        """As a stored playlist. None in a library that cannot be written."""
