"""Bringing a database to the current format."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from segue.errors import LibraryError
from segue.store.database import Database

APPLICATION_ID = 0x53656775  # "Segu"

# The script at index i turns format i + 1 into format i + 2. To change a released schema, edit
# schema.sql and add a script here that gets an older library to the same place.
MIGRATIONS: list[str] = []


def prepare(database: Database) -> None:
    """Create or migrate the database. One that is foreign or too new is refused untouched."""
    current = len(MIGRATIONS) + 1
    version = _version(database, current)
    if version == current:
        return
    if not version:
        if database.path.stat().st_size == 0 and any(database.path.parent.glob("*.index")):
            raise LibraryError(
                f"The library {database.path} is damaged: it is empty. "
                "Restore a backup, or delete the *.index files beside it to start again."
            )
        # Large pages waste little around descriptions. Write-ahead logging lets queries go on
        # during a scan.
        database.rows("PRAGMA page_size = 32768")
        database.rows("PRAGMA journal_mode = WAL")
    with database.transaction():
        if _version(database, current) != version:
            return  # Another process got there first.
        if version:
            database.copy_to(database.path.with_suffix(f".format-{version}.backup"))
        schema = Path(__file__).with_name("schema.sql")
        for script in MIGRATIONS[version - 1 :] if version else [schema.read_text("utf-8")]:
            for statement in _statements(script):
                database.rows(statement)
        database.rows(f"PRAGMA application_id = {APPLICATION_ID}")
        database.rows(f"PRAGMA user_version = {current}")


def _version(database: Database, current: int) -> int:
    [(application, version, tables)] = database.rows(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
        FROM pragma_application_id, pragma_user_version"""
    )
    if tables and (application != APPLICATION_ID or not version):
        raise LibraryError(f"{database.path} is not a Segue library. Use another --library.")
    if version > current:
        raise LibraryError(f"The library {database.path} needs a newer Segue. Upgrade to open it.")
    return int(version)


def _statements(script: str) -> Iterator[str]:
    """Split a script, since running it whole would end the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
