"""A library's daily mixes, and the folder that holds a file for each."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from segue.collection.index.cache import IndexCache
from segue.collection.playlist_files.export import Export
from segue.errors import InputError, LibraryError, SegueError, reason
from segue.paths import PathLike, numbered
from segue.playlists.files import change_in, files_lock, lasting_options, write_tracks
from segue.playlists.mixes import MOST_MIXES, REDISCOVERY, Mix
from segue.playlists.mixes.clusters import centres, current_clusters, usual_number
from segue.playlists.mixes.daily import MixCandidates, MixPool, rediscovered, tracks_of_cluster
from segue.playlists.mixes.names import distinct, name_of
from segue.reports import Tell, ignore
from segue.store.outputs import Output
from segue.store.playlists import StoredMix


class _Folder(NamedTuple):
    """Where the mixes are written each day, how many, and with which keywords of `Export`."""

    path: Path
    n: int | None
    options: dict[str, Any]

    def file_of(self, mix: Mix) -> Path:
        stem = numbered(mix.number, MOST_MIXES, mix.name.replace(": ", " - "))
        stem = os.fsdecode(stem.encode(sys.getfilesystemencoding(), "ignore"))
        return self.path / f"{stem}.{self.options.get('format', 'm3u').lower()}"


class MixManager:
    """Makes a day's mixes, and stores them so that listening does not change them."""

    def __init__(self, indexes: IndexCache) -> None:
        self._indexes, self._store = indexes, indexes.store

    def mixes(self, n: int | None = None, day: date | str | None = None) -> list[Mix]:
        """Return a mix for each of `n` clusters of music, and one for rediscovery if there is any.

        `n` follows the library's size unless given, and the `day` is today.
        """
        store, day = self._store, _day(day)
        if n is None and (folder := self._folder()):
            n = folder.n
        if n is not None and not 1 <= n <= MOST_MIXES:
            raise InputError(f"The number of mixes must be from 1 to {MOST_MIXES}.")
        pool, n = MixPool(store, self._indexes.get()), n or usual_number(store.tracks.count())
        stored = (_playable(pool, number, mix) for number, mix in store.mixes.of_day(day).items())
        mixes = {mix.number: mix for mix in stored if mix}
        new = [] if mixes.keys() >= {*range(1, n + 1)} else _make_lacking(pool, n, day, mixes)
        if REDISCOVERY not in mixes and (tracks := rediscovered(pool.afresh(), day)):
            new.append(Mix(tracks, REDISCOVERY, "Rediscovery"))
        if new:
            with suppress(LibraryError):  # A library that cannot be written still answers.
                store.mixes.save(day, {m.number: StoredMix(m.name, [t.id for t in m]) for m in new})
                saved = store.mixes.of_day(day)
                for mix in new:
                    mix.id = saved[mix.number].id
        mixes |= {mix.number: mix for mix in new}
        numbers = sorted(mixes.keys() - {REDISCOVERY})[:n]
        return [mixes[number] for number in [*numbers, REDISCOVERY] if number in mixes]

    def stored(self) -> list[Mix]:
        """Return today's mixes as they were stored, if they have been made. This is quick."""
        stored = self._store.mixes.of_day(date.today())
        mixes = [
            Mix(self._store.tracks.by_ids(m.track_ids), n, m.name, m.id) for n, m in stored.items()
        ]
        return sorted(mixes, key=lambda mix: (mix.number == REDISCOVERY, mix.number))

    def were_asked_for(self) -> bool:
        return bool(self._store.settings.get("mixes found in"))

    def export(
        self, folder: PathLike, n: int | None, day: date | str | None, how: Mapping[str, Any]
    ) -> list[str]:
        """Write a file for each mix, and remember the folder. `how` is as for `Export`.

        Return a sentence on each file that was left alone.
        """
        Export(**how)  # It refuses a bad choice before the mixes are made.
        path, options = Path(os.path.realpath(os.path.expanduser(folder))), lasting_options(how)
        if n is None and (old := self._folder()):
            n = old.n
        mixes = self.mixes(n, day)
        # This refuses options that suit none of the music, before they are remembered.
        Export(**options, tell=ignore).render(self._store, list(chain(*mixes)))
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {path} as a folder: {reason(error)}.") from error
        self._store.settings.set("mix folder", json.dumps([str(path), n, options]))
        return self._write(_Folder(path, n, options), mixes)

    def refresh(self) -> list[str]:
        """Make today's mixes, and write them to their folder. Return what was left alone."""
        mixes, folder = self.mixes(), self._folder()
        return self._write(folder, mixes) if folder else []

    def folder(self) -> Path | None:
        """Return the folder that the mixes are written to each day."""
        return folder.path if (folder := self._folder()) else None

    def forget_folder(self) -> None:
        """Stop writing the mixes. Their files stay."""
        self._store.settings.set("mix folder", "")

    def _folder(self) -> _Folder | None:
        if not (stored := self._store.settings.get("mix folder")):
            return None
        path, n, options = json.loads(stored)
        return _Folder(Path(path), n, options)

    def _write(self, folder: _Folder, mixes: Sequence[Mix]) -> list[str]:
        """Replace the mixes that Segue wrote there. Return a sentence on each file left."""
        if not os.path.isdir(folder.path):
            return [f"The mixes were not written: there is no folder {folder.path}."]
        notices: list[str] = []
        wanted = {folder.file_of(mix): mix for mix in mixes}
        with files_lock(self._store):
            files = self._store.outputs.files(None)
            own = {file.path: file for file in files if file.path.parent == folder.path}
            # Old names go first, since on some disks a new one that differs in case is the same.
            for path in [*sorted(own.keys() - wanted.keys()), *wanted]:
                file = own.get(path, Output("file", str(path)))._replace(options=folder.options)
                try:
                    if path in wanted:
                        self._write_file(file, wanted[path], notices.append)
                    else:
                        self._remove_file(file)
                except (SegueError, OSError) as error:
                    notices.append(f"{path} was left as it was. {reason(error)}.")
        return list(dict.fromkeys(notices))

    def _write_file(self, file: Output, mix: Mix, tell: Tell) -> None:
        if not file.id and os.path.lexists(file.path):
            raise InputError("Segue did not write it. Move it away to get this mix.")
        if change := change_in(self._store, file):
            if change.is_edit:
                raise InputError("It has been edited. Rename or delete it to get this mix again.")
            file = file._replace(versions=(change.content,))
        write_tracks(self._store, file._replace(mix=mix.number, history=()), mix, tell)

    def _remove_file(self, file: Output) -> None:
        """Delete a file. One that has been edited stays, as the owner's."""
        if not ((change := change_in(self._store, file)) and change.is_edit):
            file.path.unlink(missing_ok=True)
        self._store.outputs.forget(file)


