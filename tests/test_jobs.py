"""The runner and its worker, with real processes."""

import logging
import sys
from contextlib import closing

import pytest

from segue import jobs
from segue.jobs import CRASHED, JobRunner
from tests.logs import terminal_log
from tests.programs import eventually

SPEAKER = """
import json, sys
options = json.loads(sys.stdin.readline())["options"]
sys.stdout.buffer.write(options.get("first", "").encode("latin-1"))
if "status" in options:
    sys.exit(options["status"])
print(json.dumps({"said": options["say"]}))
"""

WORKER_WITH_MORE_JOBS = """
import os, time
from segue.errors import InputError
from segue.library import worker

def wait(library, report):
    try:
        report(stdin_is_empty=os.path.samestat(os.fstat(0), os.stat(os.devnull)))
        for _ in range(3000):
            time.sleep(0.01)
    except KeyboardInterrupt:
        report(interrupted=True)

def refuse(library, report):
    raise InputError("No such thing.")

worker.JOBS["wait"] = worker.JobKind(wait, "page")
worker.JOBS["slip"] = worker.JobKind(lambda library, report: {}["gone"], "page")
worker.JOBS["page"] = worker.JobKind(refuse, "page")
worker.JOBS["log"] = worker.JobKind(refuse, "log")
worker.main()
"""


@pytest.fixture
def runner(tmp_path):
    with closing(JobRunner(tmp_path / "library")) as runner:
        yield runner


@pytest.fixture
def use_worker(monkeypatch):
    return lambda code: monkeypatch.setattr(jobs, "WORKER_COMMAND", [sys.executable, "-c", code])


def finished(queue):
    eventually(lambda: not queue.status.running)
    return queue.status


def test_a_listener_that_raises_stops_neither_the_queue_nor_other_listeners(runner, use_worker):
    use_worker(SPEAKER)
    queue, heard = runner.queue("speak"), []
    queue.listeners += [lambda report: 1 / 0, heard.append]
    for word in ("one", "two"):
        queue.submit(say=word)
    assert (finished(queue).ended, heard) == (2, [{"said": "one"}, {"said": "two"}])


@pytest.mark.parametrize(
    "line",
    ["Welcome!", "\xff\xfe", "[1]", "null", '{"tally": 3}', '{"tally": {"new": []}}', '{"a":'],
)
def test_a_line_that_is_no_report_is_passed_over(runner, use_worker, line):
    use_worker(SPEAKER)
    (queue := runner.queue("speak")).submit(first=f"{line}\n", say="one")
    assert finished(queue).report == {"said": "one"}


def test_a_worker_that_dies_is_an_error_and_the_next_runs(runner, use_worker):
    use_worker(SPEAKER)
    queue, heard = runner.queue("speak"), []
    queue.listeners.append(heard.append)
    queue.submit(status=3)
    queue.submit(say="two")
    assert (finished(queue).report, heard) == (
        {"said": "two"},
        [{"error": CRASHED}, {"said": "two"}],
    )


def test_a_worker_that_cannot_start_is_an_error_and_jams_nothing(
    runner, use_worker, monkeypatch, tmp_path
):
    monkeypatch.setattr(jobs, "WORKER_COMMAND", [str(tmp_path / "no python")])
    queue = runner.queue("speak")
    for word in ("one", "two"):
        queue.submit(say=word)
    assert finished(queue).ended == 2
    assert queue.status.report["error"].startswith("It could not be run: ")
    use_worker(SPEAKER)
    queue.submit(say="three")
    assert finished(queue).report == {"said": "three"}


def test_a_closed_runner_starts_nothing(runner):
    runner.close()
    (queue := runner.queue("scan")).submit()
    assert (queue.status.running, queue.status.ended) == (False, 0)


def test_a_job_is_stopped_though_no_thread_reads_standard_input(runner, use_worker):
    use_worker(WORKER_WITH_MORE_JOBS)
    (queue := runner.queue("wait")).submit()
    eventually(lambda: queue.status.report)
    queue.stop()
    assert finished(queue).report == {"stdin_is_empty": True, "interrupted": True, "stopped": True}


@pytest.mark.parametrize(
    ("kind", "error", "said"),
    [
        ("slip", CRASHED, "segue: The slip job failed. This is a fault in Segue (KeyError)."),
        ("log", "No such thing.", "segue: No such thing."),
        ("page", "No such thing.", ""),
    ],
)
def test_a_failure_is_one_line_unless_the_page_shows_it(
    runner, use_worker, caplog, capfd, kind, error, said
):
    caplog.set_level(logging.WARNING, "segue")
    use_worker(WORKER_WITH_MORE_JOBS)
    (queue := runner.queue(kind)).submit()
    assert finished(queue).report == {"error": error}
    assert [line[: len(said)] for line in capfd.readouterr().err.splitlines()] == [said] * bool(
        said
    )


@pytest.mark.parametrize(
    ("kind", "last"), [("slip", "KeyError: 'gone'"), ("page", "No such thing")]
)
def test_verbose_shows_the_start_the_traceback_and_the_end(runner, use_worker, capfd, kind, last):
    use_worker(WORKER_WITH_MORE_JOBS)
    with terminal_log(verbose=True) as log:
        (queue := runner.queue(kind)).submit()
        finished(queue)
    start, end = log.getvalue().splitlines()
    assert start.endswith(f"The {kind} job starts.")
    assert end.endswith(f"The {kind} job has ended.")
    assert last in capfd.readouterr().err.partition("Traceback")[2]


def test_changes_gather_in_one_waiting_scan_however_many_there_are(scanned, songs):
    with closing(JobRunner(scanned.folder)) as runner:
        scans = runner.queue("scan")
        with scanned.scanner.lock.hold():
            for number in range(300):
                scans.gather("changed", [str(songs / f"{number:0250}")])
        status = finished(scans)
    assert (status.ended, status.report["tally"]["new"], status.report["failed"]) == (2, 0, 0)
