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
from segue.store import Store
from segue.store.database import Database, NoRoomError
from tests.music import song, write
from tests.programs import run_segue
from tests.store.format_2 import SERVER, unpack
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
        return {
            (kind, name, *re.findall(r"\w+|\S", re.sub("--.*", "", sql)))
            for kind, name, sql in rows
        }


def dump(folder, name="library.sqlite"):
    with connected(folder, name) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {table: database.execute(f"SELECT * FROM {table}").fetchall() for (table,) in tables}


def make_read_only(folder, monkeypatch, access=os.access):
    """Permissions do not bind root."""
    monkeypatch.setattr(
        os, "access", lambda path, mode: folder not in (path, path.parent) and access(path, mode)
    )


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
# and so on, until one gets through. Reads do not count, nor does a write again for another row.
DYING = r"""
import glob, itertools, os, re, shutil, sqlite3, sys
import segue.library, segue.store.formats.to_2, segue.store.formats.to_3
connect, seen = sqlite3.connect, set()

def step(statement):
    shape = re.sub(r"'[^']*'|[\d.]+", "", statement).lstrip("- \n")
    if shape.startswith("SELECT") or (shape.startswith(("INSERT", "REPLACE")) and shape in seen):
        return
    seen.add(shape)
    if next(steps) == last:
        os.kill(os.getpid(), 9)

def dying_connect(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(step)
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
    database = connect(f"{folder}/library.sqlite")
    for table in ("plays", "outputs"):
        print("", *database.execute(f"SELECT count(*) FROM {table}").fetchone(), end="")
    database.close()
    [backup] = glob.glob(f"{folder}/*.backup")
    database = connect(backup)
    print("", *database.execute(f"SELECT count(*) FROM {sys.argv[3]}").fetchone())
    database.close()
    if last % 20:
        shutil.rmtree(folder)
"""


def killed_at_each_statement(folder, copies, plays_table):
    """Return a line for each kill: the format that it left, and after the next opening, the
    numbers of plays, of outputs and of plays in the backup. Some of the copies are kept."""
    command = [sys.executable, "-c", DYING, folder, copies, plays_table]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.slow
def test_the_migration_can_be_killed_at_any_point(used, tmp_path):
    lines = killed_at_each_statement(used, tmp_path / "killed", "history")
    assert re.fullmatch("(1 7 0 7\n){150,}(3 7 0 7\n)+", lines)
    for folder in (tmp_path / "killed").iterdir():
        with segue.Library(folder) as library:
            assert_whole(library)
        assert dump(folder, "library.format-1.backup") == dump(used)


@pytest.fixture
def format_2(tmp_path):
    return unpack(tmp_path.resolve() / "home", SERVER) / "library"


def outputs_in(folder):
    with closing(Store(folder)) as store:
        lists = [None, *(playlist.id for playlist in store.playlists.all())]
        servers = [None, *(server.id for server in store.servers.all())]
        files = {
            (
                os.fsencode(it.path),
                it.playlist_id,
                json.dumps(it.options),
                *it.versions,
                json.dumps(it.history),
            )
            for playlist_id in lists
            for it in store.outputs.files(playlist_id)
        }
        uploads = {
            (
                it.id,
                it.server_id,
                it.location,
                it.playlist_id,
                it.mix,
                it.name,
                json.dumps(it.versions),
            )
            for server_id in servers
            for it in store.outputs.on_server(server_id)
        }
        return files, uploads, set(store.outputs.at("mpd", None).versions)


def outputs_of_format_2(folder):
    tables, digests = dump(folder), (folder / "mpd-playlists.txt").read_text().split()
    assert all([tables["exports"], tables["uploads"], digests])
    return set(tables["exports"]), set(tables["uploads"]), set(digests)


def test_format_2_gets_the_current_schema_and_keeps_every_output(format_2, empty_library):
    with connected(format_2) as database:  # A file need not be valid in any encoding.
        database.execute("UPDATE exports SET content = ? WHERE rowid = 1", [bytes(range(256))])
    before, outputs = dump(format_2), outputs_of_format_2(format_2)
    assert outputs_in(format_2) == outputs
    assert schema(format_2) == schema(empty_library.folder)
    assert dump(format_2, "library.format-2.backup") == before


@pytest.mark.parametrize(
    ("path", "number"),
    [
        (b"/mixes/07 Caf\xe9.m3u", 7),
        (b"/12 mixes/00 Rediscovery.m3u", 0),
        (rb"C:\Mixes\24 Made on Windows.m3u", 24),
    ],
)
def test_a_mixs_file_keeps_its_number_whatever_its_path(format_2, path, number):
    with connected(format_2) as database:
        database.execute("INSERT INTO exports VALUES (?, NULL, '{}', x'', '[]')", [path])
    with closing(Store(format_2)) as store:
        assert store.outputs.at("file", os.fsdecode(path)).mix == number


def test_the_migration_of_format_2_can_be_killed_at_any_point(format_2, tmp_path):
    before, outputs = dump(format_2), outputs_of_format_2(format_2)
    plays, rows = len(before["plays"]), len(before["exports"]) + len(before["uploads"]) + 1
    lines = killed_at_each_statement(format_2, tmp_path / "killed", "plays")
    counts = f"{plays} {rows} {plays}\n"
    assert re.fullmatch(f"(2 {counts}){{50,}}(3 {counts})+", lines)
    for folder in (tmp_path / "killed").iterdir():
        assert outputs_in(folder) == outputs
        assert dump(folder, "library.format-2.backup") == before


@pytest.mark.parametrize("trouble", ["read-only", "full"])
def test_format_2_answers_where_it_cannot_be_written(format_2, monkeypatch, trouble):
    def no_room(database, path, copy_to=Database.copy_to):
        if path.parent == format_2:
            raise NoRoomError("The disk is full.")
        copy_to(database, path)

    before, outputs = dump(format_2), outputs_of_format_2(format_2)
    if trouble == "full":
        monkeypatch.setattr(Database, "copy_to", no_room)
    else:
        make_read_only(format_2, monkeypatch)
    assert outputs_in(format_2) == outputs
    with segue.Library(format_2) as library:
        assert len(library.playlist("techno 03", 12, "facets")) == 12
        assert len(library.saved_playlist("Calm").details.files) == 2
    assert dump(format_2) == before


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
    before = (used / "library.sqlite").read_bytes()
    make_read_only(used, monkeypatch)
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
