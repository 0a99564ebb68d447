"""From format 2 to format 3. No table that grows with the music is rebuilt."""

import json
import re

from segue.errors import LibraryError, reason
from segue.store.database import Database
from segue.store.formats import Migration, schema

_CREATED = re.compile(r"^CREATE (?:\w+ )?(?:TABLE|INDEX|VIEW|TRIGGER) (\w+)", re.MULTILINE)
_MIX_NUMBER = re.compile(rb"[/\\](\d\d)[^/\\]*$")
"""What a mix's file name begins with. A library that has moved may hold another system's paths."""

_NEW_COLUMNS = {
    "locations": ["musical_key TEXT", "explicit INTEGER", "musicbrainz_artists TEXT"],
    "traits": ["musical_key TEXT", "loudness REAL"],
    "plays": ["source TEXT", "assumed INTEGER"],
    "ratings": ["loved INTEGER", "skip_count INTEGER", "added REAL"],
    "playlists": ["source TEXT", "unedited TEXT"],
    "servers": ["failure TEXT", "sync_report TEXT"],
}


def _run(database: Database) -> None:
    for table, columns in _NEW_COLUMNS.items():
        for column in columns:
            database.rows(f"ALTER TABLE {table} ADD COLUMN {column}")
    database.rows("CREATE TABLE old_sessions AS SELECT * FROM sessions")
    database.rows("DROP TABLE sessions")
    _create_missing(database)
    _move_uploads(database)
    _move_exports(database)
    _copy_mpd_digests(database)
    _move_sessions(database)
    _count_plays(database)


def _create_missing(database: Database) -> None:
    """Create each table, index, view and trigger of format 3 whose name the database lacks."""
    existing = database.column("SELECT name FROM sqlite_master")
    for statement in schema(3):
        if (created := _CREATED.search(statement)) and created[1] not in existing:
            database.rows(statement)


def _move_uploads(database: Database) -> None:
    database.rows(
        """INSERT INTO outputs (id, kind, location, server_id, playlist_id, mix, name, versions)
        SELECT id, 'server', CAST(remote_id AS BLOB), server_id, playlist_id, mix, name, versions
        FROM uploads"""
    )
    database.rows("DROP TABLE uploads")


def _move_exports(database: Database) -> None:
    for path, playlist_id, options, content, history in database.rows("SELECT * FROM exports"):
        number = None if playlist_id else _MIX_NUMBER.search(path)
        versions = json.dumps([content.decode(errors="surrogateescape")])
        database.rows(
            """INSERT INTO outputs (kind, location, playlist_id, mix, options, history, versions)
            VALUES ('file', ?, ?, ?, ?, ?, ?)""",
            [path, playlist_id, number and int(number[1]), options, history, versions],
        )
    database.rows("DROP TABLE exports")


def _copy_mpd_digests(database: Database) -> None:
    """Take over the text file. It stays, since the backup of format 2 is not whole without it."""
    file = database.original.with_name("mpd-playlists.txt")
    try:
        digests = re.findall(r"[0-9a-f]{64}(?![0-9a-f])", file.read_text("ascii", "replace"))
    except FileNotFoundError:
        return
    except OSError as error:
        raise LibraryError(f"Cannot read {file}: {reason(error)}.") from error
    sql = "INSERT INTO outputs (kind, versions) VALUES ('mpd', ?)"
    database.rows(sql, [json.dumps(list(dict.fromkeys(digests)))])


def _move_sessions(database: Database) -> None:
    """Fill the new table, and turn a list's undo records into a radio's, with a position."""
    columns = ", ".join(database.column("SELECT name FROM pragma_table_info('old_sessions')"))
    database.rows(f"INSERT INTO sessions ({columns}) SELECT * FROM old_sessions")
    database.rows("DROP TABLE old_sessions")
    for session_id, undo in database.rows("SELECT id, undo FROM sessions WHERE entries NOT NULL"):
        changes = [
            [track_id, began, None, verdict, 0, banned, position is not None, progress, position]
            for track_id, position, progress, began, verdict, banned in json.loads(undo)
        ]
        database.rows(
            "UPDATE sessions SET undo = ? WHERE id = ?", [json.dumps(changes), session_id]
        )


def _count_plays(database: Database) -> None:
    database.rows(
        """INSERT INTO radio_track_recounts
        SELECT DISTINCT radio_id, track_id FROM plays WHERE radio_id NOT NULL"""
    )
    database.rows(
        """INSERT INTO verdict_additions
        SELECT account_id, track_id, verdict, count(*) FROM plays GROUP BY 2, 1, 3"""
    )


MIGRATION = Migration(_run, {"exports": "outputs", "uploads": "outputs"}, growing={"outputs"})
