"""The lock that lets only one process at a time do a job, such as a scan."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from segue.errors import LibraryError
from segue.store.database import sqlite_uri

_PATIENCE_SECONDS = 1.0
_RETRY_SECONDS = 0.2
"""SQLite cannot be interrupted while it waits, so a long wait is made of short ones."""


class Lock:
    """A lock on an empty SQLite file. It holds between threads too, and dies with its process.

    Unlike filelock's locks, it can be asked about without creating a file or taking the lock.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def hold(self) -> AbstractContextManager[None]:
        """Take the lock, or raise LibraryError if another keeps it for a second."""
        return self._take(wait=False)

    def when_free(self) -> AbstractContextManager[None]:
        """Take the lock, however long that takes. Ctrl-C ends the wait, as does stopping a job."""
        return self._take(wait=True)

    def is_held(self) -> bool:
        try:
            uri = sqlite_uri(self._path, "mode=ro")
            with closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
                connection.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False

    @contextmanager
    def _take(self, *, wait: bool) -> Iterator[None]:
        timeout = _RETRY_SECONDS if wait else _PATIENCE_SECONDS
        with ExitStack() as stack:
            try:
                connection = stack.enter_context(
                    closing(sqlite3.connect(self._path, timeout=timeout))
                )
                while not _begin(connection):
                    if not wait:
                        problem = "is being changed by another scan. Try again when that has ended"
                        raise LibraryError(f"The library {self._path.parent} {problem}.")
            except sqlite3.Error as error:
                problem = "cannot be written. Check that it is not read-only or on a full disk"
                raise LibraryError(f"The library {self._path.parent} {problem}.") from error
            yield


def _begin(connection: sqlite3.Connection) -> bool:
    """Try to take the lock, and return whether it was free."""
    try:
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return False
        raise
    return True
