"""What Segue keeps for each app: its known habits, the songs it was given, and its session.

The protocol has one call for a mix and for an endless queue, so habits must tell the two apart.
"""

import time
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from segue.radio.manager import SessionManager
from segue.radio.session import Session
from segue.servers.catalogue import ServerSeed
from segue.track import Track

MOST_SONGS = 500
"""In one answer."""

FEW = 10
"""An app that asks for no more than this keeps its batches short by itself."""

LONGEST_HOURS = 12
_MOST_PLAYS = 300
"""A session plays no track twice, so past either of these it gives way to a new one."""

_SEEDS_CARRIED_OVER = 3
_RECENT_PLAYS = 500
_SKIPS_REMEMBERED_DAYS = 3
_MOST_RESERVED = 100


@dataclass(frozen=True)
class SimilarRequest:
    seed: ServerSeed
    call: str
    """In lower case."""

    count: int
    at: float


class AppProfile(NamedTuple):
    """How an app asks for similar songs. The defaults are for one that is not known."""

    batch: int | None = 3
    """What its endless queue is given. None if it would fill a short batch with other songs."""

    refills_by: tuple[str, ...] = ("getsimilarsongs", "getsimilarsongs2")
    refill_count: int | None = None
    """The count that it asks for when its queue runs out, and at no other time."""

    panel_count: int | None = None
    """The count that it asks for to show beside each song, and not to play."""


UNKNOWN = AppProfile()
TOPS_UP = AppProfile(batch=None)

# Tempus asks at most once in ten seconds, and Supersonic only if the last song plays to its end.
_PROFILES = {
    "amperfy": AppProfile(refills_by=("getsimilarsongs2",)),
    "dsub": TOPS_UP,
    "feishin": TOPS_UP,
    "jellytoast": AppProfile(refill_count=25),
    "navidromeui": AppProfile(refills_by=()),
    "supersonic": AppProfile(batch=5, refills_by=("getsimilarsongs2",), panel_count=30),
    "tempus": AppProfile(batch=5, refill_count=25),
}


def profile_of(client: str) -> AppProfile:
    return _PROFILES.get(client.casefold(), UNKNOWN)


class AppQueue:
    """What an app has been given: a mix, or the batches of an endless queue.

    None of it counts as played. An app may play a copy in place of a track.
    """

    def __init__(self, seed_id: str, seeds: list[Track], made: float) -> None:
        self.seed_id, self.seeds, self.made = seed_id, seeds, made
        self.refill: tuple[str, int] | None = None
        """The call and the count by which it is refilled, once it has been."""

        self.tail: list[tuple[Track, set[int]]] = []
        """The last few tracks, each with its recording. The app may have them waiting."""

        self.reserved: deque[int] = deque(maxlen=_MOST_RESERVED)
        """Such tracks of every batch. An app that is given one again drops it."""

        self.session_id = ""
        """That of the session which gave the last batch."""

        self.head = {track.id for track in seeds}
        """What it may begin with."""

        self._track_ids = deque(self.head, 2 * MOST_SONGS)

    def extend(self, tracks: list[tuple[Track, set[int]]]) -> None:
        if not self.tail:
            self.head.update(i for _, recording in tracks[:2] for i in recording)
        self.tail = tracks[-FEW:]
        self.reserved.extend(track.id for track, _ in self.tail)
        self.include(i for _, recording in tracks for i in recording)

    def release(self) -> None:
        """Let all but the last few be given again."""
        self.reserved.clear()
        self.reserved.extend(track.id for track, _ in self.tail)

    def include(self, track_ids: Iterable[int]) -> None:
        """Count these tracks as part of the queue."""
        self._track_ids.extend(track_ids)

    def contains(self, track: Track | None) -> bool:
        return track is not None and track.id in self._track_ids

    def ends_with(self, track_ids: Collection[int], last: int = FEW) -> bool:
        return any(not recording.isdisjoint(track_ids) for _, recording in self.tail[-last:])

    def is_continued_by(self, request: SimilarRequest, on: Track | None) -> bool:
        """Whether an app asks about this queue, by one of its songs or again by its seed."""
        seed = request.seed
        if on and on.id in seed.track_ids:
            return self.contains(on)
        if seed.id == self.seed_id:
            return self.contains(on) or (self.refill is not None and not on)
        # An app may ask before it says that the next song has begun.
        if seed.is_song:
            return seed.track_ids[0] in self._track_ids
        return bool(on or self.refill) and self.ends_with(seed.track_ids, 1)

    def is_running_out(self, request: SimilarRequest, on: Track | None) -> bool:
        """Whether the app is near its end, by the song that is on, or else by the request."""
        if self.refill:
            return self.refill == (request.call, request.count)
        return self.ends_with([on.id], 6) if on else self.ends_with(request.seed.track_ids, 1)


class AppSession:
    """Finds and renews the one session of an app. All is in the store, to outlast a restart."""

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
        if session and not _has_expired(session):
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


def _has_expired(session: Session) -> bool:
    trail = session.trail()
    is_old = bool(trail) and time.time() - trail[0].time > LONGEST_HOURS * 3600
    return is_old or len(trail) >= _MOST_PLAYS
