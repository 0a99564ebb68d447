"""A library's daily mixes, and the folder that holds a file for each."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.errors import InputError
from segue.paths import PathLike
from segue.playlists.mixes import REDISCOVERY, Mix
from segue.playlists.mixes.daily import mixes_of
from segue.playlists.mixes.folder import MixFolder


class MixManager:
    def __init__(self, indexes: IndexCache) -> None:
        self._indexes, self._store = indexes, indexes.store

    def mixes(self, n: int | None = None, day: date | str | None = None) -> list[Mix]:
        """Return a mix for each of `n` kinds of music, and one for rediscovery if there is any.

        `n` follows the library's size unless given, and the `day` is today.
        """
        if n is None and (folder := MixFolder.remembered(self._store)):
            n = folder.n
        return mixes_of(self._indexes, n, _day(day))

    def stored(self) -> list[Mix]:
        """Return today's mixes as they were stored, if they have been made. This is quick."""
        stored = self._store.mixes.of_day(date.today())
        mixes = [
            Mix(self._store.tracks.by_ids(m.track_ids), n, m.name, m.id) for n, m in stored.items()
        ]
        return sorted(mixes, key=lambda mix: (mix.number == REDISCOVERY, mix.number))

    def export(
        self, folder: PathLike, n: int | None, day: date | str | None, how: Mapping[str, Any]
    ) -> list[str]:
        """Write a file for each mix, and remember the folder. `how` is as for `Export`.

        Return a sentence on each file that was left alone.
        """
        old = MixFolder.remembered(self._store)
        target = MixFolder.of(folder, old.n if old and n is None else n, how)
        mixes = self.mixes(target.n, day)
        target.adopt(self._store, mixes)
        return target.write(self._store, mixes)

    def folder(self) -> Path | None:
        """Return the folder that the mixes are written to each day."""
        folder = MixFolder.remembered(self._store)
        return folder.path if folder else None

    def forget_folder(self) -> None:
        """Stop writing the mixes. Their files stay."""
        self._store.settings.set("mix folder", "")

    def refresh(self) -> list[str]:
        """Make today's mixes, and write them to their folder. Return what was left alone."""
        mixes, folder = self.mixes(), MixFolder.remembered(self._store)
        return folder.write(self._store, mixes) if folder else []

    def were_asked_for(self) -> bool:
        return bool(self._store.settings.get("mixes found in"))


def _day(day: date | str | None) -> date:
    try:
        day = date.fromisoformat(day.strip()) if isinstance(day, str) else day or date.today()
    except ValueError:
        raise InputError(f'"{day}" is not a day. Give one like 2027-01-31.') from None
    return date(day.year, day.month, day.day)  # A datetime is a date too.
