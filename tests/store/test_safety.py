"""Crashes, full disks, damage and other processes never cost what was stored."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import segue
from segue.errors import LibraryError
from tests.music import song, write
from tests.programs import run_segue

# Scans with a commit after every file, and kills itself before its Nth statement.
DYING_SCAN = """
import os, sys, segue, segue.collection.scan
from segue.store import database
from tests.conftest import InProcess
folder, music, left = sys.argv[1], sys.argv[2], int(sys.argv[3])
segue.collection.scan._workers, segue.collection.scan._COMMIT_SECONDS = InProcess().start, 1e-3
rows, record = database.Database.rows, segue.collection.scan.Recorder.record

def dying_rows(*arguments):
    global left
    left -= 1
    if not left or (left < 0 and arguments[1].startswith("REPLACE INTO fits")):
        os.kill(os.getpid(), 9)
    return rows(*arguments)

def telling_record(self, results):
    record(self, results)
    print(self._report.new, flush=True)

database.Database.rows, segue.collection.scan.Recorder.record = dying_rows, telling_record
segue.Library(folder).add([music])
"""


def ranking(library):
    return [(match.track.path, match.similarity) for match in library.similar("dance0", 20)]


@pytest.mark.parametrize("statement", [12, 75, 130, 0], ids=["creation", "early", "late", "fit"])
def test_a_killed_scan_keeps_what_it_committed_and_carries_on(scanned, songs, tmp_path, statement):
    command = [sys.executable, "-c", DYING_SCAN, tmp_path / "killed", songs, str(statement)]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPATH": "."})
    assert done.returncode == -signal.SIGKILL
    committed = max(map(int, done.stdout.split()), default=0)
    with segue.Library(tmp_path / "killed") as library:
        assert len(library.tracks()) == committed
        assert library.add([songs]).new == 12 - committed
        assert ranking(library) == ranking(scanned)


def test_a_full_disk_gives_a_clear_error_and_no_damage(scanned, songs):
    before = ranking(scanned)
    scanned.close()
    write(songs / "new.flac", song(seed=9))

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))

    done = run_segue(scanned.folder, "add", preexec_fn=fill_the_disk)
    assert done.returncode == 1
    assert "full" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert ranking(scanned) == before
    assert scanned.add().new == 1


@pytest.mark.parametrize("command", ["playlist dance0", "history export", "duplicates", "stations"])
def test_queries_work_on_a_full_disk(scanned, command):
    scanned.radio("dance0", station="Night")
    scanned.close()
    before = run_segue(scanned.folder, *command.split())
    (scanned.folder / "facets.index").unlink()

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = run_segue(scanned.folder, *command.split(), preexec_fn=fill_the_disk)
    assert (done.returncode, done.stdout, done.stderr) == (0, before.stdout, before.stderr)
    assert "full" in run_segue(scanned.folder, "never", "dance0", preexec_fn=fill_the_disk).stderr


def test_a_read_only_library_answers_but_refuses_changes(scanned, songs, monkeypatch):
    before = ranking(scanned)
    scanned.close()
    (scanned.folder / "facets.index").unlink()
    stored = (scanned.folder / "library.sqlite").read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.
    with segue.Library(scanned.folder) as library:
        assert ranking(library) == before
        with pytest.raises(LibraryError, match="read-only"):
            library.add([songs])
    assert (scanned.folder / "library.sqlite").read_bytes() == stored


@pytest.mark.parametrize(
    "damage",
    [
        None,
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: b"\xff" * len(data),
        lambda data: data[:100] + bytes(200) + data[300:],
    ],
    ids=["deleted", "empty", "cut", "zeros", "ones", "hole"],
)
def test_a_lost_or_corrupt_index_is_rebuilt(scanned, damage):
    before, index = ranking(scanned), scanned.folder / "facets.index"
    good = index.read_bytes()
    index.unlink()
    if damage:
        index.write_bytes(damage(good))
    with segue.Library(scanned.folder) as library:
        assert ranking(library) == before
    assert index.read_bytes() == good


@pytest.mark.parametrize("kept", [0, 100, 16384])
def test_a_damaged_database_is_reported_and_never_overwritten(scanned, songs, kept):
    scanned.close()
    path = scanned.folder / "library.sqlite"
    path.write_bytes(damaged := path.read_bytes()[:kept].ljust(path.stat().st_size, b"?"))
    with pytest.raises(LibraryError, match="damaged"), segue.Library(scanned.folder) as library:
        library.add([songs])
    assert path.read_bytes() == damaged


def test_a_database_cut_to_nothing_is_reported(scanned):
    scanned.close()
    (scanned.folder / "library.sqlite").write_bytes(b"")
    with pytest.raises(LibraryError, match="damaged"):
        segue.Library(scanned.folder)


def test_a_damaged_fit_is_made_again(scanned, database):
    before = ranking(scanned)
    database.rows("UPDATE fits SET arrays = substr(arrays, 1, 1000)")
    with segue.Library(scanned.folder) as library:
        assert ranking(library) == before


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.sqlite")) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    with pytest.raises(LibraryError, match="not a Segue library"):
        segue.Library(tmp_path)


def test_during_a_scan_queries_work_and_a_second_scan_says_so(scanned, songs, store):
    write(songs / "new.flac", song(seed=9))
    answers = []

    def meanwhile(done, total):
        with store.transaction():
            answers.append(run_segue(scanned.folder, "similar", "dance0").returncode)
        with segue.Library(scanned.folder) as other:
            answers.append(other.radio("dance0").next().genre)
        answers.append("another scan" in run_segue(scanned.folder, "add").stderr)

    assert scanned.add(progress=meanwhile).new == 1
    assert answers[:3] == [0, "dance", True]
