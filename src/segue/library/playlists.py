"""The library's playlists."""

from collections.abc import Sequence

from segue.library.collection import Collection
from segue.methods import DEFAULT
from segue.track import Seed, Track


class Playlists(Collection):
    def playlist(self, seeds: Sequence[Seed], n: int = 20, method: str = DEFAULT) -> list[Track]:
        """Return `n` tracks: the seed, then those that sound most like it."""
        track = self.track(seeds[0])
        return [track, *(match.track for match in self.similar(track, n - 1, method))]
