"""From an app's reports to the seconds that were heard."""

import math
from typing import Literal, NamedTuple

from segue.track import Track

SLACK = 15.0
"""Seconds by which buffering and gaps may stretch a song."""

PROMPTLY = 30.0
"""A song that stood still for longer before the next began was not left for that one."""

_JUST_BEGUN, _NEARLY_OVER = 5.0, 12.0

State = Literal["playing", "paused", "stopped"]


class Report(NamedTuple):
    """A song is on. Many apps say no more than that, when it begins and after each pause."""

    song: str
    at: float
    state: State = "playing"
    position: float | None = None
    rate: float = 1
    delay: float = 0
    """How long before `at` this may have come about."""

    device: str = ""
    """Tells apart two devices on which one user has the same app."""

    will_scrobble: bool = False
    """Such an app does not say when it pauses, but does say when a song has been heard."""


class Playback:
    """One playing of a track. Reports are few, so only bounds are known for what was heard."""

    def __init__(self, track: Track, report: Report) -> None:
        self.track, self.song, self.began, self._last = track, report.song, report.at, report
        self.least = min(report.position or 0, report.delay)
        self.most = report.delay if report.position is None else report.position
        self.is_over = False
        """Whether the session has been told. The app may still be playing it."""

        self._edge = report.at if self.most <= _JUST_BEGUN else -math.inf
        self._halted = report.at

    def update(self, report: Report) -> None:
        """Take in another report of the same track."""
        last = self._last
        if report.position is None and last.position is not None and report.state == last.state:
            return  # Some apps say it both ways.
        passed = self._passed(report.at)
        self.most += passed
        if report.position is not None and last.position is not None:
            advance = max(report.position - last.position, 0)
            self.most += max(advance - passed, 0)
            # To get further than time allows is a seek. An app reports that before it stops.
            self.least += advance if report.state == "stopped" else min(advance, passed)
        if report.device != last.device:
            self.doubt()
        if last.state == "playing":
            self._halted = report.at
        self._last = report

    def end(self, following: Report) -> bool:
        """Another song has begun. Return whether the listener left this one for it."""
        passed = self._passed(following.at)
        self.most += passed
        if following.device != self._last.device:
            self.doubt()
        # If it took longer than the song, it stood still, and nobody said when.
        elif not self._last.will_scrobble and passed <= self._remaining() + SLACK:
            self.least += max(passed - following.delay, 0)
        return self._last.state == "playing" or following.at - self._halted <= PROMPTLY

    def doubt(self) -> None:
        """Reports may be missing, so time says nothing."""
        self.most = math.inf

    def scrobbled(self, at: float) -> None:
        self.is_over, self._edge = True, at

    def is_at_an_edge(self, now: float) -> bool:
        """Whether it has just begun or is about over, which is when a queue runs out."""
        left = self._remaining() - self._passed(now)
        if self._last.state != "playing" and now - self._halted > PROMPTLY:
            return False
        return now - self._edge <= _JUST_BEGUN or -PROMPTLY <= left <= _NEARLY_OVER

    def is_forsaken(self, now: float) -> bool:
        """Whether it must have been over for a while, with nothing after it."""
        last = self._last
        return last.state != "paused" and now - last.at > self._remaining() + 2 * PROMPTLY

    def _passed(self, now: float) -> float:
        last = self._last
        return max(now - last.at, 0) * last.rate if last.state == "playing" else 0

    def _remaining(self) -> float:
        return self.track.duration - (self._last.position or 0)
