"""Taking a list out to a player: to a stick, or to MPD."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from segue.errors import InputError
from segue.library.browsing import Browsing
from segue.library.collection import PathLike
from segue.paths import absolute
from segue.track import Track

Tell = Callable[[str], None] | None


def check_copy(folder: PathLike, formats: str | Iterable[str] = ()) -> None:
    """Refuse now, before any long work, a folder or a format that `copy_to` would refuse."""
    from segue.playlists.stick import check_folder, formats_named

    check_folder(_folder(folder))
    formats_named(formats)


class Exporting(Browsing):
    """A track that cannot go is an error, or with `tell` is left out and named to it."""

    def copy_to(
        self,
        tracks: Iterable[Track],
        folder: PathLike,
        *,
        formats: str | Iterable[str] = (),
        tell: Tell = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[Path]:
        """Put numbered files and an M3U in a folder, in place of those of the last time.

        Files in `formats` are copied, and all else becomes MP3. Return the files, the M3U last.
        """
        from segue.playlists.stick import Copier, formats_named

        copier = Copier(_folder(folder), formats_named(formats), tell, progress)
        return copier.copy(list(tracks), self.folders())

    def queue_in_mpd(
        self,
        tracks: Iterable[Track],
        *,
        music_dir: PathLike | None = None,
        tell: Tell = None,
        environment: Mapping[str, str] = os.environ,
    ) -> range:
        """Add tracks to the end of MPD's queue. Return their places, counted from 1 as by mpc."""
        from segue.mpd.playlists import queue_tracks, visiting

        with visiting(self, music_dir, environment) as (client, songs):
            return queue_tracks(client, songs, list(tracks), tell)

    def store_in_mpd(
        self,
        tracks: Iterable[Track],
        name: str,
        *,
        music_dir: PathLike | None = None,
        tell: Tell = None,
        environment: Mapping[str, str] = os.environ,
    ) -> int:
        """Store tracks as MPD's playlist `name`, and return how many it holds.

        A playlist of that name is replaced only if it is just as this library stored it.
        """
        from segue.mpd.playlists import store_tracks, visiting

        ledger = self.folder / "mpd-playlists.txt"
        with visiting(self, music_dir, environment) as (client, songs):
            return store_tracks(client, songs, list(tracks), name, ledger, tell)


def _folder(folder: PathLike) -> Path:
    if folder == "":  # Most likely an unset shell variable, and not the working folder.
        raise InputError("The path to copy to is empty. Name a folder.")
    return absolute(folder)
