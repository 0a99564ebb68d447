"""Moving the calendar, for all of Segue's modules in this process."""

import datetime
import time


def next_day(monkeypatch, days=1):
    before = time.time
    monkeypatch.setattr(time, "time", lambda: before() + days * 86400)
    assert datetime.date.today() == datetime.date.fromtimestamp(time.time())
