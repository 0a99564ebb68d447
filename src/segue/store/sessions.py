"""Listening sessions, as they were after their latest change."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from segue.store.database import Database

_REVISION = """steps, track_id, revision, rewound
    FROM sessions LEFT JOIN radios ON radios.id = radio_id WHERE sessions.id = ?"""
_LIST_NAME = "coalesce(playlists.name, sessions.name)"


class Progress(NamedTuple):
    """How far a player is into the track that is on, and how many of its seconds have sounded."""

    seconds: float = 0
    heard: float = 0
    stretches: tuple[tuple[float, float], ...] = ()
    """The seconds of the track at which sound began and ended."""

    @classmethod
    def from_json(
        cls, seconds: float, heard: float, stretches: Iterable[Sequence[float]] = ()
    ) -> Self:
        return cls(seconds, heard, tuple((start, end) for start, end in stretches))


class StoredList(NamedTuple):
    """A list as its session last saw it, and the session's place in it."""

    track_ids: list[int]
    entry_ids: list[int]
    """Those of a stored playlist's entries, which tell two of one track apart."""

    position: int = 0


class StoredSession(NamedTuple):
    id: str
    radio_id: int | None
    entries: StoredList
    began: float
    track_id: int | None
    undo: list[Any]
    revision: tuple[object, ...]


class SessionSummary(NamedTuple):
    id: str
    radio_id: int | None
    playlist_id: int | None
    name: str | None
    track_id: int
    seconds: float
    used: float


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        session_id: str,
        now: float,
        player: str | None,
        *,
        radio_id: int | None = None,
        playlist_id: int | None = None,
    ) -> None:
        """Add a session, unless the playlist that it is to follow is gone."""
        self._database.rows(
            """INSERT INTO sessions (id, began, used, player, radio_id, playlist_id, undo)
            SELECT ?1, ?2, ?2, ?3, ?4, ?5, '[]'
            WHERE ?5 IS NULL OR ?5 IN (SELECT id FROM playlists)""",
            [session_id, now, player, radio_id, playlist_id],
        )

    def find(self, session_id: str) -> StoredSession | None:
        sql = f"SELECT radio_id, entries, position, began, track_id, undo, {_REVISION}"
        for row in self._database.rows(sql, [session_id]):
            radio_id, entries, position, began, track_id, undo, *revision = row
            track_ids, entry_ids = json.loads(entries or "[[], []]")
            listed = StoredList(track_ids, entry_ids, position or 0)
            state = track_id, json.loads(undo), tuple(revision)
            return StoredSession(session_id, radio_id, listed, began, *state)
        return None

    def revision(self, session_id: str) -> tuple[object, ...] | None:
        """Return something that changes with the session and its radio's plays, if it exists."""
        return next(iter(self._database.rows(f"SELECT {_REVISION}", [session_id])), None)

    def update(
        self, session_id: str, used: float, track_id: int | None, undo: list[Any], *, goes_on: bool
    ) -> None:
        """Store a step. The progress stays only if the same track `goes_on`.

        The track may have been forgotten meanwhile, or be from outside the library.
        """
        self._database.rows(
            """UPDATE sessions SET used = ?1, track_id = (SELECT id FROM tracks WHERE id = ?2),
                seconds = iif(?3 AND track_id IS ?2, seconds, 0),
                heard = iif(?3 AND track_id IS ?2, heard, 0),
                stretches = iif(?3 AND track_id IS ?2, stretches, '[]'),
                undo = ?4, steps = steps + 1
            WHERE id = ?5""",
            [used, track_id, goes_on, json.dumps(undo), session_id],
        )

    def progress(self, session_id: str, track_id: int) -> Progress:
        """Return the progress in a track, which is none unless that track is on."""
        sql = "SELECT seconds, heard, stretches FROM sessions WHERE id = ? AND track_id = ?"
        for seconds, heard, stretches in self._database.rows(sql, [session_id, track_id]):
            return Progress.from_json(seconds, heard, json.loads(stretches))
        return Progress()

    def set_progress(self, session_id: str, used: float, track_id: int, progress: Progress) -> None:
        """Store the progress in a track, if that track is on."""
        seconds, heard, stretches = progress
        self._database.rows(
            """UPDATE sessions SET used = ?, seconds = ?, heard = ?, stretches = ?
            WHERE id = ? AND track_id = ?""",
            [used, seconds, heard, json.dumps(stretches), session_id, track_id],
        )

    def playlist(self, session_id: str) -> tuple[int | None, str | None]:
        """Return the id of the stored playlist that a session follows, and its list's name."""
        rows = self._database.rows(
            f"""SELECT playlist_id, {_LIST_NAME} FROM sessions
            LEFT JOIN playlists ON playlists.id = playlist_id WHERE sessions.id = ?""",
            [session_id],
        )
        return next(iter(rows), (None, None))

    def set_list(self, session_id: str, name: str | None, entries: StoredList) -> None:
        sql = "UPDATE sessions SET name = ?, entries = ?, position = ? WHERE id = ?"
        self._database.rows(sql, [name, json.dumps(entries[:2]), entries.position, session_id])

    def set_position(self, session_id: str, position: int) -> None:
        self._database.rows("UPDATE sessions SET position = ? WHERE id = ?", [position, session_id])

    def of_player(self, player: str) -> list[SessionSummary]:
        """Return the owner's sessions on a player that have a track on, the latest first."""
        rows = self._database.rows(
            f"""SELECT sessions.id, radio_id, playlist_id, {_LIST_NAME}, track_id, seconds, used
            FROM sessions LEFT JOIN radios ON radios.id = radio_id
            LEFT JOIN playlists ON playlists.id = playlist_id
            WHERE player = ? AND account_id IS NULL AND track_id NOT NULL ORDER BY used DESC""",
            [player],
        )
        return list(map(SessionSummary._make, rows))

    def latest(self, player: str, account: int | None) -> str | None:
        """Return the id of the radio's session that a player used last."""
        session_id: str | None = self._database.value(
            """SELECT sessions.id FROM sessions JOIN radios ON radios.id = radio_id
            WHERE player = ? AND account_id IS ? ORDER BY used DESC LIMIT 1""",
            [player, account],
        )
        return session_id

    def remove(self, session_id: str) -> None:
        self._database.rows("DELETE FROM sessions WHERE id = ?", [session_id])

    def remove_unused(self, since: float) -> None:
        self._database.rows("DELETE FROM sessions WHERE used < ?", [since])
