"""The library's daily mixes, and keeping them and the saved playlists fresh."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.errors import InputError, SegueError
from segue.library.collection import PathLike
from segue.library.drafts import Drafts

if TYPE_CHECKING:
    from segue.playlists.mixes import Mix


class Mixes(Drafts):
    def mixes(self, n: int | None = None, day: date | str | None = None) -> "list[Mix]":
        """Return a mix for each of `n` kinds of music, and one for rediscovery if there is any.

        `n` follows the library's size unless given, and the `day` is today.
        """
        from segue.playlists.mixes.daily import mixes_of
        from segue.playlists.mixes.folder import MixFolder

        if n is None and (folder := MixFolder.remembered(self._store)):
            n = folder.n
        return mixes_of(self._indexes, n, _day(day))

    def stored_mixes(self) -> "list[Mix]":
        """Return today's mixes as they were stored, if they have been made. This is quick."""
        from segue.playlists.mixes import REDISCOVERY, Mix

        stored = self._store.mixes.of_day(date.today())
        mixes = [Mix(self.tracks_by_id(m.track_ids), n, m.name, m.id) for n, m in stored.items()]
        return sorted(mixes, key=lambda mix: (mix.number == REDISCOVERY, mix.number))

    def export_mixes(
        self, folder: PathLike, n: int | None = None, day: date | str | None = None, **how: Any
    ) -> list[str]:
        """Write a file for each mix, and remember the folder. `how` is as for `export`.

        Return a sentence on each file that was left alone.
        """
        from segue.playlists.mixes.folder import MixFolder

        old = MixFolder.remembered(self._store)
        target = MixFolder.of(folder, old.n if old and n is None else n, how)
        mixes = self.mixes(target.n, day)
        target.adopt(self._store, mixes)
        return target.write(self._store, mixes)

    def mix_folder(self) -> Path | None:
        """Return the folder that the mixes are written to each day."""
        from segue.playlists.mixes.folder import MixFolder

        folder = MixFolder.remembered(self._store)
        return folder.path if folder else None

    def forget_mix_folder(self) -> None:
        """Stop writing the mixes. Their files stay."""
        self._store.settings.set("mix folder", "")

    def refresh_mixes(self) -> list[str]:
        """Make today's mixes, and write them to their folder. Return what was left alone."""
        from segue.playlists.mixes.folder import MixFolder

        mixes, folder = self.mixes(), MixFolder.remembered(self._store)
        return folder.write(self._store, mixes) if folder else []

    def refresh_all(self) -> list[str]:
        """Refresh what has not been today, with its files. No hand edit is ever overwritten.

        That is each saved playlist, and the mixes if they were ever asked for. One that fails does
        not stop the others. Return a message on each thing that was left alone.
        """
        from segue.playlists.saved.changes import refresh

        messages = []
        if self._store.settings.get("mixes found in"):
            try:
                messages += self.refresh_mixes()
            except SegueError as error:
                messages.append(f"The mixes were not refreshed. {error}")
        for stored in self._store.playlists.all():
            if date.fromtimestamp(stored.refreshed) != date.today():
                try:
                    if notice := refresh(self._indexes, stored.id, ask=stored.daily).notice:
                        messages.append(f'"{stored.name}": {notice}')
                except SegueError as error:
                    messages.append(f'"{stored.name}" was not refreshed. {error}')
        return messages


def _day(day: date | str | None) -> date:
    try:
        day = date.fromisoformat(day.strip()) if isinstance(day, str) else day or date.today()
    except ValueError:
        raise InputError(f'"{day}" is not a day. Give one like 2027-01-31.') from None
    return date(day.year, day.month, day.day)  # A datetime is a date too.
