"""What one radio has played, with the verdicts. If it is stored, each change is stored at once."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from segue.store import Store
from segue.store.plays import StoredPlay, Verdict
from segue.store.radios import StoredRadio
from segue.track import Track

LIKED = ("accepted", "seed")
PINNED = ("seed", "unlike")

UNDO_DEPTH = 100


@dataclass(frozen=True)
class Play:
    """A track that a radio took up, and when. With no verdict it is neutral."""

    track: Track
    time: float
    verdict: Verdict | None = None
    judged: float | None = None
    heard: float | None = None
    """Seconds, if a player told."""


class Change(NamedTuple):
    """What undo needs to take back one step."""

    track: Track
    time: float
    """The time of the play that changed."""

    made: float
    before: Play | None
    banned: bool = False


def plays_of(store: Store, stored: list[StoredPlay]) -> list[Play]:
    tracks = {t.id: t for t in store.tracks.by_ids({play.track_id for play in stored})}
    return [Play(tracks[play.track_id], *play[1:-1]) for play in stored if play.track_id in tracks]


def key_of(track: Track) -> int | Path:
    """Tracks from outside the library all have the id 0."""
    return track.id or track.path


class SessionHistory:
    """With a store it is written there, and with a stored radio it goes on from that one's."""

    def __init__(self, store: Store | None = None, radio: StoredRadio | None = None) -> None:
        self._store, self._radio_id = store, radio and radio.id
        self._rewound = rewound = radio.rewound if radio else 0.0
        """Tracks from before this time may play again, unless they were turned down."""

        self._plays: dict[tuple[int | Path, float], Play] = {}
        self._spent: dict[int | Path, Play] = {}
        self._clock = rewound
        if store and radio:
            self._load(plays_of(store, store.plays.all(radio.id)))
        self.changes = deque(
            (
                Change(play.track, play.time, play.judged or 0, Play(play.track, play.time))
                for play in self.judged()
                if play.verdict not in PINNED and play.time >= rewound
            ),
            UNDO_DEPTH,
        )

    def __iter__(self) -> Iterator[Play]:
        return iter(self._plays.values())

    def last(self) -> Play | None:
        return next(reversed(self._plays.values()), None)

    def find(self, track: Track) -> Play | None:
        """Return the play that keeps a track from playing again."""
        return self._spent.get(key_of(track))

    def spent(self) -> list[Track]:
        """Return the tracks that may not play again, in the order that they came."""
        return [play.track for play in self._spent.values()]

    def judged(self) -> list[Play]:
        """Return the plays that have a verdict, in the order of the verdicts."""
        return sorted((play for play in self if play.verdict), key=lambda play: play.judged or 0)

    def record(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> Play:
        """Give a track's play this verdict, unless it is None. It gets a play if it has none."""
        now = self._now()
        old = self.find(track)
        play = old or Play(track, now)
        if verdict and verdict != play.verdict:
            play = replace(play, verdict=verdict, judged=now)
        if heard:
            play = replace(play, heard=max(heard, play.heard or 0))
        if play != old:
            self._put(play)
        return play

    def judge(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> Play:
        """Like `record`, but it can be undone, and what was asked for outright stands."""
        before = self.find(track)
        stands = before and before.verdict in PINNED and verdict not in PINNED
        play = self.record(track, None if stands else verdict, heard)
        self.changes.append(Change(track, play.time, self._clock, before))
        return play

    def undo(self) -> None:
        """Take back the last change, and a play that has begun since and has no verdict."""
        track, time, made, before, _ = self.changes[-1]
        if (last := self.last()) and not last.verdict and last.time > made:
            self.remove(last)
        if before:
            self._put(before)
        else:
            self.remove(Play(track, time))
        self.changes.pop()

    def remove(self, play: Play) -> None:
        if self._store:
            self._store.plays.remove(play.track.id, play.time)
        self._plays.pop((key_of(play.track), play.time), None)
        self._spent.pop(key_of(play.track), None)

    def _now(self) -> float:
        """Times order the plays, so they must rise even when the computer's clock is set back."""
        self._clock = max(time.time(), self._clock + 1e-6)
        return self._clock

    def _put(self, play: Play) -> None:
        if self._store:
            values = play.time, play.verdict, play.judged, play.heard
            self._store.plays.save([StoredPlay(play.track.id, *values, self._radio_id)])
        self._load([play])

    def _load(self, plays: Iterable[Play]) -> None:
        for play in plays:
            self._plays[key_of(play.track), play.time] = play
            self._clock = max(self._clock, play.time, play.judged or 0)
            if play.time >= self._rewound or play.verdict in ("skipped", "unlike"):
                self._spent[key_of(play.track)] = play
