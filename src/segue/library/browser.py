"""What front ends look up: artists, albums, the map, and facts about tracks and folders."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from segue.analysis.methods import METHODS, method_named
from segue.collection.index.cache import IndexCache
from segue.collection.index.fits import descriptors_in_use
from segue.collection.index.points import summary_of
from segue.collection.lookup import FolderState, folder_state
from segue.errors import InputError, with_hint
from segue.paths import PathLike, absolute
from segue.playlists.similar import most_similar_sets
from segue.selection.filters import Filters, check_filters, completed, suggestions
from segue.selection.request import Seeds, listed
from segue.selection.seeds import listed_tracks, resolve, set_of_ids
from segue.store.albums import AlbumSummary
from segue.store.names import ArtistSummary
from segue.store.tracks import best_first
from segue.track import Seed, Track

if TYPE_CHECKING:
    from segue.maps import Map
    from segue.radio.evaluation import Evaluation

_ALBUM_TAGS = "artist", "title", "album", "disc_number", "track_number"
"""The tags of a track that may differ between the albums that it is on."""


class Browser:
    """`Library.browse`: the look-ups that only front ends need."""

    def __init__(self, indexes: IndexCache) -> None:
        self._indexes, self._store = indexes, indexes.store

    # Artists and albums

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
        found = set_of_ids(self._store, self._store.artists.page(artist.id))
        return found.anchors if found else []

    def artist_albums(self, artist: ArtistSummary) -> list[AlbumSummary]:
        """Return the albums that credit an artist, the oldest first."""
        albums = self._store.albums.summaries(self._store.artists.album_ids(artist.id))
        return sorted(albums, key=lambda each: (not each.year, each.year, each.title.casefold()))

    def similar_artists(self, artist: ArtistSummary, n: int) -> list[ArtistSummary]:
        """Return up to `n` other artists that sound like one, the nearest first."""
        tracks = self._store.artists.page(artist.id)
        # A composer plays none of their own tracks, but a singer may be a guest on another's.
        found = [each for each in self._similar_ids("artist", tracks, n + 1) if each != artist.id]
        return self._store.artists.summaries(found[:n])

    def album(self, album_id: int) -> AlbumSummary | None:
        """Return the album of that id, if there is one."""
        return next(iter(self._store.albums.summaries([album_id])), None)

    def album_of(self, track: Track) -> AlbumSummary | None:
        """Return the album that a track is on, if any."""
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
                tags = {name: getattr(entry, name) for name in _ALBUM_TAGS}
                copies[entry.recording].append(replace(track, **tags))
        return [min(best_first(each), key=lambda copy: copy.missing) for each in copies.values()]

    def similar_albums(self, album: AlbumSummary, n: int) -> list[AlbumSummary]:
        """Return up to `n` other albums that sound like one, the nearest first."""
        tracks = self._store.albums.track_ids(album.id)
        return self._store.albums.summaries(self._similar_ids("album", tracks, n))

    def _similar_ids(
        self, kind: Literal["artist", "album"], track_ids: list[int], n: int
    ) -> list[int]:
        """Return the ids of the artists or albums that sound most like some tracks."""
        if not (seed := set_of_ids(self._store, track_ids)):
            return []
        found = most_similar_sets(self._store, self._indexes.get(), seed, kind, n, None)
        return [each.id for each in found]

    # Finding tracks

    def random_tracks(self, n: int) -> list[Track]:
        """Return up to `n` tracks that are present and not banned."""
        return self._store.tracks.by_chance(n)

    def tracks_at(self, path: PathLike) -> list[Track]:
        """Return the tracks that scans have found in a file, with the tags that they have there."""
        return self._store.tracks.at(absolute(path))

    def seed_tracks(self, seed: Seed) -> list[Track]:
        """Return a seed's tracks, but of a large set only those that stand for it in a radio."""
        return resolve(self._store, seed).anchors

    def listed_tracks(self, seeds: Seeds) -> list[Track]:
        """Return all tracks of some seeds in order, and of a playlist file, every entry."""
        return listed_tracks(self._store, listed(seeds))

    def track_ids(self, folder: PathLike | None = None) -> list[int]:
        """Return the ids of all present tracks, or of those stored under a folder."""
        tracks = self._store.tracks
        return tracks.ids() if folder is None else tracks.ids_within(absolute(folder))

    def missing_ids(self) -> list[int]:
        """Return the ids of the tracks whose files are gone."""
        return self._store.tracks.ids(missing=True)

    def banned_ids(self) -> list[int]:
        """Return the ids of the banned tracks, and of their copies."""
        return self._store.plays.banned_ids()

    # Facts about one track

    def is_banned(self, track: Track) -> bool:
        """Whether a track, or a copy of it, is never to play."""
        return self._store.plays.is_banned(track.id)

    def tagged_gains(self, track: Track) -> tuple[float | None, float | None]:
        """Return the ReplayGain in a track's tags, in dB: its own, and its album's."""
        return self._store.locations.gains(track.id)

    def methods_of(self, track: Track) -> list[str]:
        """Return the methods that have analysed a track."""
        store = self._store
        descriptors = {name: descriptors_in_use(store, method_named(name)) for name in METHODS}
        return [
            name
            for name, each in descriptors.items()
            if store.descriptions.summaries(each, [track.id])
        ]

    def model(self, track: Track, method: str) -> str:
        """Return a method's model of a track as text, if it has a form that people can read."""
        chosen = self._indexes.get(method).method
        return chosen.report(summary_of(self._store, chosen, track), track.path)

    # Values for filters

    def filter_names(self, filter: str, text: str, limit: int = 8) -> list[str]:
        """Return the library's names for a filter, such as its artists, that fit typed text."""
        return suggestions(self._store, filter, text, limit)

    def complete_filters(self, **filters: Any) -> dict[str, Any]:
        """Return filters with whole names for parts of names, and lists of names taken apart.

        Raise InputError for a value that matches nothing, or that might be several names.
        """
        filters = completed(self._store, filters)
        check_filters(self._store, Filters.of(**filters))
        return filters

    # Imported ratings

    def rating_sources(self) -> dict[str, int]:
        """Return the tables and programs that ratings came from, with their numbers of tracks."""
        return self._store.ratings.sources()

    def remove_ratings(self, source: PathLike) -> None:
        """Forget all ratings and play counts that came from a source."""
        known = self.rating_sources().keys() & {os.fspath(source), str(absolute(source))}
        if not known:
            problem = f"No ratings came from {source}."
            raise InputError(with_hint(problem, "See where they did: segue ratings"))
        self._store.ratings.replace(min(known), {})

    # The library as a whole

    def folder_state(self, folder: PathLike) -> FolderState:
        """Return how many tracks a folder has, and whether it can be reached now."""
        return folder_state(self._store, absolute(folder))

    def revision(self) -> int:
        """Return a number that changes when any track is analysed, forgotten, lost or found."""
        return self._store.descriptions.revision()

    def map(self) -> "Map | None":
        """Return the map as it was last drawn."""
        from segue.maps import read_map

        return read_map(self._store.folder)

    def draw_map(self, *, afresh: bool = False) -> "Map":
        """Place new tracks on the map, or lay out all of them `afresh`. That can take minutes."""
        from segue.maps import update_map

        return update_map(self._indexes, afresh=afresh)

    def evaluation(self, labels: Path | None = None) -> "Evaluation":
        """Prepare to score methods against a table, a folder of genres, or else the tags."""
        from segue.radio.evaluation import Evaluation

        return Evaluation(self._indexes, labels)
