"""What is done once a day, and whether it is due. The stamps that say so are in the store."""

import json
import threading
import time
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

from segue.errors import InputError, LibraryError, SegueError
from segue.playlists.mixes.manager import MixManager
from segue.playlists.saved.manager import PlaylistManager
from segue.servers.manager import ServerManager
from segue.store import Store

FIRST_RETRY_SECONDS = 60.0
"""The wait doubles with each further try, and starts afresh each day."""

_Task = Literal["last refresh", "last mixing"]


class _Stamp(NamedTuple):
    """A task's latest try."""

    at: float
    subject: list[int]
    """What it was for: the servers that were due, or the library's revision."""

    unfinished: int
    """How many tries in a row have not ended well. With 0, the task is done."""


class Schedule:
    """The daily refresh, and the making of the day's mixes.

    Whoever does a task unasked first claims it. That counts as a failed try until the task says
    otherwise, so one that is killed, or never starts, is tried again like one that fails.
    """

    def __init__(
        self, store: Store, saved: PlaylistManager, daily: MixManager, servers: ServerManager
    ) -> None:
        self._store, self._saved, self._daily, self._servers = store, saved, daily, servers
        self._unstored: dict[_Task, _Stamp] = {}
        """Stamps that the library would not take, being read-only or full."""

        self._claiming = threading.Lock()

    def claim_refresh(self) -> bool:
        """Return whether to call `refresh_all` now. A server that is newly due does not wait."""
        return self._claim("last refresh", self.due_servers())

    def claim_mixes(self) -> bool:
        """Return whether to call `make_mixes` now, for a new day or for other music."""
        return self._claim("last mixing", [self._store.descriptions.revision()])

    def due_servers(self) -> list[int]:
        """Return the ids of the servers that have not had their sync and uploads today."""
        return [each.id for each in self._store.servers.all() if not _is_today(each.refreshed)]

    def refresh_all(self) -> list[str]:
        """Do all that is due. Return a message on each thing that was left alone."""
        began, due = time.time(), self.due_servers()
        errors: list[SegueError] = []
        with self._servers.refreshing() as servers:
            messages = servers.sync(due)  # First, since lists go by the ratings that it brings.
            messages += self._refresh_mixes(errors)
            messages += self._refresh_playlists(errors)
            messages += servers.upload()
        still_due = [each for each in self.due_servers() if each in due]
        # An InputError, such as an edit in the way, waits for the owner and not for another try.
        if still_due or not all(isinstance(error, InputError) for error in errors):
            last = self._read("last refresh")
            tries = last.unfinished if last and _is_today(last.at) else 0
            self._write("last refresh", _Stamp(time.time(), still_due, max(1, tries)))
        else:
            self._write("last refresh", _Stamp(began, [], 0))
        return messages

    def make_mixes(self) -> None:
        """Make any mixes that the day lacks."""
        done = _Stamp(time.time(), [self._store.descriptions.revision()], 0)
        self._daily.mixes()
        self._write("last mixing", done)

    def _refresh_mixes(self, errors: list[SegueError]) -> list[str]:
        if not self._daily.were_asked_for():
            return []
        done = _Stamp(time.time(), [self._store.descriptions.revision()], 0)
        try:
            messages = self._daily.refresh()
        except SegueError as error:
            errors.append(error)
            return [f"The mixes were not refreshed. {error}"]
        self._write("last mixing", done)
        return messages

    def _refresh_playlists(self, errors: list[SegueError]) -> list[str]:
        messages = []
        for stored in self._store.playlists.all():
            if not _is_today(stored.refreshed):
                try:
                    if notice := self._saved.refresh_daily(stored.id).notice:
                        messages.append(f'"{stored.name}": {notice}')
                except SegueError as error:
                    errors.append(error)
                    messages.append(f'"{stored.name}" was not refreshed. {error}')
        return messages

    def _claim(self, task: _Task, subject: list[int]) -> bool:
        with self._claiming:
            tries, last, now = 0, self._read(task), time.time()
            if last and _is_today(last.at) and last.subject == subject:
                tries = last.unfinished
                if not tries or 0 <= now - last.at < FIRST_RETRY_SECONDS * 2 ** (tries - 1):
                    return False
            if not self._store.tracks.count():  # With the music unplugged, lists stay as they are.
                return False
            self._write(task, _Stamp(now, subject, tries + 1))
            return True

    def _read(self, task: _Task) -> _Stamp | None:
        text = self._store.settings.get(task)
        stamps = [_Stamp(*json.loads(text)) if text else None, self._unstored.get(task)]
        return max(filter(None, stamps), default=None)

    def _write(self, task: _Task, stamp: _Stamp) -> None:
        self._unstored[task] = stamp
        with suppress(LibraryError):
            self._store.settings.set(task, json.dumps(stamp))
            self._unstored.pop(task, None)


def _is_today(moment: float | None) -> bool:
    return moment is not None and date.fromtimestamp(moment) == date.today()
