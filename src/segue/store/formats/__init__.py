"""The library's formats, and bringing a database to the current one.

N.sql is the schema of format N, and never changes once it is released. A new format is a schema
here, and a migration that brings the format before it to the same place.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from segue.errors import LibraryError
from segue.store.database import Database

APPLICATION_ID = 0x53656775  # "Segu"

MIGRATIONS = ["segue.store.formats.to_2:MIGRATION", "segue.store.formats.to_3:MIGRATION"]
"""The first turns format 1 into format 2, and so on. Each is imported only when it is due."""


class Migration(NamedTuple):
    run: Callable[[Database], None]
    """Changes the tables, in a transaction with foreign keys off, so it may rebuild any of them.

    It uses SQL alone, since the store's classes know only the current format.
    """

    renamed: Mapping[str, str] = {}
    """The tables that the rows of others go to. Every row must be there afterwards."""

    growing: Collection[str] = ()
    """The tables that may gain rows."""

    derive: Callable[[Database], None] | None = None
    """Fills in what follows from the tables. It runs once, after the last migration of all, so it
    may use the store's classes, and no later `run` can count on its rows."""


def schema(version: int) -> Iterator[str]:
    """Yield the statements that create a format. Run as one script, they would commit."""
    statement = ""
    for piece in Path(__file__).with_name(f"{version}.sql").read_text("utf-8").split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def current_format() -> int:
    return len(MIGRATIONS) + 1


def format_of(database: Database) -> int:
    """Return 0 for a new database. One that is foreign or too new is refused untouched."""
    [(application, version, tables)] = database.rows(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
        FROM pragma_application_id, pragma_user_version"""
    )
    if tables and (application != APPLICATION_ID or not version):
        raise LibraryError(f"{database.path} is not a Segue library. Use another --library.")
    if version > current_format():
        raise LibraryError(f"The library {database.path} needs a newer Segue. Upgrade to open it.")
    return int(version)


def create(database: Database) -> None:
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
        if not format_of(database):  # Another process may have got there first.
            for statement in schema(current_format()):
                database.rows(statement)
            database.rows(f"PRAGMA application_id = {APPLICATION_ID}")
            database.rows(f"PRAGMA user_version = {current_format()}")


def migrate(database: Database) -> None:
    """Run the migrations that are due in one transaction, which commits only if nothing is lost.

    This is the procedure in SQLite's "Making Other Kinds Of Table Schema Changes". With foreign
    keys on, dropping a table would delete all rows that refer to it, and inside a transaction
    they cannot be switched off.
    """
    database.rows("PRAGMA foreign_keys = OFF")
    try:
        with database.deriving():
            if (version := format_of(database)) == current_format():
                return  # Another process got there first.
            if not database.stands_in:
                database.copy_to(database.path.with_suffix(f".format-{version}.backup"))
            due: list[Migration] = list(map(resolve_name, MIGRATIONS[version - 1 :]))
            for migration in due:
                _run_checked(database, migration)
            for derive in dict.fromkeys(each.derive for each in due if each.derive):
                derive(database)
            database.rows(f"PRAGMA user_version = {current_format()}")
    finally:
        database.rows("PRAGMA foreign_keys = ON")


def _run_checked(database: Database, migration: Migration) -> None:
    before, dangling = _row_counts(database), _dangling_keys(database)
    migration.run(database)
    after, expected = _row_counts(database), Counter[str]()
    for table, rows in before.items():
        expected[migration.renamed.get(table, table)] += rows
    spoiled = [
        table
        for table, rows in expected.items()
        if (now := after.get(table, -1)) < rows or (now > rows and table not in migration.growing)
    ]
    if not spoiled and len(dangling_now := _dangling_keys(database)) > len(dangling):
        spoiled = sorted(set(dangling_now))
    if spoiled:
        raise LibraryError(
            f"Upgrading the library {database.original} would damage its {', '.join(spoiled)},"
            " so it was left as it is. Please report this, and use the earlier Segue meanwhile."
        )


def _row_counts(database: Database) -> dict[str, int]:
    """Count each table's rows, but for SQLite's own tables and the search index."""
    tables = database.rows(
        """SELECT name FROM sqlite_master
        WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'search*'"""
    )
    return {name: database.value(f'SELECT count(*) FROM "{name}"') for (name,) in tables}


def _dangling_keys(database: Database) -> list[str]:
    """Return the table of each row that refers to a row that is not there."""
    return [table for table, *_ in database.rows("PRAGMA foreign_key_check")]
