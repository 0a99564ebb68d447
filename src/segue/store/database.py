"""The SQLite file: connections, transactions, and errors put into words."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path, PurePath
from typing import Any, NoReturn
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from segue.errors import LibraryError

Values = Sequence[Any] | Mapping[str, Any]

OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""

_WAIT_SECONDS = 60
_MAP = "PRAGMA mmap_size = 500000000"  # Saves copying a page for each row.
_ADVICE = {
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore a backup, or move it away and add the music again",
    sqlite3.SQLITE_NOTADB: "is damaged. Restore a backup, or move it away and add the music again",
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that the disk is sound and not full",
    sqlite3.SQLITE_READONLY: "is read-only or on a full disk. Mend that, or use another --library",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions, or use another --library",
    sqlite3.SQLITE_BUSY: "is busy with another program. Try again in a moment",
}
_NO_ROOM = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY


class NoRoomError(LibraryError):
    """The library cannot be written, most likely because its disk is full."""


def sqlite_uri(path: PurePath, query: str = "") -> str:
    """Return a file's URI. The server of a UNC path stays in the path: SQLite refuses a host."""
    spelled = path.as_posix()
    return f"file://{'/' * (spelled[0] != '/')}{quote(os.fsencode(spelled), '/:')}?{query}"


def json_array(ids: Iterable[int]) -> str:
    """Return any number of ids as one value, for `json_each`."""
    return json.dumps(list(map(int, ids)))


@cache
def require_sqlite() -> None:
    """Refuse an SQLite that lacks what the store uses."""
    version, needed = sqlite3.sqlite_version, ".".join(map(str, OLDEST_SQLITE))
    advice = "Install Segue with another Python, as uv does when given --managed-python."
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise LibraryError(f"This Python has SQLite {version}, and Segue needs {needed}. {advice}")
    probes = {"FTS5": "CREATE VIRTUAL TABLE probe USING fts5 (words)", "JSON": "SELECT json(1)"}
    with closing(sqlite3.connect(":memory:")) as connection:
        for extension, probe in probes.items():
            try:
                connection.execute(probe)
            except sqlite3.OperationalError as error:
                raise LibraryError(f"This Python's SQLite lacks {extension}. {advice}") from error


class Database:
    """The SQLite file. It is safe to share between threads, as each gets its own connection."""

    def __init__(self, path: Path, *, standing_in_for: Path | None = None) -> None:
        """Open a file. A temporary copy `standing_in_for` another is read-only, and named as it."""
        require_sqlite()
        self.path, self.original = path, standing_in_for or path
        self.stands_in = bool(standing_in_for)
        self.read_only = not all(
            os.access(each, os.W_OK) for each in (path.parent, path) if each.exists()
        )
        self._sharing = ""
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._connecting = threading.Lock()

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        """Run a statement and return all its rows."""
        try:  # Not `_explained`, which costs as much as a short statement.
            return self._connection().execute(sql, values).fetchall()
        except sqlite3.Error as error:
            self._explain(error)

    def each(self, sql: str, values: Values = ()) -> Iterator[Any]:
        """Like `rows`, for results too large to hold at once."""
        with self._explained() as connection:
            yield from connection.execute(sql, values)

    def value(self, sql: str, values: Values = ()) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.rows(sql, values)
        return rows[0][0] if rows else None

    def column(self, sql: str, values: Values = ()) -> list[Any]:
        """Return the first column of every row."""
        return [row[0] for row in self.rows(sql, values)]

    def integers(self, select: str, values: Values = ()) -> NDArray[np.int64]:
        """Return the column `n` of a query, sorted."""
        # One string crosses into Python many times faster than a row for each number.
        text = self.value(f"SELECT group_concat(n, ' ') FROM ({select})", values)
        return np.sort(np.fromstring(text or "", np.int64, sep=" "))

    def upsert(self, table: str, key: str | bytes, **values: Any) -> int:
        """Give the row with this `key` these values, adding it if need be, and return its id."""
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        # Looking first spares nearly every write, since most keys are there already.
        found = self.rows(f"SELECT id, {columns} FROM {table} WHERE key = ?", [key])
        if found and found[0][1:] == tuple(values.values()):
            return int(found[0][0])
        row_id: int = self.value(
            f"""INSERT INTO {table} (key, {columns}) VALUES (?, {marks})
            ON CONFLICT (key) DO UPDATE SET ({columns}) = ({marks}) RETURNING id""",
            [key, *values.values(), *values.values()],
        )
        return row_id

    def repeat(self, sql: str, values: Iterable[Values]) -> None:
        """Run a statement once for each set of values."""
        with self._explained() as connection:
            connection.executemany(sql, values)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Make all changes or none, and see no one else's meanwhile. Nested ones join the outer."""
        with self._explained() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with connection:
                yield

    @contextmanager
    def deriving(self) -> Iterator[None]:
        """Open a transaction that may write even to a temporary copy."""
        self.rows("PRAGMA query_only = OFF")
        try:
            with self.transaction():
                yield
        finally:
            self.rows(f"PRAGMA query_only = {self.stands_in}")

    @contextmanager
    def unmapped(self) -> Iterator[None]:
        """Stop mapping the file, for pages that are read once and would count as our memory."""
        self.rows("PRAGMA mmap_size = 0")
        try:
            yield
        finally:
            self.rows(_MAP)

    def copy_to(self, path: Path) -> None:
        """Copy all that is committed. The copy appears whole or not at all."""
        partial = path.with_name(f"{path.name}.partial")
        try:
            partial.unlink(missing_ok=True)
            with (
                self._explained(),
                closing(sqlite3.connect(self._uri(), uri=True)) as source,
                closing(sqlite3.connect(partial)) as copy,
            ):
                copy.execute("PRAGMA journal_mode = OFF")
                source.backup(copy)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    @contextmanager
    def _explained(self) -> Iterator[sqlite3.Connection]:
        try:
            yield self._connection()
        except sqlite3.Error as error:
            self._explain(error)

    def _explain(self, error: sqlite3.Error) -> NoReturn:
        if (code := _code(error)) not in _ADVICE:
            raise error
        kind = NoRoomError if code in _NO_ROOM else LibraryError
        raise kind(f"The library {self.original} {_ADVICE[code]}.") from error

    def _connection(self) -> sqlite3.Connection:
        return self._connections.get(threading.current_thread()) or self._connect()

    def _uri(self) -> str:
        # Even to read, SQLite makes files beside the database, unless told that it is frozen.
        frozen = self.read_only and not Path(f"{self.path}-wal").exists()
        return sqlite_uri(self.path, "mode=ro&immutable=1" if frozen else self._sharing)

    def _connect(self) -> sqlite3.Connection:
        try:
            connection = self._open()
        except sqlite3.Error as error:
            if _code(error) != sqlite3.SQLITE_IOERR:
                raise
            # A full disk has no room for the index of the write-ahead log. This keeps it in memory.
            self._sharing = "readonly_shm=1"
            connection = self._open()
        with self._connecting:
            for ended in [thread for thread in self._connections if not thread.is_alive()]:
                self._connections.pop(ended).close()
            self._connections[threading.current_thread()] = connection
        return connection

    def _open(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._uri(),
            uri=True,
            timeout=_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        with ExitStack() as on_error:
            on_error.callback(connection.close)
            connection.execute(f"PRAGMA query_only = {self.stands_in}")
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute(_MAP)
            # Waiting for the disk would double a radio's step. A power cut may undo a few commits.
            connection.execute("PRAGMA synchronous = NORMAL")
            on_error.pop_all()
        return connection


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
