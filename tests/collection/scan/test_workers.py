"""Real worker processes, on this machine and on a Dask cluster."""

import os
import pickle
import subprocess
import sys
import time
from dataclasses import dataclass

import psutil
import pytest

import segue
from segue.analysis.methods import method_named
from segue.collection.scan import Scan
from segue.collection.scan.worker import Examiner
from segue.track import Identity
from tests.programs import SEGUE, eventually


def contents(library):
    return [(track, library.similar(track)) for track in library.tracks()]


@pytest.fixture(scope="module")
def with_one_worker(twelve_songs, tmp_path_factory):
    with segue.Library(tmp_path_factory.mktemp("one")) as library:
        library.add([twelve_songs], jobs=1)
        return contents(library)


@dataclass(frozen=True, eq=False)
class Troubled(Examiner):
    def __call__(self, job):
        assert os.nice(0) >= 10
        if job.path.stem == "hangs":
            time.sleep(600)
        if job.path.stem == "crashes":
            os._exit(139)
        if job.path.stem == "raises":
            raise ZeroDivisionError("a bug")
        return super().__call__(job)


def test_results_do_not_depend_on_the_number_of_workers(with_one_worker, twelve_songs, tmp_path):
    with segue.Library(tmp_path) as library:
        library.add([twelve_songs], jobs=3)
        assert contents(library) == with_one_worker


def test_a_file_that_hangs_or_crashes_is_recorded_and_the_scan_goes_on(
    songs, tmp_path, monkeypatch
):
    for name in ("hangs", "crashes", "raises"):
        (songs / "dance" / f"{name}.mp3").touch()
    monkeypatch.setattr("segue.collection.scan.Examiner", Troubled)
    with segue.Library(tmp_path / "library") as library:
        assert library.add([songs], jobs=2, timeout=8).new == 12
        crashes, hangs, raises = (failure.reason for failure in library.failures())
    assert "crashed" in crashes
    assert "too long" in hangs
    assert "ZeroDivisionError: a bug" in raises


def test_a_script_needs_no_main_guard(twelve_songs, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import segue, sys\nprint(segue.Library(sys.argv[1]).add([sys.argv[2]]).new)")
    done = subprocess.run([sys.executable, script, tmp_path, twelve_songs], capture_output=True)
    assert (done.stdout, done.stderr) == (b"12\n", b"")


def test_no_worker_outlives_its_parent(twelve_songs, tmp_path):
    command = [*SEGUE, "--library", tmp_path, "add", "--jobs", "2", twelve_songs]
    parent = psutil.Popen(command, stderr=subprocess.DEVNULL)
    eventually(lambda: sum(child.nice() > parent.nice() for child in parent.children()) == 2)
    children = parent.children()
    for child in children:
        child.suspend()  # So that the scan cannot end by itself.
    parent.kill()
    parent.wait()
    for child in children:
        child.resume()

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    eventually(lambda: not any(map(is_alive, children)))


ORPHAN_AS_ON_WINDOWS = """
import multiprocessing, os, sys, threading, time
from segue.collection.scan.pool import _end_with

def work(parent):
    sys.platform, os.getppid = "win32", lambda: parent
    print("began", flush=True)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    time.sleep(30)
    print("outlived")

multiprocessing.get_context("fork").Process(target=work, args=[os.getpid()]).start()
os._exit(0)
"""


def test_a_worker_ends_where_a_dead_parents_id_is_still_reported():
    done = subprocess.run([sys.executable, "-c", ORPHAN_AS_ON_WINDOWS], capture_output=True)
    assert (done.stdout, done.stderr) == (b"began\n", b"")


@pytest.mark.slow
def test_a_cluster_gives_the_same_library_even_if_a_worker_is_killed(
    with_one_worker, twelve_songs, tmp_path
):
    from distributed import LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, segue.Library(tmp_path) as library:
        victims = [cluster.workers[0].pid]

        def kill_one(done, total):
            if victims and done:
                psutil.Process(victims.pop()).kill()

        report = library.add([twelve_songs], cluster=cluster.scheduler_address, progress=kill_one)
        assert (report.new, report.failed, victims) == (12, 0, [])
        assert contents(library) == with_one_worker


def test_workers_that_cannot_start_end_the_scan(tmp_path, twelve_songs):
    script = "import sys, segue.cli; sys.executable = '/usr/bin/false'; segue.cli.main()"
    command = [sys.executable, "-c", script, "--library", tmp_path, "add", twelve_songs]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "segue: The workers were stopped" in done.stderr) == (1, True)


@pytest.mark.parametrize("needed", ["RLock", "Process"])
def test_a_pool_that_breaks_as_it_starts_says_so(tmp_path, twelve_songs, monkeypatch, needed):
    def broken(*_, **__):
        raise BrokenPipeError

    monkeypatch.setattr(f"segue.collection.scan.pool._Context.{needed}", broken)
    with segue.Library(tmp_path) as library, pytest.raises(segue.SegueError, match="stopped"):
        library.add(twelve_songs)


def test_a_worker_is_sent_less_than_a_pipe_holds_and_still_knows_what_is_stored(
    scanned, store, monkeypatch
):
    """With more, loky waits for ever on a worker that cannot start."""
    method = method_named("facets")
    with store.transaction():
        for head in range(10_000):
            track_id = store.locations.new_track(Identity(head, 1, ()))
            store.descriptions.add(track_id, method.descriptors, b"", None)
    monkeypatch.setattr("segue.collection.scan.read_weights", lambda folder: bytes(3_000_000))
    monkeypatch.setattr(method, "needs_weights", True)
    sent = pickle.dumps(Scan(store, [], None, None, False, 1, print)._examiner(method))
    assert len(sent) < 4096
    later = store.locations.new_track(Identity(10_000, 1, ()))
    store.descriptions.add(later, method.descriptors, b"", None)
    known = pickle.loads(sent).known_heads
    assert [head in known for head in (-1, 0, 9999, 10_000)] == [False, True, True, False]
    assert len(known.all()) == 10_012
