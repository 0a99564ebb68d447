"""The playlists that Segue wrote outside the library: in files, on servers and in MPD.

One rule covers them all: Segue overwrites only what it wrote. An output's `versions` are what it
may hold without anyone having edited it. A version is recorded before it is written, so a write
that is cut off at any point leaves nothing that Segue would take for an edit.
"""

import json
import operator
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from segue.errors import LibraryError, SegueError
from segue.store.database import Database

OutputKind = Literal["file", "server", "mpd"]


class RemoteVersion(NamedTuple):
    """A playlist on a server, as it was written."""

    name: str
    songs: list[tuple[str, int]]
    """Each one's id and mark."""


class Output(NamedTuple):
    """The schema explains the fields."""

    kind: OutputKind
    location: str | None = None
    id: int | None = None
    server_id: int | None = None
    playlist_id: int | None = None
    mix: int | None = None
    name: str | None = None
    written: float | None = None
    failure: str | None = None
    options: Mapping[str, Any] = {}
    history: tuple[list[int], ...] = ()
    versions: tuple[Any, ...] = ()
    """Bytes for a file, a `RemoteVersion` for a server, and a digest for MPD."""

    @property
    def path(self) -> Path:
        """The location of a file."""
        assert self.location
        return Path(self.location)

    def is_unedited(self, found: Any, matches: Callable[[Any, Any], bool] = operator.eq) -> bool:
        """Whether what is there now is a version that Segue wrote, and so may be replaced."""
        return any(matches(version, found) for version in self.versions)


_COLUMNS = ", ".join(Output._fields)
_DECODERS: dict[OutputKind, Callable[[Any], Any]] = {
    "file": lambda text: text.encode(errors="surrogateescape"),
    "server": lambda pair: RemoteVersion(pair[0], list(map(tuple, pair[1]))),
    "mpd": str,
}


class Outputs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def files(self, playlist_id: int | None) -> list[Output]:
        """Return the files of a saved playlist, or for None those of the daily mixes."""
        return self._select("kind = 'file' AND playlist_id IS ? ORDER BY location", playlist_id)

    def on_server(self, server_id: int | None) -> list[Output]:
        """Return the playlists on a server, or for None those of connections that were removed."""
        return self._select("kind = 'server' AND server_id IS ? ORDER BY id", server_id)

    def at(self, kind: OutputKind, location: str | None) -> Output:
        """Return the record of a file or of a playlist in MPD. If there is none, it is empty."""
        found = self._select("kind = ? AND location IS ?", kind, _encoded(location))
        return found[0] if found else Output(kind, location)

    @contextmanager
    def writing(self, output: Output, *possible: Any) -> Iterator[Output]:
        """Record all the versions that a write may leave behind, and why it fails if it does.

        Write inside the block, with no transaction open, and then call `confirm`.
        """
        output = self.save(output._replace(versions=possible))
        try:
            yield output
        except SegueError as error:
            failure = str(error).encode(errors="replace").decode()  # It may hold any path.
            with suppress(LibraryError):  # The first error says more.
                sql = "UPDATE outputs SET failure = ? WHERE id = ?"
                self._database.rows(sql, [failure, output.id])
            raise

    def confirm(self, output: Output, *versions: Any) -> Output:
        """Record that an output is up to date, and what it holds."""
        return self.save(output._replace(versions=versions, written=time.time(), failure=None))

    def save(self, output: Output) -> Output:
        """Store a record and return it with its id. Its list or server may have gone meanwhile."""
        values = output._asdict() | {
            "location": _encoded(output.location),
            "options": json.dumps(output.options),
            "history": json.dumps(output.history),
            "versions": json.dumps(
                output.versions, default=lambda data: data.decode(errors="surrogateescape")
            ),
        }
        output_id = self._database.value(
            f"""REPLACE INTO outputs ({_COLUMNS})
            SELECT :kind, :location, :id, (SELECT id FROM servers WHERE id = :server_id),
                list, :mix, :name, :written, :failure, :options, :history, :versions
            FROM (SELECT (SELECT id FROM playlists WHERE id = :playlist_id) AS list)
            WHERE :kind = 'server' OR list IS :playlist_id RETURNING id""",
            values,
        )
        return output._replace(id=output_id)

    def forget(self, output: Output) -> None:
        self._database.rows("DELETE FROM outputs WHERE id = ?", [output.id])

    def _select(self, condition: str, *values: object) -> list[Output]:
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM outputs WHERE {condition}", values)
        return [
            row._replace(
                location=row.location and os.fsdecode(row.location),
                options=json.loads(options),
                history=tuple(json.loads(history)),
                versions=tuple(map(_DECODERS[row.kind], json.loads(versions))),
            )
            for *plain, options, history, versions in rows
            for row in [Output(*plain)]
        ]


def _encoded(location: str | None) -> bytes | None:
    return None if location is None else os.fsencode(location)
