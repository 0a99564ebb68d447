"""A library stored by a release opens whole. The files here were written by that release."""

import gc
import json
import lzma
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import segue
from segue.collection.scan.walk import stamp_of
from segue.errors import LibraryError
from tests.music import song, write
from tests.programs import run_segue
from tests.store.used_music import write_music

HERE = Path(__file__).parent
EXPORT = HERE / "history-1.json"


def unpacked(name, folder):
    folder.mkdir(exist_ok=True)
    (folder / "library.sqlite").write_bytes(lzma.decompress((HERE / name).read_bytes()))
    return folder


def connected(folder, name="library.sqlite"):
    return closing(sqlite3.connect(folder / name, isolation_level=None))


def schema(folder):
    with connected(folder) as database:
        rows = database.execute("SELECT type, name, coalesce(sql, '') FROM sqlite_master")
        return {(kind, name, *re.sub("--.*", "", sql).split()) for kind, name, sql in rows}


def dump(folder, name="library.sqlite"):
    with connected(folder, name) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {table: database.execute(f"SELECT * FROM {table}").fetchall() for (table,) in tables}


def test_cue_tracks_failures_and_missing_tracks_open_whole(tmp_path, empty_library):
    with segue.Library(unpacked("format-1.sqlite.xz", tmp_path)) as library:
        assert schema(tmp_path) == schema(empty_library.folder)
        assert [(t.id, t.name, t.start, t.missing) for t in library.tracks(missing=None)] == [
            (1, "Gone", None, True),
            (2, "First", 0, False),
            (3, "Second", 12, False),
            (4, "Organ Band - Étude", None, False),
        ]
        assert [match.track.id for match in library.similar("first")] == [3, 4]
        verdicts = [(play.track.id, play.verdict) for play in library.history("Evening")]
        assert verdicts == [(2, "seed"), (3, "accepted"), (4, "skipped")]
        assert [track.id for track in library.never_tracks()] == [1]
        assert [failure.path.name for failure in library.failures()] == ["empty.mp3"]
        assert library.folders() == {Path("/music"): ["Audiobooks"]}


@pytest.fixture
def used(tmp_path):
    """Format 1, with its highest track id forgotten and its highest station id deleted."""
    folder, music = unpacked("format-1-used.sqlite.xz", tmp_path / "used"), tmp_path / "music"
    write_music(music)
    with connected(folder) as database:
        database.execute("UPDATE roots SET path = ?", [os.fsencode(music)])
        for file_id, old in database.execute("SELECT id, path FROM files").fetchall():
            path = music / os.fsdecode(old).removeprefix("/music/")
            database.execute(
                "UPDATE files SET path = ?, size = ?, modified = ? WHERE id = ?",
                [os.fsencode(path), *stamp_of(path.stat()), file_id],
            )
    return folder


def assert_whole(library):
    """These values are what the release itself gave."""
    assert_history_is_whole(library)
    matches = library.similar("song 0")
    assert [match.track.id for match in matches] == [7, 4, 6, 3, 2, 1]
    assert matches[0].similarity == pytest.approx(0.65254, abs=1e-4)


def assert_history_is_whole(library):
    exported, released = json.loads(library.export_history()), json.loads(EXPORT.read_text())
    for track in (*exported["tracks"], *released["tracks"]):
        del track["path"]
        track["audio"] = [track["audio"][key] for key in ("head", "duration", "marks")]
        assert not any(play.pop("heard", None) for play in track["plays"])
    assert exported == released
    assert [(track.id, track.title[-1]) for track in library.tracks()] == list(
        enumerate("4567012", 1)
    )
    assert [(s.id, s.name, s.accepted, s.skipped) for s in library.stations()] == [
        (1, "Evening", 2, 1)
    ]


def test_it_keeps_every_id_play_station_and_ban_and_answers_at_once(used, workers):
    before = dump(used)
    with segue.Library(used) as library:
        assert_whole(library)
        assert [t.id for t in library.tracks_of("album:harbour")] == [5, 6, 7]
        assert [t.id for t in library.tracks_of("artist:jon aske")] == [1, 2, 3, 4]
        assert {t.id for t in library.radio(station="evening").choices(9)} == {3, 4, 5, 6}
    assert workers.opened == []
    assert dump(used, "library.format-1.backup") == before


def test_no_id_is_used_again(used, workers):
    with segue.Library(used) as library:
        library.add()
        library.radio("song 0", station="New")
        assert library.track("song 3").id == 9
        assert library.stations()[1].id > 2


