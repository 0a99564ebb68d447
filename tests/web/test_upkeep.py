import datetime

import pytest

from segue.web import scheduler
from segue.web.jobs import Jobs
from tests.programs import eventually


@pytest.fixture
def days(monkeypatch):
    """Today is the last of them."""
    days = [datetime.date(2030, 1, 1)]
    monkeypatch.setattr(scheduler, "date", type("Date", (), {"today": lambda: days[-1]}))
    monkeypatch.setattr(scheduler, "CHECK_SECONDS", 0.01)
    return days


def count_looks(keeper, monkeypatch):
    """Return a list that grows each time that the keeper has looked for work."""
    looks, wait = [], keeper._stopping.wait
    monkeypatch.setattr(keeper._stopping, "wait", lambda pause: looks.append(pause) or wait(pause))
    return looks


def test_lists_are_refreshed_after_a_start_and_each_day_but_not_during_a_scan(
    empty_library, days, monkeypatch
):
    scans = Jobs("scan", empty_library.folder)
    keeper = scheduler.Scheduler(empty_library, scans)
    refreshes = keeper._refresher
    keeper.start(watch=False)
    try:
        eventually(lambda: refreshes.ended)
        assert (refreshes.ended, refreshes.busy, refreshes.news) == (1, False, {})
        scans.busy = True
        looks = count_looks(keeper, monkeypatch)
        eventually(lambda: looks)  # The one before may have seen no scan.
        days.append(datetime.date(2030, 1, 2))
        seen = len(looks)
        eventually(lambda: len(looks) > seen + 3)
        assert (refreshes.ended, refreshes.busy) == (1, False)
        scans.busy = False
        eventually(lambda: refreshes.ended == 2)
    finally:
        keeper.stop()


def test_changes_gather_in_one_waiting_scan_however_many_there_are(filled, twelve_songs):
    scans = Jobs("scan", filled.folder)
    with filled.scanner.lock.hold():
        for number in range(300):
            scans.gather("changed", [str(twelve_songs / f"{number:0250}")])
    eventually(lambda: not scans.busy)
    assert (scans.ended, scans.news["tally"]["new"], scans.news["failed"]) == (2, 0, 0)
