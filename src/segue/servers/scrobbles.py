"""From what apps say is playing to verdicts in their listening sessions.

An app's reports are few, so they give only bounds for what was heard. A song is a skip only by the
most that can have been heard, and a yes only by the least.
"""

import logging
import math
import threading
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from cachetools import FIFOCache

from segue.radio.manager import SessionManager
from segue.radio.session import Session
from segue.radio.verdicts import Stretch, merged, seconds_heard, stretches_of, with_report
from segue.servers.apps import LONGEST_HOURS, AppQueue, AppSession
from segue.servers.catalogue import Catalogue
from segue.track import Track

PROMPTLY = 30.0
"""A song that stood still for more seconds before the next began was not left for that one."""

_SLACK = 15.0
"""Seconds by which buffering and gaps may stretch a song."""

_LATENESS = 5.0
"""Seconds by which a report may be held up on its way. A position further ahead shows a seek."""

_FRESH_SECONDS = 1800
"""A scrobble's time is when its song began, or ended. One that is older was kept back."""

_JUST_BEGUN, _NEARLY_OVER = 5.0, 12.0
_OFFER_SECONDS = 1800
_SAVE_EVERY_SECONDS = 5.0
_LIKELY_TRACKS = 50
_MOST_TRACKERS = 500
_LONGEST_NAME = 100

State = Literal["playing", "paused", "stopped"]
Origin = Literal["relay", "plugin"]

_log = logging.getLogger(__name__)


