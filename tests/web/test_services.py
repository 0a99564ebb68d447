"""What a server does unasked, and what it logs."""

from contextlib import closing

import pytest

from segue import Library
from segue.jobs import JobRunner
from segue.web import services
from segue.web.services import Scheduler
from tests.logs import terminal_log
from tests.programs import eventually


@pytest.fixture
def runner(filled):
    with closing(JobRunner(filled.folder)) as runner:
        yield runner


def test_the_refresh_waits_for_a_scan_and_runs_again_only_at_a_restart(filled, runner):
    scans, refreshes = runner.queue("scan"), runner.queue("refresh")
    with filled.scanner.lock.hold():
        scans.submit()
        Scheduler(filled, runner).check()
        assert not refreshes.status.running
        scans.stop()
    eventually(lambda: not scans.status.running)
    Scheduler(filled, runner).check()
    eventually(lambda: refreshes.status.ended)
    Scheduler(filled, runner).check()
    assert refreshes.status == (False, 1, {}, {})
    with Library(filled.folder) as restarted:
        Scheduler(restarted, runner).check()
    eventually(lambda: refreshes.status.ended == 2)


def test_the_scheduler_outlives_an_error_and_logs_it_once(filled, runner, monkeypatch):
    claim, failures = filled.schedule.claim_refresh, [KeyError("slip") for _ in range(3)]

    def unsteady():
        if failures:
            raise failures.pop()
        return claim()

    monkeypatch.setattr(services, "CHECK_SECONDS", 0.01)
    monkeypatch.setattr(filled.schedule, "claim_refresh", unsteady)
    with terminal_log(verbose=True) as log:
        (scheduler := Scheduler(filled, runner)).start(watch=False)
        try:
            eventually(lambda: runner.queue("refresh").status.ended)
        finally:
            scheduler.stop()
    assert log.getvalue().count("Could not see what is due.") == 1


def test_mixes_are_made_once_for_the_page(api, filled):
    assert api.get("mixes").json()["making"]
    eventually(lambda: not api.get("mixes").json()["making"])
    answer = api.get("mixes").json()
    assert [mix["id"] for mix in answer["mixes"]] == [mix.id for mix in filled.mixes()] != []
    assert (answer["making"], answer["error"]) == (False, None)


def test_an_unexpected_error_in_a_route_is_logged_without_the_token(
    api, empty_library, monkeypatch
):
    token = api.headers["authorization"].split()[1]

    def slip(*_):
        raise KeyError(f"/?token={token}")

    monkeypatch.setattr(empty_library, "page", slip)
    with terminal_log(verbose=True) as log:
        assert api.get("tracks", params={"token": token}).status_code == 500
        eventually(lambda: "Traceback" in log.getvalue())
    assert "ERROR segue.servers.sockets: Could not answer a request." in log.getvalue()
    assert token not in log.getvalue()