def test_the_next_scan_fills_in_what_it_lacks(used, workers, tmp_path):
    (tmp_path / "music/Mira Holt/3.wav").unlink()
    with segue.Library(used) as library:
        assert (library.track("song 0").genres, library.track("song 0").codec) == (["Jazz"], None)
        report = library.add()
        assert (report.new, report.updated, report.unchanged) == (7, 0, 0)
        assert len(workers.opened) == len(workers.analysed) == 7
        track = library.track("song 0")
        assert (track.genres, track.composer) == (["Jazz", "Soul"], "Ada Lind")
        assert (track.codec, track.bitrate, track.track_number) == ("pcm_s16le", 128_000, 8)
        assert [t.id for t in library.tracks_of("album:harbour")] == [7, 6, 5]
        assert track.energy is not None
        assert_history_is_whole(library)
        workers.clear()
        library.add()
        assert workers.opened == []
    with connected(used) as database:
        [(added,)] = database.execute("SELECT added FROM tracks WHERE id = ?", [track.id])
    assert added == int(track.path.stat().st_mtime)


def test_an_old_history_export_still_imports(used, empty_library, tmp_path):
    empty_library.add(tmp_path / "music")
    result = empty_library.import_history(EXPORT)
    assert (result.added, result.unmatched) == (8, [])
    with segue.Library(used) as library:
        assert empty_library.stations() == library.stations()
        assert (
            empty_library.import_history(EXPORT).added == library.import_history(EXPORT).added == 0
        )


# Migrates copies of a library in processes that die before their first statement, their second,
# and so on, until one gets through.
DYING = """
import itertools, os, shutil, sqlite3, sys
import segue.library, segue.store.formats.to_2
connect = sqlite3.connect

def dying_connect(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda _: next(steps) < last or os.kill(os.getpid(), 9))
    return connection

for last in itertools.count():
    folder, steps = shutil.copytree(sys.argv[1], f"{sys.argv[2]}/{last}"), itertools.count()
    if not os.fork():
        sqlite3.connect = dying_connect
        segue.Library(folder).count()
        os._exit(0)
    if not os.wait()[1]:
        break
    with connect(f"{folder}/library.sqlite") as database:
        print(*database.execute("PRAGMA user_version").fetchone(), end="")
    database.close()
    segue.Library(folder).close()
    if last % 20:
        for name in ("library.sqlite", "library.format-1.backup"):
            database = connect(f"{folder}/{name}")
            rows = "SELECT count(*) FROM " + ("history" if "backup" in name else "plays")
            assert database.execute(rows).fetchone() == (7,)
            database.close()
        shutil.rmtree(folder)
"""


def test_the_migration_can_be_killed_at_any_point(used, tmp_path):
    command = [sys.executable, "-c", DYING, used, tmp_path / "killed"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert re.fullmatch("1{200,}2+", done.stdout)
    for folder in (tmp_path / "killed").iterdir():
        with segue.Library(folder) as library:
            assert_whole(library)
        assert dump(folder, "library.format-1.backup") == dump(used)


def test_several_processes_may_open_it_at_once(used):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: run_segue(used, "list", "--json"), range(3)))
    assert [(done.stderr, len(json.loads(done.stdout))) for done in runs] == [("", 7)] * 3
    assert "history" in dump(used, "library.format-1.backup")


def test_on_a_full_disk_it_says_so_and_stays_as_it_was(used):
    resource, before = pytest.importorskip("resource"), dump(used)
    for limit in (100_000, (used / "library.sqlite").stat().st_size + 1):
        done = run_segue(
            used,
            "list",
            preexec_fn=lambda n=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n)),
        )
        assert (done.returncode, done.stderr.count("\n"), "full" in done.stderr) == (1, 1, True)
        assert dump(used) == before
        assert not list(used.glob("*.partial"))


def test_a_read_only_one_answers_from_a_copy(used, tmp_path, monkeypatch):
    before, access = (used / "library.sqlite").read_bytes(), os.access
    # Permissions do not bind root.
    monkeypatch.setattr(
        os, "access", lambda path, mode: used not in (path, path.parent) and access(path, mode)
    )
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with segue.Library(used) as library:
        assert_whole(library)
        with pytest.raises(LibraryError, match=r"used/library\.sqlite is read-only"):
            library.never("song 0")
        with pytest.raises(LibraryError, match="read-only"):
            library.add(write(tmp_path / "new.flac", song()))
    assert (used / "library.sqlite").read_bytes() == before
    del library
    gc.collect()
    assert not list(tmp_path.glob("segue-*"))