class Report(NamedTuple):
    """An app's word that a song is on. Many say no more, when it begins and after each pause."""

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
    """One playing of a track, as the stretches that must have sounded and those that may have."""

    def __init__(self, track: Track, report: Report, earlier: Sequence[Stretch] = ()) -> None:
        """`earlier` is what the session knows to have sounded, before a restart or an undo."""
        self.track, self.song, self.began, self._last = track, report.song, report.at, report
        self.is_over = False
        """Whether the session has been told. The app may still be playing it."""

        position = report.position or 0
        self.certain = self._joined(earlier, (position - report.delay, position))
        self._possible = self._joined(earlier, (0, position))
        self._unplaced = report.delay if report.position is None else 0
        """Seconds that may have sounded, at positions that are not known."""

        self._clocked = seconds_heard(earlier) + position + self._unplaced
        """The most seconds that it can have played for, replays included."""

        self._reached = report.position
        """The last position that was reported, plus the time that it has played since."""

        self._is_stalled = False
        """Whether polls keep finding the same position, so that nothing may be sounding."""

        self._edge = report.at if position + self._unplaced <= _JUST_BEGUN else -math.inf
        self._halted = report.at

    @property
    def position(self) -> float | None:
        return self._last.position

    @property
    def least(self) -> float:
        return seconds_heard(self.certain)

    @property
    def most(self) -> float:
        return min(seconds_heard(self._possible) + self._unplaced, self._clocked)

    def update(self, report: Report) -> None:
        """Take in another report of the same track."""
        last, start, end = self._last, self._last.position, report.position
        # Some apps say it both ways, and a server that is polled repeats an app's last word.
        is_repeated = end is None or (end == start and report.delay)
        if start is not None and report.state == last.state and is_repeated:
            self._is_stalled |= end is not None
            return
        passed = self._run_until(report.at)
        if end is not None:
            self._reached, self._is_stalled = end, False
        if start is not None and end is not None:
            # An app reports a seek before it stops.
            advance, has_stopped = end - start, report.state == "stopped"
            sounded = advance if has_stopped else min(advance, passed)
            self.certain = self._joined(self.certain, (start, start + sounded))
            if has_stopped or 0 < advance <= passed + last.delay + _LATENESS:
                self._possible = self._joined(self._possible, (start, end))
                self._clocked += max(advance - passed, 0)
            # Any seek may have come at either end of the time that has passed.
            self._possible = self._joined(self._possible, (end - passed, end))
        if report.device != last.device:
            self.mark_unreliable()
        if last.state == "playing":
            self._halted = report.at
        self._last = report

    def end(self, following: Report) -> bool:
        """Take in the start of another song. Return whether the listener left this one for it."""
        last, passed = self._last, self._run_until(following.at)
        start, left = last.position or 0, self._remaining() - passed
        if following.device != last.device:
            self.mark_unreliable()
        # If it took longer than the song, it stood still, and nobody said when.
        elif not (last.will_scrobble or self._is_stalled) and left >= -_SLACK:
            self.certain = self._joined(self.certain, (start, start + passed - following.delay))
        ending = self.track.duration - min(_NEARLY_OVER, self.track.duration / 10)
        if self._reached is not None and self._reached >= ending:
            return False  # It has ended by itself, perhaps in a crossfade.
        return last.state == "playing" or following.at - self._halted <= PROMPTLY

    def mark_unreliable(self) -> None:
        """Rule out a skip, since reports may be missing."""
        self._unplaced = self._clocked = math.inf

    def scrobbled(self, at: float) -> None:
        self.is_over, self._edge = True, at

    def most_if_replayed(self, now: float) -> float | None:
        """Return the most that is heard by now, if positions show that parts were replayed."""
        start, passed = self._last.position, self._passed(now)
        if start is None:
            return None
        most = seconds_heard(self._joined(self._possible, (start, start + passed))) + self._unplaced
        return most if self._clocked + passed > most + _SLACK else None

    def is_at_an_edge(self, now: float) -> bool:
        """Whether it has just begun or is about over, which is when a queue runs out."""
        left = self._remaining() - self._passed(now)
        if self._last.state != "playing" and now - self._halted > PROMPTLY:
            return False
        return now - self._edge <= _JUST_BEGUN or -PROMPTLY <= left <= _NEARLY_OVER

    def is_stale(self, now: float) -> bool:
        """Whether it must have been over for a while, with nothing after it."""
        last = self._last
        return last.state != "paused" and now - last.at > self._remaining() + 2 * PROMPTLY

    def _run_until(self, now: float) -> float:
        """Count the time since the last report as possibly heard, and return its seconds."""
        start, passed = self._last.position, self._passed(now)
        self._clocked += passed
        if self._reached is not None:
            self._reached += passed
        if start is None:
            self._unplaced += passed
        else:
            self._possible = self._joined(self._possible, (start, start + passed))
        return passed

    def _joined(self, stretches: Sequence[Stretch], new: Stretch) -> tuple[Stretch, ...]:
        return merged([*stretches, (max(new[0], 0), min(new[1], self.track.duration))])

    def _passed(self, now: float) -> float:
        last = self._last
        return max(now - last.at, 0) * last.rate if last.state == "playing" else 0

    def _remaining(self) -> float:
        return self.track.duration - (self._last.position or 0)


