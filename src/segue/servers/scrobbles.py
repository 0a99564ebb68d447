"""From what an app says is playing to a listening session."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from segue.radio.manager import SessionManager
from segue.radio.session import Session
from segue.servers.apps import AppQueue
from segue.servers.catalogue import Catalogue
from segue.track import Track

# From an app's reports to the seconds that were heard.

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

    def is_stale(self, now: float) -> bool:
        """Whether it must have been over for a while, with nothing after it."""
        last = self._last
        return last.state != "paused" and now - last.at > self._remaining() + 2 * PROMPTLY

    def _passed(self, now: float) -> float:
        last = self._last
        return max(now - last.at, 0) * last.rate if last.state == "playing" else 0

    def _remaining(self) -> float:
        return self.track.duration - (self._last.position or 0)


# The one listening session that an app of a user has at a time.

LONGEST_HOURS = 12
MOST_PLAYS = 300
"""A session plays no track twice, so past either of these it gives way to a new one."""

_SEEDS_CARRIED_OVER = 3
_RECENT_PLAYS = 500
_SKIPS_REMEMBERED_DAYS = 3


class AppSession:
    """It holds nothing itself, so it goes on after a restart."""

    def __init__(self, sessions: SessionManager, player: str, account: int | None) -> None:
        self._sessions, self._player, self._account = sessions, player, account

    def find(self) -> Session | None:
        return self._sessions.latest(self._player, self._account)

    def start(self, seeds: Sequence[Track] = ()) -> Session:
        """Put a new session in place of the last. A track that is on stays on."""
        old = self.find()
        new = self._sessions.start(seeds, player=self._player, account=self._account)
        if old:
            if track := old.track:
                old.pass_over(track.id)  # Or it would be in the history twice.
                new.play(track)
            self._sessions.end(old.id)
        return new

    def current(self, *, steered: bool) -> Session:
        """Return the session. If it must be renewed, a radio that is `steered` keeps its course."""
        session = self.find()
        if session and not _is_worn(session):
            return session
        return self.renew() if steered else self.start()

    def renew(self) -> Session:
        """Start again from what was liked last, so that tracks which have played may return."""
        trail = session.trail() if (session := self.find()) else []
        liked = [play.track for play in trail if play.verdict in ("seed", "accepted")]
        return self.start(liked[-_SEEDS_CARRIED_OVER:])

    def skipped_lately(self) -> set[int]:
        """Return the tracks that this user has turned down in any app, and not heard out since."""
        since = time.time() - _SKIPS_REMEMBERED_DAYS * 24 * 3600
        plays = self._sessions.history(last=_RECENT_PLAYS, account=self._account)
        verdicts = {p.track.id: p.verdict for p in plays if p.verdict and p.time > since}
        return {track_id for track_id, verdict in verdicts.items() if verdict == "skipped"}


def _is_worn(session: Session) -> bool:
    trail = session.trail()
    is_old = bool(trail) and time.time() - trail[0].time > LONGEST_HOURS * 3600
    return is_old or len(trail) >= MOST_PLAYS


# One app of one user: what it says is playing goes to a listening session.

OFFER_SECONDS = 1800
_FRESH_SECONDS = 1800
"""A scrobble's time is when its song began, or ended. One that is older was kept back."""

_LIKELY = 50


class ScrobbleTracker:
    """It gives the session bounds for what was heard, and the session gives the verdict.

    Hold its `lock` to use it.
    """

    def __init__(self, sessions: SessionManager, player: str, account: int | None) -> None:
        self.lock, self.account = threading.RLock(), account
        self.sitting = AppSession(sessions, player, account)
        self.playback: Playback | None = None
        self.queue: AppQueue | None = None
        """What the session has handed out."""

        self.offer: AppQueue | None = None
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
        return bool(playback and playback.track.id == track.id and not playback.is_stale(now))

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

    def follow(self, queue: AppQueue) -> Session:
        """Make a queue the radio."""
        session = self.sitting.start(queue.seeds)
        self.queue, self.offer = queue, None
        return session

    def notice_silence(self, now: float) -> None:
        playback, queue = self.playback, self.queue
        if playback and queue and queue.refill and playback.is_stale(now):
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
            self.queue = AppQueue("", seeds, 0)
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


# All who listen through one server.

MOST_LISTENERS = 500
"""Past this, the one that has been idle longest is dropped from memory. Its session stays."""

_LONGEST_NAME = 100


class AppRegistry:
    """Safe to share between threads. `way` says how an app is heard of: "relay" or "plugin"."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._listeners: OrderedDict[tuple[str, int | None, str], ScrobbleTracker] = OrderedDict()
        self._lock = threading.Lock()

    def account(self, user: str) -> int | None:
        return self.catalogue.sessions.account(self.catalogue.connection.id, user)

    def listener(self, way: str, user: str, app: str) -> ScrobbleTracker:
        key = way, (account := self.account(user)), (app := app[:_LONGEST_NAME])
        with self._lock:
            listener = self._listeners.get(key)
        listener = listener or ScrobbleTracker(self.catalogue.sessions, f"{way}:{app}", account)
        with self._lock:
            listener = self._listeners.setdefault(key, listener)
            self._listeners.move_to_end(key)
            if len(self._listeners) > MOST_LISTENERS:
                self._listeners.popitem(last=False)
        return listener

    def listeners(self, way: str) -> list[ScrobbleTracker]:
        """Return them, the latest to be heard of last."""
        with self._lock:
            return [listener for key, listener in self._listeners.items() if key[0] == way]
