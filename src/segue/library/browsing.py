"""Finding the library's tracks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from segue.analysis.methods import METHODS, method_named
from segue.collection.index.fits import descriptors_in_use
from segue.collection.index.points import summary_of
from segue.collection.lookup import PathMatch, PathMatcher
from segue.collection.playlist_files.locations import mpd_path, mpd_track
from segue.collection.recordings.copies import sure_copies
from segue.errors import InputError
from segue.library.collection import PathLike
from segue.library.discography import Discography
from segue.paths import absolute
from segue.selection.filters import Filters
from segue.selection.seeds import resolve, resolve_track
from segue.store.search import Field
from segue.track import Seed, Track


class Browsing(Discography):
    def tracks(self, *, missing: bool | None = False, **filters: Any) -> list[Track]:
        """Return tracks in order of path: those present, those `missing`, or with None, all."""
        from segue.selection.track_filter import passing

        tracks = self._store.tracks.all(missing=missing)
        return passing(self._store, tracks, Filters.of(**filters)) if filters else tracks

    def count(self, *, missing: bool = False) -> int:
        """Return how many tracks are present, or `missing`."""
        return self._store.tracks.count(missing=missing)

    def page(self, limit: int, offset: int = 0, *, missing: bool = False) -> list[Track]:
        """Return some of the present or the `missing` tracks, in the order that they were added."""
        _check_page(limit, offset)
        return self.tracks_by_id(
            self._store.tracks.ids(missing=missing, limit=limit, offset=offset)
        )

    def search(self, text: str, limit: int = 50, offset: int = 0) -> list[Track]:
        """Find tracks by the beginnings of words in the artist, title, album or file name."""
        _check_page(limit, offset)
        return self.tracks_by_id(
            self._store.search.track_ids(
                text, get_args(Field), prefixes=True, limit=limit, offset=offset
            )
        )

    def random_tracks(self, n: int) -> list[Track]:
        """Return up to `n` tracks that are present and not banned."""
        return self._store.tracks.by_chance(n)

    def tracks_by_id(self, ids: Iterable[int]) -> list[Track]:
        """Return those of the tracks that exist, in the order given."""
        return self._store.tracks.by_ids(ids)

    def track_ids(self, folder: PathLike | None = None) -> list[int]:
        """Return the ids of all present tracks, or of those stored under a folder."""
        tracks = self._store.tracks
        return tracks.ids() if folder is None else tracks.ids_within(absolute(folder))

    def track(self, seed: Seed) -> Track:
        """Return the one track that a seed names, or raise SeedError."""
        return resolve_track(self._store, seed)

    def tracks_of(self, seed: Seed) -> list[Track]:
        """Return the tracks that a seed names, in order: one, or all those of a set."""
        found = resolve(self._store, seed)
        is_all = len(found.members) <= len(found.anchors)
        return found.anchors if is_all else self.tracks_by_id(found.ids)

    def seed_tracks(self, seed: Seed) -> list[Track]:
        """Like `tracks_of`, but of a large set only those that stand for it in a radio."""
        return resolve(self._store, seed).anchors

    def tracks_at(self, path: PathLike) -> list[Track]:
        """Return the tracks that scans have found in a file, with the tags that they have there."""
        return self._store.tracks.at(absolute(path))

    def paths(self, track: Track) -> list[Path]:
        """Return every file that holds this very audio."""
        return self._store.locations.paths(track.id)

    def copies(self, track: Track, *, sure: bool = True) -> list[Track]:
        """Return every file of a track's recording that is present, the best first.

        To be `sure` may take a second, the first time.
        """
        return sure_copies(self._store, track.id) if sure else self._store.tracks.copies(track.id)

    def match_paths(self, foreign: Iterable[str]) -> list[PathMatch]:
        """Return, for each path of another machine, the files whose paths end most like it."""
        return list(map(PathMatcher(self._store).match, foreign))

    def cue_path(self, track: Track) -> Path:
        """Return album.cue/track0001, as MPD names a cue track, or else the track's path."""
        return mpd_path(self._store, track)

    def cue_image(self, cue_path: Path) -> Path | None:
        """Return the file that album.cue/track0001 is part of, or None for any other path."""
        track = mpd_track(cue_path)
        return track and track[0]

    def methods(self) -> dict[str, int]:
        """Return how many tracks each method has analysed."""
        count = self._store.descriptions.count
        return {name: count(self._descriptors(name)) for name in METHODS}

    def methods_of(self, track: Track) -> list[str]:
        """Return the methods that have analysed a track."""
        summaries = self._store.descriptions.summaries
        return [name for name in METHODS if summaries(self._descriptors(name), [track.id])]

    def model(self, track: Track, method: str) -> str:
        """Return a method's model of a track as text, if it has a form that people can read."""
        chosen = self._indexes.get(method).method
        return chosen.report(summary_of(self._store, chosen, track), track.path)

    def _descriptors(self, method: str) -> str:
        return descriptors_in_use(self._store, method_named(method))


def _check_page(limit: int, offset: int) -> None:
    if limit < 0 or offset < 0:
        raise InputError("A limit or an offset cannot be negative.")
