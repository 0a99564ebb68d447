"""The library's saved playlists."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from segue.collection.playlist_files.reader import is_list
from segue.errors import InputError
from segue.library.collection import PathLike
from segue.library.playlists import Playlists
from segue.playlists.saved import SavedPlaylist
from segue.selection.request import Seeds, listed
from segue.store.playlists import PlaylistKey
from segue.track import Seed, Track

if TYPE_CHECKING:
    from segue.playlists.saved.working_copy import WorkingCopy


class Saved(Playlists):
    """Names match in any letter case, and positions count from 1.

    In place of a name, the id of any stored list will do, also that of a draft or a daily mix.
    Every change is written to the playlist's files, after what other programs did to them has been
    taken over. The `notice` of the result names any file that was left as it was.
    """

    def save_playlist(
        self, name: str, playlist: Iterable[Track], *, replace: bool = False
    ) -> SavedPlaylist:
        """Store tracks, with the request that they answer if they came from `playlist` or `path`.

        Raise EditedError if that would lose hand edits to a list of this name, unless to `replace`.
        """
        from segue.playlists.saved.changes import save

        return save(self._indexes, name, playlist, replace=replace)

    def saved_playlists(self) -> list[SavedPlaylist]:
        """Return all of them, in order of name."""
        return [self.saved_playlist(stored.name) for stored in self._store.playlists.all()]

    def saved_playlist(self, name: PlaylistKey) -> SavedPlaylist:
        """Return its tracks at their best copies, less those that are missing or banned."""
        return self._working_copy(name).playlist()

    def refresh_playlist(
        self, name: PlaylistKey, *, overwrite: bool = False, forget_edits: bool = False
    ) -> SavedPlaylist:
        """Ask its request again. Hand edits stay, unless it is to `forget_edits`.

        Raise EditedError if a file has changes that cannot be kept, unless to `overwrite` them.
        """
        from segue.playlists.saved.changes import refresh

        stored = self._store.playlists.changeable(name)
        return refresh(self._indexes, stored.id, overwrite=overwrite, forget_edits=forget_edits)

    def add_to_playlist(
        self, name: PlaylistKey, seeds: Seeds, at: int | None = None
    ) -> SavedPlaylist:
        """Put all tracks of some seeds at a position, or else at the end."""
        from segue.playlists.saved.working_copy import add

        tracks = self.listed_tracks(seeds)
        return self._edit(name, lambda copy: add(copy, tracks, at))

    def remove_from_playlist(self, name: PlaylistKey, positions: Iterable[int]) -> SavedPlaylist:
        """Take tracks out. A refresh does not bring them back."""
        from segue.playlists.saved.working_copy import remove

        return self._edit(name, lambda copy: remove(copy, positions))

    def move_in_playlist(self, name: PlaylistKey, position: int, to: int) -> SavedPlaylist:
        """Move a track. It stays there at a refresh."""
        from segue.playlists.saved.working_copy import move

        return self._edit(name, lambda copy: move(copy, position, to))

    def positions_in_playlist(self, name: PlaylistKey, seed: Seed) -> list[int]:
        """Return where a seed's tracks, or their copies, are. Raise InputError if nowhere."""
        playlist = self.saved_playlist(name)
        ids = set(self._store.recordings.with_copies(track.id for track in self.tracks_of(seed)))
        if found := [position for position, track in enumerate(playlist, 1) if track.id in ids]:
            return found
        raise InputError(f'"{playlist.name}" does not hold {seed}.')

    def rename_playlist(self, name: PlaylistKey, new_name: str) -> None:
        """Its files keep their names. A draft becomes a saved playlist."""
        from segue.playlists.saved.requests import follow_renaming

        with self._store.transaction():
            stored = self._store.playlists.changeable(name)
            self._store.playlists.keep_as(stored.id, new_name)
            if stored.kind == "saved":
                follow_renaming(self._store, stored.name, new_name)

    def delete_playlist(self, name: PlaylistKey) -> None:
        """Its files stay."""
        self._store.playlists.delete(self._store.playlists.changeable(name).id)

    def detach_playlist(self, name: PlaylistKey, file: PathLike) -> None:
        """Leave a file that it was exported to alone from now on."""
        from segue.playlists.saved.files import lasting_path

        stored, path = self._store.playlists.get(name), lasting_path(file)
        if path not in (each.path for each in self._store.exports.of(stored.id)):
            raise InputError(f'"{stored.name}" is not exported to {path}.')
        with self._store.transaction():
            self._working_copy(name).commit()  # It may hold edits that are nowhere else yet.
            self._store.exports.forget(path)

    def listed_tracks(self, seeds: Seeds) -> list[Track]:
        """Return all tracks of some seeds in order, and of a playlist file, every entry."""
        from segue.collection.playlist_files.reader import read_playlist

        tracks: list[Track] = []
        for seed in listed(seeds):
            if not isinstance(seed, Track) and is_list(seed):
                tracks += [entry.track() for entry in read_playlist(self._store, seed)]
            else:
                tracks += self.tracks_of(seed)
        return tracks

    def export(self, tracks: Iterable[Track], file: PathLike | None = None, **how: Any) -> bytes:
        """Return tracks as a playlist's bytes, and write them to `file` if one is given.

        `how` may hold `format` (m3u, m3u8, pls, xspf, json), `player` (vlc, mpv, mpd), and one of
        `relative`, `relative_to` and `prefix`. A saved playlist keeps its file fresh from then on.
        """
        write = partial(super().export, tracks, file, **how)
        if not (file and isinstance(tracks, SavedPlaylist)):
            return write()
        from segue.playlists.saved.changes import export
        from segue.playlists.saved.files import lasting_path

        path = lasting_path(file)
        is_scratch = path.parent == self.folder.resolve()  # As the file that --open hands over.
        if is_scratch or (os.path.exists(path) and not os.path.isfile(path)):
            return write()
        return export(self._store, tracks.details.id, path, how, write)

    def _working_copy(self, name: PlaylistKey) -> "WorkingCopy":
        from segue.playlists.saved.working_copy import WorkingCopy

        return WorkingCopy(self._store, name)

    def _edit(
        self, name: PlaylistKey, change: "Callable[[WorkingCopy], str | None]"
    ) -> SavedPlaylist:
        with self._store.transaction():
            copy = self._working_copy(self._store.playlists.changeable(name).id)
            copy.refuse_conflicts()
            return copy.commit(change(copy))