def _playable(pool: MixPool, number: int, mix: StoredMix) -> Mix:
    tracks = map(pool.selector.best_copy, pool.store.tracks.best_copies(mix.track_ids))
    return Mix(filter(None, tracks), number, mix.name, mix.id)


def _make_lacking(pool: MixPool, n: int, day: date, made: dict[int, Mix]) -> list[Mix]:
    """Return those of the first `n` mixes that the day still lacks."""
    store, index = pool.store, pool.index
    if not (clusters := current_clusters(pool, max(n, usual_number(store.tracks.count())))):
        return []
    found, earlier, roots = centres(index, clusters), store.mixes.names(), store.files.roots()
    nearest = np.argmax(index.points @ found.T, axis=1)[pool.rows]
    for track in (track for number in made.keys() - {REDISCOVERY} for track in made[number]):
        pool.selector.exclude(track)
    mixes: list[Mix] = []
    for label, number in enumerate(list(clusters)[:n]):
        if number in made:
            continue
        candidates = MixCandidates.of(pool, pool.rows[nearest == label], found[label])
        seeds = store.tracks.best_copies(clusters[number])
        name = name_of(seeds, candidates.sample(pool), earlier.get(number, ""), roots)
        if tracks := tracks_of_cluster(pool, candidates, name.artists, day):
            taken = [mix.name for mix in (*made.values(), *mixes)]
            mixes.append(Mix(tracks, number, distinct(name.text, number, taken)))
    return mixes


def _day(day: date | str | None) -> date:
    try:
        day = date.fromisoformat(day.strip()) if isinstance(day, str) else day or date.today()
    except ValueError:
        raise InputError(f'"{day}" is not a day. Give one like 2027-01-31.') from None
    return date(day.year, day.month, day.day)  # A datetime is a date too.
