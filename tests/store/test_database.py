import os
import sqlite3
from pathlib import PurePosixPath, PureWindowsPath
from unittest import mock

import pytest

import segue
from segue.errors import LibraryError
from segue.store import database
from segue.store.database import sqlite_uri
from segue.store.index_files import IndexFiles


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/a b/100%?#.sqlite"), "file:///a%20b/100%25%3F%23.sqlite?"),
        (PureWindowsPath(r"C:\Zoë\a.sqlite"), "file:///C:/Zo%C3%AB/a.sqlite?"),
        (PureWindowsPath(r"\\nas\share\a.sqlite"), "file:////nas/share/a.sqlite?"),
    ],
)
def test_a_uri_never_names_a_host(path, uri):
    assert sqlite_uri(path) == uri


def test_a_library_opens_at_an_odd_path_that_begins_like_a_unc_one(tmp_path):
    with segue.Library(f"/{tmp_path}/100%?#") as library:
        assert library.tracks() == []
    assert (tmp_path / "100%?#" / "library.sqlite").exists()


@pytest.fixture
def unchecked():
    database.require_sqlite.cache_clear()


@pytest.mark.usefixtures("unchecked")
def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(LibraryError, match=r"SQLite 3\.34\.1, and Segue needs 3\.35"):
        segue.Library(tmp_path)


@pytest.mark.usefixtures("unchecked")
def test_an_sqlite_without_fts5_is_named(tmp_path, monkeypatch):
    class Lacking(sqlite3.Connection):
        def execute(self, sql):
            return super().execute(sql.replace("fts5", "absent"))

    monkeypatch.setattr(sqlite3, "connect", Lacking)
    with pytest.raises(LibraryError, match="lacks FTS5"):
        segue.Library(tmp_path)


def test_on_windows_an_index_is_not_mapped(scanned):
    path = scanned.folder / "facets.index"
    with mock.patch.object(os, "name", "nt"):
        files = IndexFiles(scanned.folder, "facets")
        points = files.points(files.listing())
    before = points.copy()
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert before.any()
    assert (points == before).all()
