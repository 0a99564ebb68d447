import datetime

import pytest

from segue.web import upkeep
from segue.web.jobs import Jobs
from tests.programs import eventually


@pytest.fixture
def days(monkeypatch):
    """Today is the last of them."""
    days = [datetime.date(2030, 1, 1)]
    monkeypatch.setattr(upkeep, "date", type("Date", (), {"today": lambda: days[-1]}))
    monkeypatch.setattr(upkeep, "CHECK_SECONDS", 0.01)
    return days


def test_lists_are_refreshed_after_a_start_and_each_day_but_not_during_a_scan(empty_library, days):
    scans = Jobs("scan", empty_library.folder)
    keeper = upkeep.Upkeep(empty_library, scans)
    refreshes = keeper._refresher
    keeper.start(watch=False)
    try:
        eventually(lambda: refreshes.ended)
        assert (refreshes.ended, refreshes.busy, refreshes.news) == (1, False, {})
        scans.busy = True
        days.append(datetime.date(2030, 1, 2))
        keeper._stopping.wait(0.2)
        assert (refreshes.ended, refreshes.busy) == (1, False)
        scans.busy = False
        eventually(lambda: refreshes.ended == 2)
    finally:
        keeper.stop()


def test_changes_gather_in_one_waiting_scan_however_many_there_are(filled, twelve_songs):
    scans = Jobs("scan", filled.folder)
    with filled.lock("scan").hold():
        for number in range(300):
            scans.gather("changed", [str(twelve_songs / f"{number:0250}")])
    eventually(lambda: not scans.busy)
    assert (scans.ended, scans.news["tally"]["new"], scans.news["failed"]) == (2, 0, 0)
