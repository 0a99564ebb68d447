"""What is done once a day, and whether it is due. The stamps that say so are in the store."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from typing import Literal, NamedTuple

from segue.errors import LibraryError, SegueError, ServerError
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
        self._unstored: dict[tuple[_Task, str | None], _Stamp] = {}
        """Stamps that a read-only or full library refused, by the text that each was to replace."""

        self._has_claimed_refresh = False
        self._claiming = threading.Lock()

    def claim_refresh(self) -> bool:
        """Return whether to call `refresh_all` now.

        The first claim after a start does not wait, so that a restart sends the lists that were
        changed since the day's refresh. Nor does a server that is newly due.
        """
        is_first = not self._has_claimed_refresh
        is_claimed = self._claim("last refresh", self.due_servers(), at_once=is_first)
        self._has_claimed_refresh |= is_claimed
        return is_claimed

    def claim_mixes(self) -> bool:
        """Return whether to call `make_mixes` now, for a new day or for other music."""
        return self._claim("last mixing", [self._store.descriptions.revision()])

    def due_servers(self) -> list[int]:
        """Return the ids of the servers that have not had their sync and uploads today."""
        return [each.id for each in self._store.servers.all() if not _is_today(each.refreshed)]

    def refresh_all(self) -> list[str]:
        """Do all that is due. Return a message on each thing that was left alone."""
        with ExitStack() as stack:
            # A second refresh waits, and then finds little to do. A read-only library has no lock.
            with suppress(LibraryError):
                stack.enter_context(self._store.lock("refresh").when_free())
            return self._refresh_all()

    def make_mixes(self) -> None:
        """Make any mixes that the day lacks."""
        with self._mixing():
            self._daily.mixes()

    def _refresh_all(self) -> list[str]:
        began, due = time.time(), self.due_servers()
        errors: list[SegueError] = []
        with self._servers.refreshing() as servers:
            messages = servers.sync(due)  # First, since lists go by the ratings that it brings.
            messages += self._refresh_mixes(errors)
            messages += self._refresh_playlists(errors)
            messages += servers.upload()
        still_due = [each for each in self.due_servers() if each in due]
        # Other errors, such as an edit in the way, wait for the owner and not for another try.
        if still_due or any(isinstance(error, LibraryError | ServerError) for error in errors):
            last = self._read("last refresh")
            tries = last.unfinished if last else 0
            self._write("last refresh", _Stamp(time.time(), still_due, max(1, tries)))
        else:
            self._write("last refresh", _Stamp(began, [], 0))
        return messages

    @contextmanager
    def _mixing(self) -> Iterator[None]:
        """If the block ends well, stamp the mixes as made for the day and music at its start."""
        done = _Stamp(time.time(), [self._store.descriptions.revision()], 0)
        yield
        self._write("last mixing", done)

    def _refresh_mixes(self, errors: list[SegueError]) -> list[str]:
        if not self._daily.were_asked_for():
            return []
        try:
            with self._mixing():
                return self._daily.refresh()
        except SegueError as error:
            errors.append(error)
            return [f"The mixes were not refreshed. {error}"]

    def _refresh_playlists(self, errors: list[SegueError]) -> list[str]:
        messages = []
        for stored in self._store.playlists.all():
            is_due, files = not _is_today(stored.refreshed), self._store.outputs.files(stored.id)
            # A list is stored before its files are written, so a kill may have left one behind.
            if is_due or any(file.written and file.written < stored.refreshed for file in files):
                keep_tracks = not (is_due and stored.daily)
                try:
                    if notice := self._saved.refresh(stored.id, keep_tracks=keep_tracks).notice:
                        messages.append(f'"{stored.name}": {notice}')
                except SegueError as error:
                    errors.append(error)
                    messages.append(f'"{stored.name}" was not refreshed. {error}')
        return messages

    def _claim(self, task: _Task, subject: list[int], *, at_once: bool = False) -> bool:
        with self._claiming:
            tries, last, now = 0, self._read(task), time.time()
            if last and last.subject == subject and not at_once:
                tries = last.unfinished
                if not tries or 0 <= now - last.at < FIRST_RETRY_SECONDS * 2 ** (tries - 1):
                    return False
            if not self._store.tracks.count():  # With the music unplugged, lists stay as they are.
                return False
            # In a read-only library no task can say that it is done, so one try must do.
            self._write(task, _Stamp(now, subject, 0 if self._store.read_only else tries + 1))
            return True

    def _read(self, task: _Task) -> _Stamp | None:
        """Return a task's stamp, if it is of today."""
        text = self._store.settings.get(task)
        stamp = self._unstored.get((task, text)) or (_Stamp(*json.loads(text)) if text else None)
        return stamp if stamp and _is_today(stamp.at) else None

    def _write(self, task: _Task, stamp: _Stamp) -> None:
        try:
            self._store.settings.set(task, json.dumps(stamp))
        except LibraryError:
            self._unstored[task, self._store.settings.get(task)] = stamp


def _is_today(moment: float | None) -> bool:
    return moment is not None and date.fromtimestamp(moment) == date.today()
