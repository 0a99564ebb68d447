"""The library's playlists."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.errors import InputError
from segue.library.collection import Collection, PathLike
from segue.methods import DEFAULT
from segue.track import Seed, Track

if TYPE_CHECKING:
    from segue.playlists.result import Playlist
    from segue.selection.genres import Guess

Seeds = Seed | Iterable[Seed]
Weights = Mapping[str, float] | None


class Playlists(Collection):
    """Each method imports its own code, so that a command loads only what it runs."""

    def playlist(
        self,
        seeds: Seeds,
        n: int | None = None,
        method: str = DEFAULT,
        *,
        minutes: float | None = None,
        order: str = "flow",
        unlike: Seeds = (),
        weights: Weights = None,
        variety: float = 0,
        random_seed: int = 0,
        **filters: Any,
    ) -> "Playlist":
        """Return `n` tracks (20 unless `minutes` is given) that start at the first seed.

        A seed may also be a folder, an M3U file or "album:WORDS". `order` is "flow" or "rank",
        `weights` is like {"rhythm": 2}, and `variety` runs from 0 to 1. `filters` are the fields
        of `segue.selection.Filters`. If there are too few tracks, the list's `notice` says why.
        """
        from segue.playlists.making import make_playlist
        from segue.selection import Filters

        return make_playlist(
            self.catalog,
            self.catalog.space(method),
            listed(seeds),
            Filters(**filters),
            n=n,
            minutes=minutes,
            order=order,
            unlike=listed(unlike),
            weights=weights,
            variety=variety,
            random_seed=random_seed,
        )

    def path(
        self,
        first: Seed,
        last: Seed,
        n: int = 20,
        method: str = DEFAULT,
        *,
        weights: Weights = None,
        **filters: Any,
    ) -> "Playlist":
        """Return `n` tracks that move steadily from the first to the last."""
        from segue.playlists.path import make_path
        from segue.playlists.ruler import Ruler
        from segue.selection import Filters

        ruler = Ruler(self.catalog.space(method), weights)
        ends = self.track(first), self.track(last)
        return make_path(self.catalog, ruler, *ends, n, Filters(**filters))

    def sort(
        self,
        tracks: PathLike | Iterable[Seed],
        method: str = DEFAULT,
        *,
        weights: Weights = None,
        spacing: int | None = None,
    ) -> "Playlist":
        """Return every entry of an M3U file, or all of some tracks, in an order that flows.

        The first stays first. Any that cannot be listened to come last, and `notice` says so.
        """
        from segue.playlists.files.reading import read_playlist
        from segue.playlists.ruler import Ruler
        from segue.playlists.sorting import sort_tracks

        ruler = Ruler(self.catalog.space(method), weights)
        if isinstance(tracks, str | os.PathLike):
            if not (entries := read_playlist(self._store, Path(os.path.expanduser(tracks)))):
                raise InputError(f"{tracks} has no entries to sort.")
            return sort_tracks(self.catalog, ruler, entries, spacing)
        return sort_tracks(self.catalog, ruler, [self.track(seed) for seed in tracks], spacing)

    def duplicates(self, method: str = DEFAULT) -> list[list[Track]]:
        """Return the files of each recording that the library holds more than once."""
        from segue.playlists.duplicates import duplicates

        return duplicates(self.catalog, self.catalog.space(method))

    def guess_genres(self, method: str = DEFAULT) -> "list[tuple[Track, Guess]]":
        """Return each track that has no genre tag, with a guess from those that sound like it."""
        from segue.selection.genres import Genres
        from segue.selection.rules import load_rules

        genres = Genres(self.catalog, self.catalog.space(method), load_rules(self._store).families)
        return genres.guesses(self.tracks())

    def export(self, tracks: Iterable[Track], file: PathLike | None = None, **how: Any) -> bytes:
        """Return tracks as a playlist's bytes, and write them to `file` if one is given.

        `how` may hold `format` (m3u, m3u8, xspf, json), `player` (vlc, mpv, mpd), and one of
        `relative`, `relative_to` and `prefix`.
        """
        from segue.playlists.files.export import Export

        export = Export(file, **how)
        data = export.render(self._store, list(tracks))
        export.save(data)
        return data


def listed(seeds: Seeds) -> list[Seed]:
    return [seeds] if isinstance(seeds, str | os.PathLike | Track) else list(seeds)