class ScrobbleTracker:
    """Passes the reports of one app of one user to its session. Hold its `lock` to use it."""

    def __init__(
        self, sessions: SessionManager, player: str, user: str, account: int | None
    ) -> None:
        self.lock, self.account = threading.RLock(), account
        self._who = f"{user[:_LONGEST_NAME]} in {player}"  # For the log.
        self.app_session = AppSession(sessions, player, account)
        self.playback: Playback | None = None
        self.queue: AppQueue | None = None
        """What the session has handed out."""

        self.offer: AppQueue | None = None
        """The latest mix. It becomes the radio only if it is played."""

        self.lets_queue_end = False
        """Whether it once played a short batch to the end, and did not ask for more."""

        self._previous: Track | None = None
        self._replayed: Track | None = None
        """The track before, if it was skipped after a part of it had played again and again."""

        if session := self.app_session.find():
            self._resume(session)

    @property
    def on(self) -> Track | None:
        return self.playback.track if self.playback else None

    def is_playing(self, track: Track, now: float) -> bool:
        playback = self.playback
        return bool(playback and playback.track.id == track.id and not playback.is_stale(now))

    def report(
        self,
        report: Report,
        track: Track | None,
        was_disturbed: Callable[[Playback], bool] = lambda playback: False,
    ) -> None:
        """Take in a report. `track` is None for a song that Segue does not know."""
        if self.playback and report.at - self.playback.began > LONGEST_HOURS * 3600:
            self.abandon()  # The same song on another day is another play.
        playback = self.playback
        if playback and track and playback.track.id == track.id:
            playback.update(report)
            if report.state == "stopped" and report.position is not None:
                self._stop(playback)
            elif report.position is not None and (session := self._session_of(playback)):
                _save(session, playback, _SAVE_EVERY_SECONDS if report.state == "playing" else 0)
        elif report.state == "playing":
            if playback and was_disturbed(playback):
                self.abandon()
            self._begin(report, track)

    def scrobble(self, track: Track, at: float, now: float) -> None:
        """Take an app's word that a track was played, unless its positions show only replays."""
        playback, is_fresh = self.playback, abs(now - at) < _FRESH_SECONDS + track.duration
        is_queued = bool(self.queue and self.queue.contains(track))
        if is_fresh and self._was_only_replayed(track, now):
            _log.info("%s scrobbled %s, but only for its replays", self._who, track.name)
        elif playback and playback.track.id == track.id and is_fresh:
            if session := self.app_session.find():
                self._judge(session, track, track.duration, skipped=False)
                self._accept(session, track)  # It may have been stopped first.
            playback.scrobbled(now)
        elif is_fresh or is_queued:  # What was heard on another day says nothing of this radio.
            self._follow_if_offered(track, now)
            session = self.app_session.current(steered=is_queued)
            # The next song's report may come first, and begin a radio that this one is no part of.
            is_previous = self._previous and self._previous.id == track.id
            if not is_previous or any(play.track.id == track.id for play in session.trail()):
                self._accept(session, track)

    def abandon(self) -> None:
        """End the song that was on with no verdict, since reports have gone missing."""
        if (playback := self.playback) and (session := self._session_of(playback)):
            name = playback.track.name
            _log.info("%s left %s: no verdict, as reports are missing", self._who, name)
            session.interrupt()
        self.playback = self._previous = self._replayed = None

    def follow(self, queue: AppQueue) -> Session:
        """Make a queue the radio."""
        session = self.app_session.start(queue.seeds)
        self.queue, self.offer = queue, None
        return session

    def notice_silence(self, now: float) -> None:
        playback, queue = self.playback, self.queue
        if playback and queue and queue.refill and playback.is_stale(now):
            self.lets_queue_end |= queue.ends_with([playback.track.id], 1)

    def _session_of(self, playback: Playback) -> Session | None:
        """Return the session, unless it has already been told that this playback is over."""
        return None if playback.is_over else self.app_session.find()

    def _begin(self, report: Report, track: Track | None) -> None:
        self.notice_silence(report.at)
        playback, previous = self.playback, self._previous
        is_back = bool(track and previous and track.id == previous.id)
        is_elsewhere = bool(track and self._is_offered(track, report.at))
        self.playback = self._previous = self._replayed = None
        if playback and (session := self._session_of(playback)):
            if is_back and previous and session.verdict(previous) == "skipped":
                session.undo()
                _log.info("%s went back to %s: its skip is undone", self._who, previous.name)
            else:
                is_replayed = _is_short_repeat(session, playback, report.at)
                self._replayed = playback.track if is_replayed else None
                is_left = playback.end(report) and not (is_back or is_elsewhere)
                self._leave(session, playback, is_left)
        if track:
            self._previous = playback.track if playback and not is_back else None
            self._follow_if_offered(track, report.at)
            session = self.app_session.current(
                steered=bool(self.queue and self.queue.contains(track))
            )
            session.play(track)
            self.playback = Playback(track, report, stretches_of(session.progress))

    def _leave(self, session: Session, playback: Playback, is_left: bool) -> None:
        track, least, most = playback.track, playback.least, playback.most
        playback.is_over = True
        _save(session, playback)
        if is_left and most and session.would_skip(most):
            self._judge(session, track, most, skipped=True)
        elif least:
            self._judge(session, track, least, skipped=False)
        else:
            session.interrupt()
            _log.info("%s left %s: no verdict, 0 to %.1f s heard", self._who, track.name, most)

    def _judge(self, session: Session, track: Track, heard: float, *, skipped: bool) -> None:
        verdict = session.leave(track, heard, skipped=skipped) or "no verdict"
        _log.info(
            "%s left %s: %s, %.1f of %.1f s heard",
            self._who,
            track.name,
            verdict,
            heard,
            track.duration,
        )

    def _was_only_replayed(self, track: Track, now: float) -> bool:
        playback = self.playback
        if playback and playback.track.id == track.id and (session := self.app_session.find()):
            return _is_short_repeat(session, playback, now)
        return bool(self._replayed and self._replayed.id == track.id)

    def _accept(self, session: Session, track: Track) -> None:
        if session.verdict(track) not in ("accepted", "seed"):
            session.accept(track)
            _log.info("%s scrobbled %s: accepted", self._who, track.name)
            self._previous = None  # Its skip is no longer the step that undo would take back.

    def _stop(self, playback: Playback) -> None:
        """End a song, unless the next report may make it a skip: some apps stop between songs."""
        if not (session := self._session_of(playback)):
            return
        if session.would_skip(playback.most):
            _save(session, playback)
        else:
            self._leave(session, playback, False)

    def _is_offered(self, track: Track, now: float) -> bool:
        offer = self.offer
        if not (offer and now - offer.made < _OFFER_SECONDS and offer.contains(track)):
            return False
        # A mix that is only looked at has songs in common with the radio, which goes on.
        return not (self.queue and self.queue.contains(track))

    def _follow_if_offered(self, track: Track, now: float) -> None:
        if self.offer and self._is_offered(track, now):
            self.follow(self.offer)

    def _resume(self, session: Session) -> None:
        """Go on after a restart. What was handed out is among what the radio would play now."""
        trail = session.trail()
        if seeds := [play.track for play in trail if play.verdict == "seed"]:
            self.queue = AppQueue("", seeds, 0)
            known: Sequence[Track] = [
                *session.choices(_LIKELY_TRACKS),
                *(play.track for play in trail),
            ]
            self.queue.include(track.id for track in known)
        if track := session.track:
            began = next((play.time for play in reversed(trail) if play.track.id == track.id), 0)
            unknown = Report("", began, delay=math.inf, device="?")
            self.playback = Playback(track, unknown, stretches_of(session.progress))


