"""The runner, tried on migrations to a format that does not exist."""

import sqlite3
from contextlib import closing

import pytest

import segue
from segue.errors import LibraryError
from segue.store import formats
from segue.store.formats import Migration

REBUILD_TRACKS = [
    "PRAGMA legacy_alter_table = ON",
    "CREATE TABLE wider (id INTEGER PRIMARY KEY, note)",
    "INSERT INTO wider SELECT id, NULL FROM tracks",
    "DROP TABLE tracks",
    "ALTER TABLE wider RENAME TO tracks",
]


def ask(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump()), connection.execute("PRAGMA user_version").fetchone()


@pytest.fixture
def database(scanned):
    scanned.radio("dance0", station="s").never("dance1")
    scanned.close()
    return scanned.folder / "library.sqlite"


@pytest.fixture
def upgrade(database):
    def upgrade(statements, **more):
        step = Migration(lambda database: [database.rows(sql) for sql in statements], **more)
        formats.NEXT = step
        formats.MIGRATIONS.append("segue.store.formats:NEXT")
        try:
            segue.Library(database.parent).close()
        finally:
            formats.MIGRATIONS.pop()
            del formats.NEXT

    return upgrade


def test_a_migration_makes_a_backup_first(database, upgrade):
    before = dump(database)
    upgrade(["CREATE TABLE added AS SELECT 'a; b'"])
    assert ask(database, "SELECT * FROM added, pragma_user_version") == [("a; b", before[1][0] + 1)]
    [backup] = database.parent.glob("*.backup*")
    assert dump(backup) == before


def test_rebuilding_a_table_keeps_the_rows_that_refer_to_it(database, upgrade):
    tables = ["plays", "bans", "locations", "descriptions"]
    before = [ask(database, f"SELECT * FROM {table}") for table in tables]
    upgrade(REBUILD_TRACKS)
    assert all(before)
    assert [ask(database, f"SELECT * FROM {table}") for table in tables] == before
    assert ask(database, "SELECT count(*), count(note) FROM tracks") == [(12, 0)]


@pytest.mark.parametrize(
    ("statement", "table"),
    [
        ("DELETE FROM plays WHERE verdict = 'skipped'", "plays"),
        ("DROP TABLE bans", "bans"),
        ("ALTER TABLE bans RENAME TO other", "bans"),
        ("UPDATE locations SET track_id = track_id + 100", "locations"),
    ],
)
def test_a_migration_that_would_lose_anything_changes_nothing(database, upgrade, statement, table):
    before = dump(database)
    with pytest.raises(LibraryError, match=f"would damage its {table},"):
        upgrade([statement])
    assert dump(database) == before


def test_a_table_may_be_renamed_if_the_migration_says_so(database, upgrade):
    upgrade(["ALTER TABLE bans RENAME TO other"], renamed={"bans": "other"})
    assert len(ask(database, "SELECT * FROM other")) == 1


def test_tables_may_be_merged_and_gain_rows_only_if_the_migration_says_so(database, upgrade):
    merge = ["CREATE TABLE both AS SELECT 1 FROM bans UNION ALL SELECT 1 FROM roots"]
    merge += ["INSERT INTO both VALUES (1)", "DROP TABLE bans", "DROP TABLE roots"]
    renamed = {"bans": "both", "roots": "both"}
    with pytest.raises(LibraryError, match="would damage its both,"):
        upgrade(merge, renamed=renamed)
    with pytest.raises(LibraryError, match="would damage its both,"):
        upgrade([*merge, "DELETE FROM both WHERE rowid > 1"], renamed=renamed, growing={"both"})
    upgrade(merge, renamed=renamed, growing={"both"})
    assert len(ask(database, "SELECT * FROM both")) == 3


def test_a_library_from_a_newer_segue_is_refused_untouched(database):
    ask(database, "PRAGMA user_version = 999")
    before = {path: path.read_bytes() for path in database.parent.iterdir()}
    with pytest.raises(LibraryError, match="newer Segue"):
        segue.Library(database.parent)
    assert {path: path.read_bytes() for path in database.parent.iterdir()} == before
