"""How much of a song was heard. MPD reports a skip, a natural end and a broken file alike."""

from typing import Literal

from segue.players.mpd.connection import Fields
from segue.track import Track

SKIP_BEFORE = 0.5
YES_AFTER = 0.8
"""Shares of a song's length. Leaving between the two is no verdict."""

_SLACK = 0.5
"""By how many seconds MPD's count may differ from the clock, since outputs take sound in blocks."""

_PACED_LOOKS = 2
"""One is not enough: an output that races is slow too while its decoder starts."""


def is_aground(status: Fields) -> bool:
    """MPD mostly passes over a file that it cannot play, but after a seek it stops."""
    return status["state"] == "stop" and str(status.get("error")).startswith("Failed to decode")


class Hearing:
    """One stay on a song of the queue. Times are those of a monotonic clock."""

    def __init__(self, status: Fields, now: float, track: Track | None) -> None:
        self.song_id: str = status["songid"]
        self.track = track
        self.sounded = False
        """Whether it has played at the pace of the clock. A broken file or output never does."""

        self.ever_sounded = False
        """The same, but a stop or an error does not clear it."""

        self.picked = False
        """Whether the listener chose it, and it has yet to get its yes for that."""

        self.looped = False
        self._paced = 0
        # MPD goes on showing an error until a client clears it.
        self._old_error = status.get("error")
        self._status, self._time = status, now

    @property
    def next_id(self) -> str | None:
        return self._status.get("nextsongid")

    @property
    def playing(self) -> bool:
        return bool(self._status["state"] == "play")

    def goes_on(self, status: Fields) -> bool:
        broke = self._has_new_error(status) or (self.playing and not self.sounded)
        return status.get("songid") == self.song_id and not (broke and is_aground(status))

    def update(self, status: Fields, now: float) -> None:
        if "error" not in status:
            self._old_error = None
        advance = _elapsed(status) - _elapsed(self._status)
        if status["state"] == "stop" or self._has_new_error(status):
            self.sounded, self._paced = False, 0
        elif advance > now - self._time + _SLACK:
            self._paced = 0
        elif self.playing and advance > 0:
            self._paced += 1
            if self._paced >= _PACED_LOOKS:
                self.sounded = self.ever_sounded = True
        elif self.sounded and advance < 0 and self._share(now + _SLACK) >= 1:
            self.looped = True
        self._status, self._time = status, now

    def is_early(self, now: float) -> bool:
        return self._share(now) < SKIP_BEFORE

    def verdict(self, status: Fields, now: float) -> Literal["accepted", "skipped"] | None:
        """Judge the song, given the first status in which it is no longer the current one."""
        if not self.sounded or not self._length():
            return None
        left = max(self._time, now - _elapsed(status))
        if self._share(left) >= YES_AFTER:
            return "accepted"
        return "skipped" if self.is_early(left) and not self._has_new_error(status) else None

    def _has_new_error(self, status: Fields) -> bool:
        return status.get("error") not in (None, self._old_error)

    def _share(self, now: float) -> float:
        position = _elapsed(self._status) + (now - self._time if self.playing else 0)
        return position / (self._length() or float("inf"))

    def _length(self) -> float:
        # MPD has no length for a chained Ogg, and a guess for an MP3 that lacks its header.
        return self.track.duration if self.track else float(self._status.get("duration", 0))


def _elapsed(status: Fields) -> float:
    return float(status.get("elapsed", 0))
