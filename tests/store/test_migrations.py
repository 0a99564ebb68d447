import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import segue
from segue.errors import LibraryError
from segue.store import migrations

NEXT_FORMAT = "CREATE TABLE added (note); INSERT INTO added VALUES ('a; b');"


def ask(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def database(scanned):
    scanned.close()
    return scanned.folder / "library.sqlite"


def test_a_migration_makes_a_backup_first(database, monkeypatch):
    [(version,)] = ask(database, "PRAGMA user_version")
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, NEXT_FORMAT])
    with segue.Library(database.parent) as library:
        assert len(library.tracks()) == 12
    assert ask(database, "SELECT * FROM added, pragma_user_version") == [("a; b", version + 1)]
    [backup] = database.parent.glob("*.backup")
    assert ask(backup, "SELECT count(*), user_version FROM tracks, pragma_user_version") == [
        (12, version)
    ]


def test_a_migration_that_is_killed_changes_nothing(database):
    script = """
import os, sys, segue
from segue.store import migrations
migrations.MIGRATIONS.append("DELETE FROM tracks;")
statements = migrations._statements
def dying(script):
    yield from statements(script)
    os.kill(os.getpid(), 9)
migrations._statements = dying
segue.Library(sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", script, database.parent]).returncode == -9
    with segue.Library(database.parent) as library:
        assert len(library.tracks()) == 12


def test_a_library_from_a_newer_segue_is_refused_untouched(database):
    ask(database, "PRAGMA user_version = 999")
    before = {path: path.read_bytes() for path in database.parent.iterdir()}
    with pytest.raises(LibraryError, match="newer Segue"):
        segue.Library(database.parent)
    assert {path: path.read_bytes() for path in database.parent.iterdir()} == before
