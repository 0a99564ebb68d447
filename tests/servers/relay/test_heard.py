"""The table of seconds heard, against the relay and the plugin's poller."""

from contextlib import ExitStack

import pytest

from segue.servers.plugin import answering_plugins
from segue.servers.scrobbles import Playback, Report
from tests.heard import CASES, LENGTH, each_case, outcome, perform, shelf_folder  # noqa: F401
from tests.servers.fixtures import connect
from tests.servers.relay.apps import App, Front


class Phone:
    """It plays "long" and then "next". A subclass says how Segue comes to know."""

    def __init__(self, library, server, stack):
        library.sync(connect(library, server))
        self.server, self.front, self._stack = server, Front(library), stack
        stack.enter_context(self.front.http)
        self.title, self.second = "long", 0
        self.start()
        self.tell()

    @property
    def song_id(self):
        return self.server.titled(self.title).id

    def wait(self, seconds):
        self.front.clock.now += seconds

    def play_to(self, second):
        while step := min(self.every, second - self.second):
            self.wait(step)
            self.second += step
            self.tell()

    def seek(self, second):
        self.second = second
        self.tell()

    def pause(self):
        self.tell("paused")
        self.wait(20)
        self.tell()

    def next(self, title="next"):
        self.title = title
        self.seek(0)

    def back(self):
        self.next("long")

    def restart(self):
        self.tell("paused")
        self._serving.close()
        self.front.forget()
        self.start()
        self.tell()

    def start(self, *arguments):
        self._serving = self._stack.enter_context(ExitStack())
        self._serving.enter_context(self.front.listening(*arguments))


class Reporting(Phone):
    every = 30

    def tell(self, state="playing"):
        App(self.front).report({"id": self.song_id}, state, self.second)


class Terse(Reporting):
    """It reports only what the listener does, so where a seek began is never said."""

    def play_to(self, second):
        self.wait(second - self.second)
        self.second = second


class Polled(Phone):
    every = 10

    def start(self):
        super().start(answering_plugins, "a token")

    def tell(self, state="playing"):
        self.server.play("owner", "phone", self.song_id, self.second, state)
        self.front.started.catch_up(60)


@pytest.fixture
def phone(shelf, navidrome, monkeypatch):
    """A function that makes one of a kind."""
    for name in ("BUSY_SECONDS", "IDLE_SECONDS"):
        monkeypatch.setattr(f"segue.servers.plugin.{name}", 600)
    with ExitStack() as stack:
        yield lambda kind: kind(shelf, navidrome, stack)


@each_case
@pytest.mark.parametrize("kind", [Reporting, Polled])
def test_each_second_counts_once(phone, shelf, kind, case):
    perform(phone(kind), case)
    assert outcome(shelf) == (case.verdict, pytest.approx(case.heard))


@each_case
def test_few_reports_may_cost_a_verdict_but_give_no_wrong_one(phone, shelf, case):
    perform(phone(Terse), case)
    is_certain = case in (CASES["the start four times"], CASES["a seek forward"])
    assert outcome(shelf)[0] in ({case.verdict} if is_certain else {case.verdict, None})


@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize(("times", "verdict"), [(4, "skipped"), (1, "accepted")])
def test_a_scrobble_is_a_yes_unless_replays_earned_it(phone, shelf, times, verdict, is_late):
    app = phone(Reporting)
    song_id = app.song_id
    for _ in range(times):
        app.seek(0)
        app.play_to(40)
    if is_late:
        app.next()
    App(app.front).call("scrobble", id=song_id)
    app.next()
    assert outcome(shelf)[0] == verdict


def test_a_position_that_the_server_seldom_renews_is_no_replay(phone, shelf):
    app = phone(Polled)
    for second in range(10, LENGTH + 1, 10):
        app.wait(10)
        app.seek(second // 60 * 60)
    app.next()
    assert outcome(shelf) == ("accepted", 180)  # The last position that it gave.


def test_a_position_that_stands_still_earns_no_yes(phone, shelf):
    """A server goes on listing an app that has lost its connection."""
    app = phone(Polled)
    app.play_to(20)
    for _ in range(16):
        app.wait(10)
        app.tell()
    app.next()
    assert outcome(shelf) == (None, 20)


@pytest.mark.parametrize(("last", "verdict"), [(LENGTH, None), (170, "skipped")])
def test_a_poll_between_two_songs_does_not_make_an_ending_a_skip(phone, shelf, last, verdict):
    app = phone(Polled)
    app.play_to(20)
    app.seek(last - 20)
    app.play_to(last)
    app.wait(1)
    app.tell("stopped")
    app.wait(1)
    app.next()
    assert outcome(shelf)[0] == verdict


def test_a_position_that_was_seen_late_is_not_followed_by_a_seek(shelf):
    playback = Playback(shelf.track("long"), Report("", at=10, position=0, delay=10))
    playback.update(Report("", at=30, position=30, delay=2))
    assert (playback.least, playback.most) == (20, 30)
