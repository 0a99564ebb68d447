"""`Library`: the documented Python methods, and the parts that front ends use."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack, get_args

from segue.analysis.methods import METHODS, method_named
from segue.collection import SCAN_TIMEOUT
from segue.collection.index.cache import IndexCache
from segue.collection.index.fits import descriptors_in_use
from segue.collection.playlist_files.export import Export, ExportOptions
from segue.collection.recordings.clusters import find_copies
from segue.collection.recordings.copies import duplicates, ensure_clustered, sure_copies
from segue.errors import InputError
from segue.library.removal import Removal, added_folder
from segue.names import did_you_mean, near_names
from segue.paths import PathLike, absolute
from segue.playlists.generator import make_playlist
from segue.playlists.order import sort_list
from segue.playlists.saved import SavedPlaylist
from segue.playlists.similar import similar_to
from segue.reports import OnProgress, Tell, ignore
from segue.selection.filters import FILTERS, FilterKeywords, Filters, check_filters, passing
from segue.selection.genres import GenreGuesser, Guess
from segue.selection.request import Request, Seeds, Weights, listed
from segue.selection.rules import load_rules, set_banned
from segue.selection.seeds import resolve_track, tracks_of
from segue.store import Store
from segue.store.playlists import PlaylistKey
from segue.store.radios import Station
from segue.store.search import Field
from segue.store.servers import Connection
from segue.text import count
from segue.track import Failure, Match, Playlist, Seed, SetMatch, Track

if TYPE_CHECKING:
    from segue.analysis.musicnn.installation import ModelStatus
    from segue.collection.ratings import ImportedRatings
    from segue.collection.scan.recorder import ScanReport
    from segue.collection.scanner import Scanner
    from segue.library.browser import Browser
    from segue.library.schedule import Schedule
    from segue.mpd.manager import MpdManager
    from segue.playlists.mixes import Mix
    from segue.playlists.mixes.manager import MixManager
    from segue.playlists.saved.manager import PlaylistManager
    from segue.radio.history import Play
    from segue.radio.manager import SessionManager
    from segue.radio.radio import Radio
    from segue.radio.session import Session
    from segue.radio.transfer import Imported
    from segue.servers.manager import Server, ServerManager
    from segue.servers.sync import SyncReport
    from segue.servers.uploads import Uploaded

_EXPORT_OPTIONS = list(ExportOptions.__annotations__)


def default_folder() -> Path:
    """Return $SEGUE_LIBRARY, or else Segue's place in the user's data folder."""
    if folder := os.environ.get("SEGUE_LIBRARY"):
        return Path(folder)
    from platformdirs import user_data_path

    return user_data_path("segue", appauthor=False)


class Library:
    """A collection's analysis, stored in one folder. Safe to share between threads.

    `filters` are named as on the command line, and `weights` multiply the shares of a method's
    facets, as in {"rhythm": 2}.
    """

    def __init__(self, folder: PathLike | None = None) -> None:
        self._store = Store(Path(os.path.expanduser(folder or default_folder())))
        self._indexes = IndexCache(self._store, find_copies)
        self.folder = self._store.folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    # Adding and removing music

    def add(
        self,
        paths: Iterable[PathLike] | PathLike = (),
        method: str | None = None,
        *,
        jobs: int | None = None,
        cluster: str | None = None,
        exclude: Sequence[str] = (),
        reset_excludes: bool = False,
        retry: bool = False,
        timeout: float = SCAN_TIMEOUT,
        progress: OnProgress = ignore,
        finish: bool = True,
        tell: Tell = ignore,
    ) -> "ScanReport":
        """Analyse what is new or changed in files and folders; with none, in all known ones.

        `jobs` is the number of workers (one a core), unless `cluster` names a Dask scheduler.
        `exclude` adds to the patterns remembered for these paths, after `reset_excludes` has
        emptied them. `retry` tries failed files again. A file may take `timeout` seconds and one
        more for each megabyte. `progress` is told how many files are done, and of how many; if it
        raises, the scan stops and keeps what it has.

        With no `method`, the model is used if it is installed. Much music is first made ready to
        play without it, and `tell` is told so. With `finish`, the model then analyses it too.
        """
        return self.scanner.add(
            [paths] if isinstance(paths, str | os.PathLike) else paths,
            method,
            jobs=jobs,
            cluster=cluster,
            exclude=[exclude] if isinstance(exclude, str) else exclude,
            reset_excludes=reset_excludes,
            retry=retry,
            timeout=timeout,
            progress=progress,
            finish=finish,
            tell=tell,
        )

    def changes(self) -> Iterator[list[Path]]:
        """Yield, for ever, the paths whose music has changed and come to rest. First come all."""
        return self.scanner.changes()

    def catch_up(self, paths: Iterable[PathLike], progress: OnProgress = ignore) -> "ScanReport":
        """Scan those paths that lie in the library's folders, once any other scan has ended.

        Unlike `add`, it never adds a folder, and a path need not exist any more.
        """
        return self.scanner.catch_up(paths, progress)

    def folders(self) -> dict[Path, list[str]]:
        """Return each folder or file that was added, with the patterns that are left out of it."""
        return self._store.files.roots()

    def failures(self) -> list[Failure]:
        """Return the files that could not be analysed, with the reasons."""
        return self._store.files.failures()

    def forget(self, seed: Seed) -> int:
        """Remove a seed's tracks, with their history. Return how many went."""
        return self.removing([seed]).carry_out()

    def removing(self, seeds: Iterable[Seed], *, missing: bool = False) -> Removal:
        """Work out what forgetting some seeds would remove; with `missing`, all missing tracks."""
        ensure_clustered(self._indexes)
        return Removal(self._store, seeds, missing=missing)

    def removing_folder(self, folder: PathLike) -> Removal:
        """Work out what would go if a folder were no longer scanned: what no other one covers."""
        return Removal(self._store, [], missing=False, folder=added_folder(self._store, folder))

    def import_ratings(self, path: PathLike, scale: float | None = None) -> "ImportedRatings":
        """Read ratings, play counts and last plays from a table. `scale` is what five stars are."""
        from segue.collection.ratings import import_ratings

        return import_ratings(self._store, absolute(path), scale)

    # Methods, and the model

    def methods(self) -> dict[str, int]:
        """Return how many tracks each method has analysed."""
        store = self._store
        return {
            name: store.descriptions.count(descriptors_in_use(store, method_named(name)))
            for name in METHODS
        }

    def default_method(self) -> str:
        """Return the method that is used where none is named."""
        return self._indexes.default_method()

    def install_model(
        self, source: PathLike | None = None, progress: OnProgress = ignore
    ) -> "ModelStatus":
        """Download the model, or take it from the file `source`. `progress` counts bytes."""
        return self.scanner.install_model(source, progress)

    def model_status(self) -> "ModelStatus":
        """Return whether the model is installed, and where."""
        return self.scanner.model_status()

    def remove_model(self) -> bool:
        """Remove the model, and return whether there was one. Its analysis stays."""
        return self.scanner.remove_model()

    # Finding tracks

    def tracks(
        self, missing: bool | None = False, **filters: Unpack[FilterKeywords]
    ) -> list[Track]:
        """Return tracks in order of path: those present, those `missing`, or with None, all."""
        chosen = _filters(self.tracks, filters)
        tracks = self._store.tracks.all(missing=missing)
        return passing(self._store, tracks, chosen) if filters else tracks

    def count(self, *, missing: bool = False) -> int:
        """Return how many tracks are present, or `missing`."""
        return self._store.tracks.count(missing=missing)

    def page(self, limit: int, offset: int = 0, *, missing: bool = False) -> list[Track]:
        """Return some of the present or the `missing` tracks, in the order that they were added."""
        _check_page(limit, offset)
        ids = self._store.tracks.ids(missing=missing, limit=limit, offset=offset)
        return self.tracks_by_id(ids)

    def search(self, text: str, limit: int = 50, offset: int = 0) -> list[Track]:
        """Find tracks by the beginnings of words in their tags or file names."""
        _check_page(limit, offset)
        find = self._store.search.track_ids
        ids = find(text, get_args(Field), prefixes=True, limit=limit, offset=offset)
        return self.tracks_by_id(ids)

    def track(self, seed: Seed) -> Track:
        """Return the one track that a seed names, or raise SeedError."""
        return resolve_track(self._store, seed)

    def tracks_of(self, seed: Seed) -> list[Track]:
        """Return the tracks that a seed names, in order: one, or all those of a set."""
        return tracks_of(self._store, seed)

    def tracks_by_id(self, ids: Iterable[int]) -> list[Track]:
        """Return those of the tracks that exist, in the order given."""
        return self._store.tracks.by_ids(ids)

    def paths(self, track: Track) -> list[Path]:
        """Return every file that holds this very audio."""
        return self._store.locations.paths(track.id)

    def copies(self, track: Track) -> list[Track]:
        """Return every file of a track's recording that is present, the best first."""
        return sure_copies(self._store, track.id)

    def duplicates(
        self, method: str | None = None, *, progress: OnProgress = ignore
    ) -> list[list[Track]]:
        """Return the files of each recording that the library holds more than once, best first.

        Copies that have not been heard in full are decoded now, and `progress` is told of that.
        """
        if not self.count():
            return []
        ensure_clustered(self._indexes, method)
        return duplicates(self._store, progress)

    def guess_genres(self, method: str | None = None) -> list[tuple[Track, Guess]]:
        """Return each track that has no genre tag, with a guess from those that sound like it."""
        if not self.count():
            return []
        index, families = self._indexes.get(method), load_rules(self._store).families
        return GenreGuesser(self._store, index, families).guesses(self.tracks())

    def check_filters(self, **filters: Unpack[FilterKeywords]) -> list[str]:
        """Refuse a filter's value that matches nothing. Return notices of such values in rules."""
        return check_filters(self._store, _filters(self.check_filters, filters))

    # Making playlists

    def similar(
        self,
        seed: Seed,
        n: int = 10,
        method: str | None = None,
        *,
        weights: Weights | None = None,
        **filters: Unpack[FilterKeywords],
    ) -> list[Match] | list[SetMatch]:
        """Return a `Match` for each of the `n` tracks that sound most like the seed, nearest first.

        For `artist:NAME` or `album:NAME`, return a `SetMatch` for each other artist or album.
        """
        chosen = _filters(self.similar, filters) if filters else None
        return similar_to(self._store, self._indexes.get(method).weighted(weights), seed, n, chosen)

    def playlist(
        self,
        seeds: Seeds = (),
        n: int | None = None,
        method: str | None = None,
        *,
        minutes: float | None = None,
        order: str = "flow",
        unlike: Seeds = (),
        weights: Weights | None = None,
        variety: float = 0,
        random_seed: int | None = None,
        save: str | None = None,
        copy_to: PathLike | None = None,
        mpd: bool = False,
        upload: str | None = None,
        **filters: Unpack[FilterKeywords],
    ) -> Playlist:
        """Return `n` tracks (20 unless `minutes` is given) that start at the first seed.

        With no seed, one is drawn. `order` is "flow", "rank", "rising", "falling" or "arc", and
        `variety` runs from 0 to 1. If there are too few tracks, the list's `notice` says why.
        The list can also be saved or uploaded by a name, copied to a folder, and queued in MPD.
        """
        request = Request(
            seeds=listed(seeds),
            unlike=listed(unlike),
            filters=_filters(self.playlist, filters),
            method=method,
            weights=weights or {},
            n=n,
            minutes=minutes,
            order=order,
            variety=variety,
            random_seed=random_seed,
        )
        if upload is not None:
            self.servers.check_upload(upload)
        tracks = make_playlist(self._indexes, request)
        if save is not None:
            tracks = self.save_playlist(save, tracks)
        if copy_to is not None:
            self.copy_to(tracks, copy_to)
        if mpd:
            self.queue_in_mpd(tracks)
        return self._uploaded(tracks, upload)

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
        weights: Weights | None = None,
        random_seed: int | None = None,
        save: str | None = None,
        copy_to: PathLike | None = None,
        mpd: bool = False,
        upload: str | None = None,
        **filters: Unpack[FilterKeywords],
    ) -> Playlist:
        """Return `n` tracks that move steadily from the first to the last, `via` any others."""
        _filters(self.path, filters)
        return self.playlist(
            [first, *listed(via), last],
            n,
            method,
            minutes=minutes,
            order="path",
            unlike=unlike,
            weights=weights,
            random_seed=random_seed,
            save=save,
            copy_to=copy_to,
            mpd=mpd,
            upload=upload,
            **filters,
        )

    def sort(
        self,
        tracks: PathLike | Iterable[Seed],
        method: str | None = None,
        *,
        weights: Weights | None = None,
        spacing: int | None = None,
        order: str = "flow",
        upload: str | None = None,
    ) -> Playlist:
        """Return every entry of a playlist, or all tracks of some seeds, in an order that flows.

        The first stays first. Any that cannot be listened to come last, and `notice` says so.
        """
        index = self._indexes.get(method).weighted(weights)
        return self._uploaded(sort_list(self._store, index, tracks, spacing, order), upload)

    def _uploaded(self, tracks: Playlist, name: str | None) -> Playlist:
        for each in self.upload(tracks, name) if name is not None else ():
            if each.left_out:
                tracks.tell(f"Not on {each.url}: {count(len(each.left_out), 'track')}.")
        return tracks

    # Taking a list to a player. A track that cannot go is an error, or with `tell` is left out.

    def export(
        self,
        tracks: Iterable[Track],
        file: PathLike | None = None,
        **options: Unpack[ExportOptions],
    ) -> bytes:
        """Return tracks as a playlist's bytes, and write them to `file` if one is given.

        A saved playlist keeps its file fresh from then on.
        """
        _check_keywords(self.export, options, _EXPORT_OPTIONS)
        if file and isinstance(tracks, SavedPlaylist):
            return self.saved.export(tracks, file, options)
        return Export(file, **options).write(self._store, list(tracks))

    def copy_to(
        self,
        tracks: Iterable[Track],
        folder: PathLike,
        *,
        formats: str | Iterable[str] = (),
        tell: Tell | None = None,
        progress: OnProgress = ignore,
    ) -> list[Path]:
        """Put numbered files and an M3U in a folder, in place of those of the last time.

        Files in `formats` are copied, and all else becomes MP3. Return the files, the M3U last.
        """
        from segue.playlists.stick import Copier, folder_named, formats_named

        copier = Copier(folder_named(folder), formats_named(formats), tell, progress)
        return copier.copy(list(tracks), self.folders())

    def queue_in_mpd(
        self,
        tracks: Iterable[Track],
        *,
        music_dir: PathLike | None = None,
        tell: Tell | None = None,
    ) -> range:
        """Add tracks to the end of MPD's queue. Return their places, counted from 1 as by mpc."""
        return self.mpd.queue(list(tracks), music_dir, tell, os.environ)

    def store_in_mpd(
        self,
        tracks: Iterable[Track],
        name: str,
        *,
        music_dir: PathLike | None = None,
        tell: Tell | None = None,
    ) -> int:
        """Store tracks as MPD's playlist `name`, and return how many it holds.

        A playlist of that name is replaced only if it is just as this library stored it.
        """
        return self.mpd.store(list(tracks), name, music_dir, tell, os.environ)

    # Saved playlists. Names match in any letter case, and positions count from 1. Each change is
    # written to the list's files, and the result's `notice` names any that was left as it was.

    def save_playlist(
        self, name: str, playlist: Iterable[Track], *, replace: bool = False
    ) -> SavedPlaylist:
        """Store tracks, with the request that they answer if they came from `playlist` or `path`.

        Raise EditedError if that would lose hand edits to a list of this name, unless to `replace`.
        """
        return self.saved.save(name, playlist, replace=replace)

    def saved_playlists(self) -> list[SavedPlaylist]:
        """Return the saved playlists, in order of name."""
        return self.saved.all()

    def saved_playlist(self, name: PlaylistKey) -> SavedPlaylist:
        """Return a saved playlist: the best copy of each track, less the missing and banned."""
        return self.saved.get(name)

    def refresh_playlist(
        self, name: PlaylistKey, *, overwrite: bool = False, forget_edits: bool = False
    ) -> SavedPlaylist:
        """Fill a saved playlist anew from its request. Hand edits stay, unless `forget_edits`.

        Raise EditedError if a file has changes that cannot be kept, unless to `overwrite` them.
        """
        return self.saved.refresh(name, overwrite=overwrite, forget_edits=forget_edits)

    def add_to_playlist(
        self, name: PlaylistKey, seeds: Seeds, at: int | None = None
    ) -> SavedPlaylist:
        """Put all tracks of some seeds at a position, or else at the end."""
        return self.saved.add(name, seeds, at)

    def remove_from_playlist(self, name: PlaylistKey, positions: Iterable[int]) -> SavedPlaylist:
        """Take tracks out. A refresh does not bring them back."""
        return self.saved.remove(name, positions)

    def move_in_playlist(self, name: PlaylistKey, position: int, to: int) -> SavedPlaylist:
        """Move a track. It stays there at a refresh."""
        return self.saved.move(name, position, to)

    def rename_playlist(self, name: PlaylistKey, new_name: str) -> None:
        """Rename a saved playlist. Its files keep their names."""
        self.saved.rename(name, new_name)

    def delete_playlist(self, name: PlaylistKey) -> None:
        """Delete a saved playlist. Its files stay."""
        self.saved.delete(name)

    def detach_playlist(self, name: PlaylistKey, file: PathLike) -> None:
        """Stop rewriting a file that a saved playlist was exported to."""
        self.saved.detach(name, file)

    # Daily mixes

    def mixes(self, n: int | None = None, day: date | str | None = None) -> "list[Mix]":
        """Return a mix for each of `n` kinds of music, and one for rediscovery if there is any.

        `n` follows the library's size unless given, and the `day` is today.
        """
        return self.daily.mixes(n, day)

    def export_mixes(
        self,
        folder: PathLike,
        n: int | None = None,
        day: date | str | None = None,
        **options: Unpack[ExportOptions],
    ) -> list[str]:
        """Write a file for each mix, and remember the folder. Return what was left alone."""
        _check_keywords(self.export_mixes, options, _EXPORT_OPTIONS)
        return self.daily.export(folder, n, day, options)

    def refresh_all(self) -> list[str]:
        """Refresh the lists and mixes that have not been today, with their files and uploads.

        No hand edit is overwritten, and one that fails does not stop the others. Return a message
        on each thing that was left alone.
        """
        return self.schedule.refresh_all()

    # Media servers

    def connect(
        self,
        url: str,
        user: str,
        password: str,
        *,
        certificate: PathLike | None = None,
        playlists: bool | None = None,
    ) -> Connection:
        """Log in to a Subsonic server or Jellyfin, and store the login in place of any old one.

        `certificate` is a PEM file to trust. `playlists` is whether all mixes and saved playlists
        go up each day, as they do at first.
        """
        return self.servers.connect(url, user, password, certificate, playlists)

    def connections(self) -> list[Connection]:
        """Return the servers that are connected."""
        return self._store.servers.all()

    def disconnect(self, server: "Server" = None) -> Connection:
        """Forget a server and its login. Its playlists stay, and so do the ratings from it."""
        return self.servers.disconnect(server)

    def sync(self, server: "Server" = None, *, progress: OnProgress = ignore) -> "SyncReport":
        """Map a server's songs to tracks, and bring in its stars, ratings and play counts."""
        return self.servers.sync(server, progress)

    def upload(
        self,
        tracks: Iterable[Track],
        name: str,
        server: "Server" = None,
        *,
        progress: OnProgress = ignore,
    ) -> "list[Uploaded]":
        """Make a private playlist on each server, or replace the one that Segue made by that name.

        A saved playlist is kept fresh there from then on. `progress` is told if it has to sync.
        """
        return self.servers.upload(tracks, name, server, progress)

    def upload_mixes(self, server: "Server" = None) -> list[str]:
        """Send today's mixes, and again each day. Return a sentence on each that did not go."""
        return self.servers.upload_mixes(server)

    # Radios and listening sessions

    def radio(
        self,
        seed: Seeds = (),
        *,
        unlike: Seeds = (),
        station: str | None = None,
        history: bool = False,
        method: str | None = None,
        strategy: str | None = None,
        weights: Weights | None = None,
        random_seed: int | None = None,
        **filters: Unpack[FilterKeywords],
    ) -> "Radio":
        """Start a radio from one seed or several, away from those in `unlike`.

        It lives in memory and owes nothing to other radios, except the tracks never to play.
        A `station` is stored under that name, or resumed; then seeds are added to those it has,
        and options replace its own. With `history`, plays are stored even with no station, and
        tracks heard in the last day are held back.
        """
        _filters(self.radio, filters)
        return self.sessions.radio(
            seed,
            unlike=unlike,
            station=station,
            history=history,
            method=method,
            strategy=strategy,
            weights=weights,
            random_seed=random_seed,
            **filters,
        )

    def listen(
        self,
        seed: Seeds = (),
        *,
        unlike: Seeds = (),
        station: str | None = None,
        player: str | None = None,
        method: str | None = None,
        strategy: str | None = None,
        weights: Weights | None = None,
        random_seed: int | None = None,
        **filters: Unpack[FilterKeywords],
    ) -> "Session":
        """Start a listening session, as players do. It is a `radio` with `history`.

        A `player` that cannot keep the session's id gives a name, for `latest_session`.
        """
        _filters(self.listen, filters)
        return self.sessions.start(
            seed,
            unlike=unlike,
            station=station,
            player=player,
            method=method,
            strategy=strategy,
            weights=weights,
            random_seed=random_seed,
            **filters,
        )

    def session(self, session_id: str) -> "Session | None":
        """Return a listening session as it was left, unless it has been ended or has expired."""
        return self.sessions.find(session_id)

    def latest_session(self, player: str) -> "Session | None":
        """Return the session that a player used last."""
        return self.sessions.latest(player)

    def end_session(self, session_id: str) -> None:
        """Remove a listening session. Its plays and its station stay."""
        self.sessions.end(session_id)

    # Stations, history and bans

    def stations(self) -> list[Station]:
        """Return the stored stations, in order of name."""
        return self._store.radios.stations()

    def station_tracks(self, name: str) -> list[Track]:
        """Return the best copies of a station's seeds and accepted tracks, less any banned."""
        return self.sessions.station_tracks(name)

    def rename_station(self, name: str, new_name: str) -> None:
        """Give a station another name."""
        self._store.radios.set_name(self._store.radios.named(name).id, new_name)

    def rewind_station(self, name: str) -> None:
        """Let a station play its tracks again, except those skipped. It keeps what it learned."""
        self._store.radios.rewind(self._store.radios.named(name).id, time.time())

    def delete_station(self, name: str) -> None:
        """Remove a station. Its plays stay in the history."""
        self._store.radios.delete(self._store.radios.named(name).id)

    def history(self, station: str | None = None, *, last: int | None = None) -> "list[Play]":
        """Return the stored plays, or a station's, oldest first; with `last`, only that many."""
        return self.sessions.history(station, last=last)

    def export_history(self) -> str:
        """Return all plays, stations and tracks never to play, as JSON for `import_history`."""
        from segue.radio.transfer import export_history

        return export_history(self._store)

    def import_history(self, path: PathLike) -> "Imported":
        """Add an exported file's history to the same recordings here."""
        from segue.radio.transfer import import_history

        return import_history(self._indexes, absolute(path))

    def never(self, seed: Seeds, never: bool = True) -> list[Track]:
        """Ban recordings from every radio and playlist, or with False, allow them. Return them."""
        return set_banned(self._indexes, listed(seed), never)

    def never_tracks(self) -> list[Track]:
        """Return the best copy of each banned recording."""
        return self._store.tracks.best_copies(self._store.plays.bans())

    # The parts, which hold what only front ends need. Each is imported when it is first used,
    # since start-up is most of a query's time.

    @cached_property
    def scanner(self) -> "Scanner":
        """Scans, and the model."""
        from segue.collection.scanner import Scanner

        return Scanner(self._indexes)

    @cached_property
    def browse(self) -> "Browser":
        """Artists, albums, the map, and what else there is to look up."""
        from segue.library.browser import Browser

        return Browser(self._indexes)

    @cached_property
    def saved(self) -> "PlaylistManager":
        """Saved playlists and drafts."""
        from segue.playlists.saved.manager import PlaylistManager

        return PlaylistManager(self._indexes)

    @cached_property
    def daily(self) -> "MixManager":
        """The daily mixes, and their folder."""
        from segue.playlists.mixes.manager import MixManager

        return MixManager(self._indexes)

    @cached_property
    def sessions(self) -> "SessionManager":
        """Radios, listening sessions and their plays."""
        from segue.radio.manager import SessionManager

        # It holds the loaded sessions, so threads that race here must get the same one.
        manager: SessionManager = vars(self).setdefault("sessions", SessionManager(self._indexes))
        return manager

    @cached_property
    def servers(self) -> "ServerManager":
        """Media servers, and the playlists on them."""
        from segue.servers.manager import ServerManager

        return ServerManager(self._indexes, self.saved, self.daily)

    @cached_property
    def mpd(self) -> "MpdManager":
        """MPD's queue, playlists and stickers, and the radio in it."""
        from segue.mpd.manager import MpdManager

        return MpdManager(self._indexes, self.sessions)

    @cached_property
    def schedule(self) -> "Schedule":
        """What is done once a day."""
        from segue.library.schedule import Schedule

        return Schedule(self._store, self.saved, self.daily, self.servers)


def _filters(method: Callable[..., object], keywords: FilterKeywords) -> Filters:
    """Return the filters that a method was called with."""
    _check_keywords(method, keywords, FILTERS, "option or filter")
    return Filters.of(**keywords)


def _check_keywords(
    method: Callable[..., object],
    given: Iterable[str],
    allowed: Collection[str],
    kind: str = "option",
) -> None:
    """Refuse a keyword that a method's `**` does not take, and say what it may have meant."""
    if unknown := set(given).difference(allowed):
        parameters = signature(method).parameters.values()
        own = [each.name for each in parameters if each.kind != each.VAR_KEYWORD]
        known = {name: name for name in (*own, *allowed)}
        advice = did_you_mean(near_names(min(unknown), known, 1))
        raise InputError(
            f'{method.__name__}() has no {kind} "{min(unknown)}".'
            + (advice or f" Choose from: {', '.join(known)}.")
        )


def _check_page(limit: int, offset: int) -> None:
    if limit < 0 or offset < 0:
        raise InputError("A limit or an offset cannot be negative.")
