"""One process at a time, for such jobs as a scan."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from segue.errors import LibraryError
from segue.store.database import sqlite_uri


class Lock:
    """A lock on an empty SQLite file: it works on every system, and dies with its process."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @contextmanager
    def hold(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                connection = stack.enter_context(closing(sqlite3.connect(self._path, timeout=1)))
                connection.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    problem = "is being changed by another scan. Try again when that has ended"
                else:
                    problem = "cannot be written. Check that it is not read-only or on a full disk"
                raise LibraryError(f"The library {self._path.parent} {problem}.") from error
            yield

    def when_free(self) -> ExitStack:
        """Like `hold`, but wait for whoever has it."""
        stack, failures = ExitStack(), 0
        while True:
            try:
                stack.enter_context(self.hold())
            except LibraryError:
                # It may have been let go just now. If it fails while free, it cannot be had at all.
                if (failures := 0 if self.is_held() else failures + 1) > 1:
                    raise
            else:
                return stack

    def is_held(self) -> bool:
        try:
            uri = sqlite_uri(self._path, "mode=ro")
            with closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
                connection.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False
