"""What one radio has played, with the verdicts. If it is stored, each change is stored at once."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from segue.store import Store
from segue.store.plays import StoredPlay, Verdict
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
    """Seconds, as far as a player told. None if it never began, as most seeds do not."""


class Change(NamedTuple):
    """What undo needs to take back one step."""

    track: Track
    began: float
    """The time of the play that changed."""

    before: Play | None
    verdict: Verdict | None
    """The play's verdict afterwards."""

    made: float
    """When the step was taken."""

    banned: bool = False
    was_on: bool = False
    progress: tuple[float, float] = (0, 0)
    """Where the player was in the track, if that was on."""


def plays_of(store: Store, stored: list[StoredPlay]) -> list[Play]:
    tracks = {t.id: t for t in store.tracks.by_ids({play.track_id for play in stored})}
    return [Play(tracks[play.track_id], *play[1:-1]) for play in stored if play.track_id in tracks]


def key_of(track: Track) -> int | Path:
    """Tracks from outside the library all have the id 0."""
    return track.id or track.path


class SessionHistory:
    """With a store it is written there, and with a stored radio it goes on from that one's."""

    def __init__(self, store: Store | None = None, radio_id: int | None = None) -> None:
        self._store, self._radio_id = store, radio_id
        self.account: int | None = None
        self._plays: dict[tuple[int | Path, float], Play] = {}
        self._spent: dict[int | Path, Play] = {}
        self._times: dict[int | Path, set[float]] = {}
        self._rewound = self._clock = 0.0
        """Tracks from before the first of these times may play again, unless turned down."""

        self.reload()
        self.changes = deque(
            (
                Change(p.track, p.time, replace(p, verdict=None, judged=None), p.verdict, p.judged)
                for p in self.judged()
                if p.judged and p.verdict not in PINNED and p.time >= self._rewound
            ),
            UNDO_DEPTH,
        )

    def reload(self) -> None:
        """Read the radio's plays from the store. Those of tracks from outside are only here."""
        store = self._store
        if store and self._radio_id and (radio := store.radios.by_id(self._radio_id)):
            outside = [play for play in self if not play.track.id]
            self._plays, self._spent, self._times, self._rewound = {}, {}, {}, radio.rewound
            self._clock, self.account = max(self._clock, radio.rewound), radio.account
            self._load([*outside, *plays_of(store, store.plays.all(radio.id))])

    def __iter__(self) -> Iterator[Play]:
        return iter(self._plays.values())

    def is_station(self) -> bool:
        radio = self._store and self._radio_id and self._store.radios.by_id(self._radio_id)
        return bool(radio and radio.name)

    def last(self) -> Play | None:
        return next(reversed(self._plays.values()), None)

    def latest(self, n: int) -> list[Play]:
        return list(islice(reversed(self._plays.values()), n))[::-1]

    def find(self, track: Track) -> Play | None:
        """Return the play that keeps a track from playing again."""
        return self._spent.get(key_of(track))

    def spent(self) -> list[Track]:
        """Return the tracks that may not play again, in the order that they came."""
        return [play.track for play in self._spent.values()]

    def rested(self, before: float) -> list[Track]:
        """Return the liked tracks that have not played since a time, the longest rested first."""
        verdicts = {key_of(play.track): play.verdict for play in self if play.verdict}
        plays = [
            p
            for key, p in self._spent.items()
            if verdicts.get(key) == "accepted" and p.time < before
        ]
        return [play.track for play in sorted(plays, key=lambda play: play.time)]

    def new_tracks_skipped(self) -> tuple[int, int]:
        """Return how many new tracks in a row were skipped, and how many old ones came since."""
        skipped = since = 0
        for play in reversed(self._plays.values()):
            if play.time > min(self._times[key_of(play.track)]):
                since += not skipped
            elif play.verdict == "skipped":
                skipped += 1
            elif play.verdict == "accepted":
                break
        return skipped, since

    def is_new(self, track: Track) -> bool:
        return len(self._times.get(key_of(track), ())) < 2

    def reopen(self, track: Track, before: float) -> None:
        """Let a track whose last play was before a time have a new one."""
        if (play := self.find(track)) and play.time < before and play.verdict in ("accepted", None):
            del self._spent[key_of(track)]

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
        if heard is not None:
            play = replace(play, heard=max(heard, play.heard or 0))
        if play != old:
            self._put(play)
        return play

    def judge(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> Play:
        """Like `record`, but it can be undone, and what was asked for outright stands."""
        before = self.find(track)
        stands = before and before.verdict in PINNED and verdict not in PINNED
        play = self.record(track, None if stands else verdict, heard)
        self.changes.append(Change(track, play.time, before, play.verdict, self._clock))
        return play

    def amend(self, **fields: Any) -> None:
        """Add to what is known of the last change."""
        self.changes[-1] = self.changes[-1]._replace(**fields)

    def undo(self, begun: Play | None) -> None:
        """Take back the last change, and the play `begun` if that came since and has no verdict."""
        change = self.changes[-1]
        if begun and not begun.verdict and begun.time > change.made:
            self.remove(begun)
        play = self._plays.get((key_of(change.track), change.began))
        # Another player on the same station may have judged it since.
        if (play and play.verdict) == change.verdict:
            if change.before:
                self._put(change.before)
            elif play:
                self.remove(play)
        self.changes.pop()

    def remove(self, play: Play) -> None:
        if self._store:
            self._store.plays.remove(play.track.id, play.time)
        self._plays.pop((key_of(play.track), play.time), None)
        self._spent.pop(key_of(play.track), None)
        self._times.pop(key_of(play.track), None)
        self._load([earlier for earlier in self if key_of(earlier.track) == key_of(play.track)])

    def _now(self) -> float:
        """Times order the plays, so they must rise even when the computer's clock is set back."""
        self._clock = max(time.time(), self._clock + 1e-6)
        return self._clock

    def _put(self, play: Play) -> None:
        if self._store:
            values = play.time, play.verdict, play.judged, play.heard
            self._store.plays.save(
                [StoredPlay(play.track.id, *values, self._radio_id)], self.account
            )
        self._load([play])

    def _load(self, plays: Iterable[Play]) -> None:
        for play in plays:
            self._plays[key_of(play.track), play.time] = play
            self._times.setdefault(key_of(play.track), set()).add(play.time)
            self._clock = max(self._clock, play.time, play.judged or 0)
            if play.time >= self._rewound or play.verdict in ("skipped", "unlike"):
                self._spent[key_of(play.track)] = play
            elif (spent := self.find(play.track)) and spent.time == play.time:
                del self._spent[key_of(play.track)]
