"""One app of one user: what it says is playing goes to a listening session."""

import math
import threading
from collections.abc import Callable, Sequence

from segue.library import Library
from segue.library.types import Session
from segue.servers.playback import Playback, Report
from segue.servers.queue import Queue
from segue.servers.sitting import LONGEST_HOURS, Sitting
from segue.track import Track

OFFER_SECONDS = 1800
_FRESH_SECONDS = 1800
"""A scrobble's time is when its song began, or ended. One that is older was kept back."""

_LIKELY = 50


class Listener:
    """It gives the session bounds for what was heard, and the session gives the verdict.

    Hold its `lock` to use it.
    """

    def __init__(self, library: Library, player: str, account: int | None) -> None:
        self.lock, self.account = threading.RLock(), account
        self.sitting = Sitting(library, player, account)
        self.playback: Playback | None = None
        self.queue: Queue | None = None
        """What the session has handed out."""

        self.offer: Queue | None = None
        """The latest mix. It becomes the radio only if it is played."""

        self.lets_queue_end = False
        """Whether it once played a short batch to the end, and did not ask for more."""

        self._previous: Track | None = None
        if session := self.sitting.find():
            self._resume(session)

    @property
    def on(self) -> Track | None:
        return self.playback.track if self.playback else None

    def is_playing(self, track: Track, now: float) -> bool:
        playback = self.playback
        return bool(playback and playback.track.id == track.id and not playback.is_forsaken(now))

    def hear(
        self,
        report: Report,
        track: Track | None,
        was_disturbed: Callable[[Playback], bool] = lambda playback: False,
    ) -> None:
        """Take in a report. `track` is None for a song that Segue does not know."""
        if self.playback and report.at - self.playback.began > LONGEST_HOURS * 3600:
            self.lose_track()  # The same song on another day is another play.
        playback = self.playback
        if playback and track and playback.track.id == track.id:
            playback.update(report)
            if report.state == "stopped" and report.position is not None:
                self._stop(playback)
        elif report.state == "playing":
            if playback and was_disturbed(playback):
                self.lose_track()
            self._begin(report, track)

    def scrobble(self, track: Track, at: float, now: float) -> None:
        """The app counts a track as played, which is taken for all of it."""
        playback, is_fresh = self.playback, abs(now - at) < _FRESH_SECONDS + track.duration
        is_queued = bool(self.queue and self.queue.holds(track))
        if playback and playback.track.id == track.id and is_fresh:
            if session := self.sitting.find():
                session.leave(track, track.duration, skipped=False)
                self._accept(session, track)  # It may have been stopped first.
            playback.scrobbled(now)
        elif is_fresh or is_queued:  # What was heard on another day says nothing of this radio.
            self._take_up(track, now)
            session = self.sitting.current(steered=is_queued)
            # The next song's report may come first, and begin a radio that this one is no part of.
            is_previous = self._previous and self._previous.id == track.id
            if not is_previous or any(play.track.id == track.id for play in session.trail()):
                self._accept(session, track)

    def lose_track(self) -> None:
        """Reports have gone missing, so the song that was on gets no verdict."""
        if self.playback and not self.playback.is_over and (session := self.sitting.find()):
            session.interrupt()
        self.playback = self._previous = None

    def follow(self, queue: Queue) -> Session:
        """Make a queue the radio."""
        session = self.sitting.start(queue.seeds)
        self.queue, self.offer = queue, None
        return session

    def notice_silence(self, now: float) -> None:
        playback, queue = self.playback, self.queue
        if playback and queue and queue.refill and playback.is_forsaken(now):
            self.lets_queue_end |= queue.ends_with([playback.track.id], 1)

    def _begin(self, report: Report, track: Track | None) -> None:
        self.notice_silence(report.at)
        playback, previous = self.playback, self._previous
        is_back = bool(track and previous and track.id == previous.id)
        is_elsewhere = bool(track and self._is_offered(track, report.at))
        self.playback = self._previous = None
        if playback and not playback.is_over and (session := self.sitting.find()):
            if is_back and previous and session.verdict(previous) == "skipped":
                session.undo()
            else:
                is_left = playback.end(report) and not (is_back or is_elsewhere)
                _leave(session, playback, is_left)
        if track:
            self._previous = playback.track if playback and not is_back else None
            self._take_up(track, report.at)
            self.sitting.current(steered=bool(self.queue and self.queue.holds(track))).play(track)
            self.playback = Playback(track, report)

    def _accept(self, session: Session, track: Track) -> None:
        if session.verdict(track) not in ("accepted", "seed"):
            session.accept(track)
            self._previous = None  # Its skip is no longer the step that undo would take back.

    def _stop(self, playback: Playback) -> None:
        """Some apps stop between any two songs, so only the next report can make this a skip."""
        session = self.sitting.find()
        if session and not (playback.is_over or session.would_skip(playback.most)):
            _leave(session, playback, False)

    def _is_offered(self, track: Track, now: float) -> bool:
        offer = self.offer
        if not (offer and now - offer.made < OFFER_SECONDS and offer.holds(track)):
            return False
        # A mix that is only looked at has songs in common with the radio, which goes on.
        return not (self.queue and self.queue.holds(track))

    def _take_up(self, track: Track, now: float) -> None:
        if self.offer and self._is_offered(track, now):
            self.follow(self.offer)

    def _resume(self, session: Session) -> None:
        """After a restart. What was handed out before is among what the radio would play now."""
        trail = session.trail()
        if seeds := [play.track for play in trail if play.verdict == "seed"]:
            self.queue = Queue("", seeds, 0)
            known: Sequence[Track] = [*session.choices(_LIKELY), *(play.track for play in trail)]
            self.queue.suppose(track.id for track in known)
        if track := session.track:
            began = next((play.time for play in reversed(trail) if play.track.id == track.id), 0)
            self.playback = Playback(track, Report("", began, delay=math.inf, device="?"))


def _leave(session: Session, playback: Playback, is_left: bool) -> None:
    """It is a skip only by the most that was heard, and a yes only by the least."""
    playback.is_over = True
    if is_left and playback.most and session.would_skip(playback.most):
        session.leave(playback.track, playback.most, skipped=True)
    elif playback.least:
        session.leave(playback.track, min(playback.least, playback.track.duration), skipped=False)
    else:
        session.interrupt()
