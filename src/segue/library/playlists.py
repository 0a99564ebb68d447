"""The library's playlists."""

from collections.abc import Sequence
from typing import Any

from segue.library.collection import Collection
from segue.methods import DEFAULT
from segue.selection import Filters, Selector
from segue.track import Seed, Track


class Playlists(Collection):
    def playlist(
        self, seeds: Sequence[Seed], n: int = 20, method: str = DEFAULT, **filters: Any
    ) -> list[Track]:
        """Return `n` tracks: the seed, then those that sound most like it."""
        space, tracks = self.catalog.space(method), [self.track(seeds[0])]
        selector = Selector(self.catalog, space, Filters(**filters), tracks)
        costs = space.distances(self.catalog.point(space, tracks[0]))
        selector.note(tracks[0])
        while len(tracks) < n and (track := selector.pick(costs)):
            selector.note(track)
            tracks.append(track)
        return tracks