def _save(session: Session, playback: Playback, least_gain: float = 0) -> None:
    """Store what must have sounded, for a restart or an undo, if that has grown by enough."""
    known = session.progress
    progress = with_report(known, playback.position, stretches=playback.certain)
    if progress.heard > known.heard + least_gain:
        session.note_progress(playback.track, progress)


def _is_short_repeat(session: Session, playback: Playback, now: float) -> bool:
    """Whether parts were replayed, and all that was heard is still little enough for a skip."""
    most = playback.most_if_replayed(now)
    return most is not None and session.would_skip(most)


class AppRegistry:
    """The trackers of all who listen through one server. Safe to share between threads."""

    def __init__(self, catalogue: Catalogue, sessions: SessionManager) -> None:
        self.catalogue, self.sessions = catalogue, sessions
        # The one that has been idle longest is dropped from memory. Its session stays.
        # Each is put in again when it is used: in an LRUCache, to list them would count as use.
        self._trackers = FIFOCache[tuple[Origin, int | None, str], ScrobbleTracker](_MOST_TRACKERS)
        self._lock = threading.Lock()

    def account(self, user: str) -> int | None:
        return self.sessions.account(self.catalogue.connection.id, user)

    def tracker(self, origin: Origin, user: str, app: str) -> ScrobbleTracker:
        key = origin, (account := self.account(user)), (app := app[:_LONGEST_NAME])
        with self._lock:
            tracker = self._trackers.get(key)
        tracker = tracker or ScrobbleTracker(self.sessions, f"{origin}:{app}", user, account)
        with self._lock:
            self._trackers[key] = tracker = self._trackers.pop(key, tracker)
        return tracker

    def trackers(self, origin: Origin) -> list[ScrobbleTracker]:
        """Return those of one origin, the latest to be used last."""
        with self._lock:
            return [tracker for key, tracker in self._trackers.items() if key[0] == origin]
