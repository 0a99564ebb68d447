"""The library's artists and albums."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from segue.library.collection import Collection
from segue.selection.seeds import MOST_ANCHORS, SeedTracks, evenly
from segue.store.albums import AlbumSummary
from segue.store.artists import ArtistSummary
from segue.store.tracks import best_first
from segue.track import Track


class Discography(Collection):
    def artist(self, name: str) -> ArtistSummary | None:
        """Return the artist or composer of that whole name, in any spelling."""
        return self._store.artists.named(name)

    def search_artists(self, text: str, limit: int) -> list[ArtistSummary]:
        """Find artists by the beginnings of words in their names."""
        return self._store.artists.summaries(self._store.artists.search(text, limit=limit))

    def artist_tracks(self, artist: ArtistSummary, limit: int, offset: int = 0) -> list[Track]:
        """Return some of the recordings that credit an artist, album by album."""
        return self._store.tracks.by_ids(self._store.artists.page(artist.id, limit, offset))

    def artist_sample(self, artist: ArtistSummary) -> list[Track]:
        """Return a few tracks that stand for an artist."""
        return self._seed(self._store.artists.page(artist.id)).anchors

    def artist_albums(self, artist: ArtistSummary) -> list[AlbumSummary]:
        """Return the albums that credit an artist, the oldest first."""
        albums = self._store.albums.summaries(self._store.artists.album_ids(artist.id))
        return sorted(albums, key=lambda each: (not each.year, each.year, each.title.casefold()))

    def similar_artists(self, artist: ArtistSummary, n: int) -> list[ArtistSummary]:
        tracks = self._store.artists.page(artist.id)
        # A composer plays none of their own tracks, but a singer may be a guest on another's.
        found = [each for each in self._kindred("artist", tracks, n + 1) if each != artist.id]
        return self._store.artists.summaries(found[:n])

    def album(self, album_id: int) -> AlbumSummary | None:
        return next(iter(self._store.albums.summaries([album_id])), None)

    def album_of(self, track: Track) -> AlbumSummary | None:
        album_id = self._store.albums.of_track(track.id)
        return self.album(album_id) if album_id else None

    def search_albums(self, text: str, limit: int) -> list[AlbumSummary]:
        """Find albums by the beginnings of words in their titles and artists."""
        return self._store.albums.summaries(self._store.albums.beginning(text, limit=limit))

    def album_tracks(self, album: AlbumSummary) -> list[Track]:
        """Return each recording once, in playing order, with the tags that it has on this album."""
        entries = self._store.albums.entries(album.id)
        tracks = {t.id: t for t in self._store.tracks.by_ids({e.track_id for e in entries})}
        copies = defaultdict(list)
        for entry in entries:
            if track := tracks.get(entry.track_id):
                tags = {name: getattr(entry, name) for name in _LISTED}
                copies[entry.recording].append(replace(track, **tags))
        return [min(best_first(each), key=lambda copy: copy.missing) for each in copies.values()]

    def similar_albums(self, album: AlbumSummary, n: int) -> list[AlbumSummary]:
        tracks = self._store.albums.track_ids(album.id)
        return self._store.albums.summaries(self._kindred("album", tracks, n))

    def _kindred(self, kind: Literal["artist", "album"], track_ids: list[int], n: int) -> list[int]:
        from segue.playlists.similar import most_kindred

        if not (seed := self._seed(track_ids)).anchors:
            return []
        found = most_kindred(self._store, self._indexes.get(), seed, kind, n, None)
        return [each.id for each in found]

    def _seed(self, track_ids: Iterable[int]) -> SeedTracks:
        ids = list(dict.fromkeys(track_ids))
        return SeedTracks(self._store.tracks.by_ids(evenly(ids, MOST_ANCHORS)), ids)


_LISTED = "artist", "title", "album", "disc_number", "track_number"
