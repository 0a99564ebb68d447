"""The library's playlists."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.playlist_files.export import Export
from segue.collection.playlist_files.reader import is_list
from segue.errors import InputError
from segue.library.browsing import Browsing
from segue.library.collection import PathLike
from segue.selection.filters import Filters
from segue.selection.request import Request, Seeds, listed
from segue.selection.seeds import kind_of_set, resolve
from segue.track import Playlist, Seed, Track

if TYPE_CHECKING:
    from segue.selection.genres import Guess

Weights = Mapping[str, float] | None


class Playlists(Browsing):
    """Each method imports its own code, so that a command loads only what it runs.

    `weights` multiply the shares of a method's facets, as in {"rhythm": 2}.
    """

    def similar(
        self,
        seed: Seed,
        n: int = 10,
        method: str | None = None,
        *,
        weights: Weights = None,
        **filters: Any,
    ) -> list[Any]:
        """Return the `n` tracks that sound most like the seed, nearest first, without the seed.

        For `artist:NAME` they are other artists, and for `album:NAME` other albums.
        """
        from segue.playlists.similar import most_similar

        index, found = self._index(method, weights), resolve(self._store, seed)
        chosen = Filters.of(**filters) if filters else None
        if kind := kind_of_set(seed):
            from segue.playlists.similar import most_kindred

            return most_kindred(self._store, index, found, kind, n, chosen)
        return most_similar(self._store, index, found, n, chosen)

    def playlist(
        self,
        seeds: Seeds = (),
        n: int | None = None,
        method: str | None = None,
        *,
        minutes: float | None = None,
        order: str = "flow",
        unlike: Seeds = (),
        weights: Weights = None,
        variety: float = 0,
        random_seed: int | None = None,
        **filters: Any,
    ) -> Playlist:
        """Return `n` tracks (20 unless `minutes` is given) that start at the first seed.

        With no seed, one is drawn. `order` is "flow", "rank", "rising", "falling" or "arc", and
        `variety` runs from 0 to 1. `filters` are named as on the command line. If there are too
        few tracks, the list's `notice` says why.
        """
        from segue.playlists.generator import make_playlist

        request = Request(
            seeds=listed(seeds),
            unlike=listed(unlike),
            filters=Filters.of(**filters),
            method=method,
            weights=weights or {},
            n=n,
            minutes=minutes,
            order=order,
            variety=variety,
            random_seed=random_seed,
        )
        return make_playlist(self._indexes, request)

    def path(
        self,
        first: Seed,
        last: Seed,
        n: int | None = None,
        method: str | None = None,
        *,
        via: Seeds = (),
        minutes: float | None = None,
        unlike: Seeds = (),
        weights: Weights = None,
        **filters: Any,
    ) -> Playlist:
        """Return `n` tracks that move steadily from the first to the last, `via` any others."""
        seeds = [first, *listed(via), last]
        return self.playlist(
            seeds,
            n,
            method,
            minutes=minutes,
            order="path",
            unlike=unlike,
            weights=weights,
            **filters,
        )

    def sort(
        self,
        tracks: PathLike | Iterable[Seed],
        method: str | None = None,
        *,
        weights: Weights = None,
        spacing: int | None = None,
        order: str = "flow",
    ) -> Playlist:
        """Return every entry of a playlist, or all tracks of some seeds, in an order that flows.

        The first stays first. Any that cannot be listened to come last, and `notice` says so.
        """
        from segue.collection.playlist_files.reader import read_playlist
        from segue.playlists.order import sort_tracks

        index = self._index(method, weights)
        if isinstance(tracks, str | os.PathLike) and is_list(tracks):
            if not (entries := read_playlist(self._store, tracks)):
                raise InputError(f"{tracks} has no entries to sort.")
            return sort_tracks(self._store, index, entries, spacing, order)
        chosen = [track for seed in listed(tracks) for track in self.tracks_of(seed)]
        return sort_tracks(self._store, index, chosen, spacing, order)

    def duplicates(
        self,
        method: str | None = None,
        *,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[list[Track]]:
        """Return the files of each recording that the library holds more than once, best first.

        Copies that have not been heard in full are decoded now, and `progress` is told of that.
        """
        from segue.collection.recordings.copies import duplicates

        if not self.count():
            return []
        self._find_copies(method)
        return duplicates(self._store, progress)

    def check_filters(self, **filters: Any) -> list[str]:
        """Refuse a filter's value that matches nothing. Return notices of such values in rules."""
        from segue.selection.rules import load_rules
        from segue.selection.track_filter import consulted_filters, consulted_rules

        chosen = Filters.of(**filters)
        if self.count() and (unknown := consulted_filters(self._store, chosen)[-1]):
            raise InputError(" ".join(unknown))
        return consulted_rules(self._store, load_rules(self._store, chosen.rules))

    def guess_genres(self, method: str | None = None) -> "list[tuple[Track, Guess]]":
        """Return each track that has no genre tag, with a guess from those that sound like it."""
        from segue.selection.genres import GenreGuesser
        from segue.selection.rules import load_rules

        if not self.count():
            return []
        guesser = GenreGuesser(self._store, self._index(method), load_rules(self._store).families)
        return guesser.guesses(self.tracks())

    def export(self, tracks: Iterable[Track], file: PathLike | None = None, **how: Any) -> bytes:
        """Return tracks as a playlist's bytes, and write them to `file` if one is given.

        `how` may hold `format` (m3u, m3u8, pls, xspf, json), `player` (vlc, mpv, mpd), and one of
        `relative`, `relative_to` and `prefix`.
        """
        export = Export(file, **how)
        data = export.render(self._store, list(tracks))
        export.save(data)
        return data

    def _index(self, method: str | None, weights: Weights = None) -> EmbeddingIndex:
        return self._indexes.get(method).weighted(weights)
