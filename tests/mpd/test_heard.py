"""The table of seconds heard, against the monitor. Statuses are made up, to spare the wait."""

import pytest

from segue.mpd.monitor import PlaybackMonitor
from segue.reports import ignore
from tests.heard import CASES, each_case, outcome, perform, shelf_folder  # noqa: F401
from tests.logs import terminal_log
from tests.shelf import shelf  # noqa: F401


class Mpd:
    """Its queue is the radio's three songs. It stands in for client, songs and queue."""

    waiting = strays = ()

    def __init__(self, library):
        by_title = {track.title: track for track in library.tracks()}
        self.tracks = [by_title[title] for title in ("first", "long", "next")]
        self.session = library.listen(self.tracks[0])
        self.now, self.place, self.elapsed, self.state = 0, 1, 0, "play"
        self._join({})

    def play_to(self, second):
        while self.elapsed < second:
            self.now, self.elapsed = self.now + 0.5, self.elapsed + 0.5
            self._look()

    def seek(self, second):
        self.elapsed = second
        self._look()

    def pause(self):
        for self.state, seconds in [("pause", 500), ("play", 0)]:
            self._look()
            self.now += seconds

    def next(self, step=1):
        self.place += step
        self.seek(0)

    def back(self):
        self.next(-1)

    def restart(self):
        known = self.monitor.progress.at(self.now)
        self.now += 500
        self._join({self.tracks[self.place].id: known}, unseen=500)

    def song(self, song_id):
        return {"id": song_id, "pos": song_id, "file": f"{song_id}.flac"}

    def begin(self, song_id):
        return self.tracks[int(song_id)]

    def wait_again(self, song_id):
        pass

    def _join(self, known, unseen=0):
        self.monitor = PlaybackMonitor(self, self, self, self.session, ignore)
        self.monitor.join(*self._seen(), known, unseen)

    def _look(self):
        self.monitor.look(*self._seen())

    def _seen(self):
        ids = {"songid": str(self.place), "nextsongid": str(self.place + 1), "song": self.place}
        status = ids | {"state": self.state, "elapsed": self.elapsed, "random": "0"}
        return status, self.song(str(self.place)), self.now


@each_case
def test_each_second_counts_once(shelf, case):  # noqa: F811
    perform(Mpd(shelf), case)
    assert outcome(shelf) == (case.verdict, pytest.approx(case.heard))


def test_each_verdict_is_logged_with_its_seconds(shelf):  # noqa: F811
    with terminal_log(verbose=True) as shown:
        perform(Mpd(shelf), CASES["the start four times"])
    assert "MPD left long - long: skipped, 40.0 of 200.0 s heard" in shown.getvalue()
