"""What one radio has played, with the verdicts, and the record of a step that undo takes back."""

import heapq
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segue.collection.index.embedding import EmbeddingIndex, Mask, Rows
from segue.store import Store
from segue.store.plays import StoredPlay, Verdict
from segue.store.radios import Omitted, RadioPlays, StoredRadio, is_marked
from segue.store.sessions import Progress
from segue.track import Track

LIKED = ("accepted", "seed")
PINNED = ("seed", "unlike")

UNDO_DEPTH = 100

MOST_PLAYS_LOADED = 300
"""A radio that has more plays leaves them in the store, and reads what it needs."""

Key = int | Path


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
    """What undo needs to take back one step. Sessions store the fields in this order."""

    track: Track
    began: float | None = None
    """The time of the play that changed, if any did."""

    before: Play | None = None
    verdict: Verdict | None = None
    """The play's verdict afterwards."""

    made: float = 0
    """When the step was taken."""

    banned: bool = False
    was_on: bool = False
    progress: Progress = Progress()
    """Where the player was in the track, if that was on."""

    position: int | None = None
    """Where the track was in its list, if it was on."""


def plays_of(store: Store, stored: list[StoredPlay]) -> list[Play]:
    """Return stored plays with their tracks."""
    tracks = {t.id: t for t in store.tracks.by_ids({play.track_id for play in stored})}
    return [Play(tracks[play.track_id], *play[1:-1]) for play in stored if play.track_id in tracks]


def key_of(track: Track) -> Key:
    """Return a track's id, or its path if it is from outside the library, where all ids are 0."""
    return track.id or track.path


class RadioHistory:
    """A radio's plays. With `saves`, each change is stored at once.

    A stored radio goes on from its earlier plays. If these are many they stay in the store, as the
    archive, and only what has happened since is in memory. A track is spent while one of its plays
    keeps it from playing again.
    """

    _archive: RadioPlays | None
    _archive_end: list[Play]
    """The archive's last plays, once they have been read."""

    def __init__(
        self,
        store: Store,
        radio_id: int | None = None,
        *,
        account: int | None = None,
        saves: bool = True,
    ) -> None:
        self.radio_id, self.account = radio_id, account
        self._store, self._saves = store, saves
        self._read: StoredRadio | None = None
        self._clock = 0.0
        self._rewound = 0.0
        """Tracks from before this time may play again, unless they were turned down."""

        self._clear()
        self.reload()

    def reload(self) -> None:
        """Read the radio's plays from the store. Those of tracks from outside are only here."""
        store = self._store
        with store.transaction(write=False):
            if not (self.radio_id and (radio := store.radios.by_id(self.radio_id))):
                return
            outside = self.outside()
            self._clear()
            self._read, self._rewound, self.account = radio, radio.rewound, radio.account
            self._clock = max(self._clock, radio.rewound)
            self._keep(outside)
            if store.radios.has_more_plays(radio.id, MOST_PLAYS_LOADED):
                self._before_archive = len(self._order)
                self._archive = archive = store.radios.plays(radio.id)
                self._clock = max(self._clock, archive.until, archive.last_judged())
            else:
                self._keep(plays_of(store, store.plays.all(radio.id)))

    def is_stale(self) -> bool:
        """Whether the stored radio has changed since it was read."""
        return bool(self._read and self._read != self._store.radios.by_id(self._read.id))

    def is_archive_rewound(self) -> bool:
        """Whether the radio was rewound since its archive was opened, which then must reload."""
        radio = self._archive and self._read and self._store.radios.by_id(self._read.id)
        return bool(radio and radio.rewound != self._rewound)

    def is_station(self) -> bool:
        radio = self.radio_id and self._store.radios.by_id(self.radio_id)
        return bool(radio and radio.name)

    def outside(self) -> list[Play]:
        """Return the plays of tracks from outside the library."""
        return [play for play in self._plays.values() if not play.track.id]

    def first_time(self) -> float | None:
        """Return the time of the oldest play."""
        if self._archive:
            return self._archive.began
        return next((play.time for play in self._plays.values()), None)

    def latest(self, n: int | None) -> list[Play]:
        """Return the last `n` plays, or all, oldest first."""
        plays = list(islice(reversed(self._plays.values()), n))[::-1]
        if not self._archive or len(plays) == n:
            return plays
        if n is None:
            return plays_of(self._store, self._archive.latest(None)) + plays
        if len(self._archive_end) < (wanted := n - len(plays)):
            self._archive_end = plays_of(self._store, self._archive.latest(wanted))
        return self._archive_end[-wanted:] + plays

    def last(self) -> Play | None:
        return next(iter(self.latest(1)), None)

    def find(self, track: Track) -> Play | None:
        """Return the play that keeps a track from playing again."""
        # The flags decide, since the candidates go by them, whatever others have changed since.
        archive, key = self._archive, key_of(track)
        if key in self._spent or not (archive and is_marked(archive.is_spent, track.id)):
            return self._spent.get(key)
        stored = next(filter(self._spends, reversed(archive.of_track(track.id))), None)
        return stored and Play(track, *stored[1:-1])

    def is_new(self, track: Track) -> bool:
        """Whether a track has had no more than one play."""
        return len(self._times.get(key_of(track), ())) + len(self._archived(track.id)) < 2

    def backwards(self) -> Iterator[tuple[Verdict | None, bool]]:
        """Yield each play's verdict and whether its track had played before, the latest first."""
        for (key, began), play in reversed(self._plays.items()):
            yield play.verdict, began > min(self._times[key]) or bool(self._archived(play.track.id))
        if self._archive:
            yield from self._archive.backwards()

    def played_ids(self) -> Rows:
        ids = np.array([play.track.id for play in self._plays.values()], np.intp)
        return np.append(np.flatnonzero(self._archive.is_played), ids) if self._archive else ids

    def seeds(self) -> list[Track]:
        stored = self._archive.with_verdict("seed") if self._archive else []
        archived = plays_of(self._store, sorted(stored, key=lambda play: play.time))
        return [play.track for play in (*archived, *self._plays.values()) if play.verdict == "seed"]

    def spent_in_archive(self) -> Mask:
        """Return flags by id for the tracks that are spent and have not been taken up since."""
        if not self._archive:
            return np.zeros(0, bool)
        flags = self._archive.is_spent.copy()
        moved = [key for key, play in self._spent.items() if not play or key in self._order]
        flags[[key for key in moved if isinstance(key, int) and key < len(flags)]] = False
        return flags

    def spent(self, archived: int) -> list[Track]:
        """Return the spent tracks in the order that they came, with the last few of the archive."""
        tracks = [play.track for key in self._order if (play := self._spent[key])]
        if self._archive:
            flags = self.spent_in_archive()
            ids = (each for each in self._archive.spent_backwards() if is_marked(flags, each))
            last = self._store.tracks.by_ids(list(islice(ids, archived))[::-1])
            tracks[self._before_archive : self._before_archive] = last
        return tracks

    def rested(self, before: float) -> Iterator[int]:
        """Yield the liked, spent tracks that have not played since a time, the longest first."""
        known = [
            (play.time, play.track.id)
            for play in self._spent.values()
            if play and self._is_rested(play, before)
        ]
        archived = self._archive.rested(before) if self._archive else ()
        others = (each for each in archived if each[1] not in self._spent)
        return (track_id for _, track_id in heapq.merge(sorted(known), others))

    def is_resting(self, track: Track, before: float) -> bool:
        """Whether a track is spent, and not among the `rested`."""
        play = self.find(track)
        return bool(play and not self._is_rested(play, before))

    def banned_likes(self) -> set[int]:
        """Return the banned tracks that are seeds or were accepted."""
        if banned := set(self._store.plays.banned_ids()):
            banned &= {play.track.id for play in self._plays.values() if play.verdict in LIKED}
            banned.update(self._archive.banned_likes() if self._archive else ())
        return banned

    def verdicts(
        self, index: EmbeddingIndex, depth: int | None, depth_skips: int, banned: Collection[int]
    ) -> list[Play | Omitted]:
        """Return the plays that have a verdict, in the order of the verdicts.

        Of the archive, those beyond a strategy's depth are only counted. That cannot be done for
        tracks that are `banned` or not in the index, since they may be learned otherwise or not.
        """
        plays = sorted((p for p in self._plays.values() if p.verdict), key=_when_judged)
        if not self._archive:
            return list(plays)
        unindexed = self._archive.is_played.copy()
        unindexed[index.ids[index.ids < len(unindexed)]] = False
        singly = [*banned, *np.flatnonzero(unindexed)]
        with self._store.transaction(write=False):
            stored = list(self._archive.verdicts(depth, depth_skips, singly))
            found = iter(plays_of(self._store, [p for p in stored if isinstance(p, StoredPlay)]))
        archived = [each if isinstance(each, Omitted) else next(found) for each in stored]
        return list(heapq.merge(archived, plays, key=_when_judged))

    def last_changes(self) -> list[Change]:
        """Return the latest verdicts by ear as steps to undo, for a station that is resumed."""
        stored = self._archive.last_heard(UNDO_DEPTH, self._rewound) if self._archive else []
        plays = sorted([*plays_of(self._store, stored), *self._plays.values()], key=_when_judged)
        return [
            Change(p.track, p.time, replace(p, verdict=None, judged=None), p.verdict, p.judged)
            for p in plays
            if p.judged and p.verdict in ("accepted", "skipped") and p.time >= self._rewound
        ]

    def reopen(self, track: Track, before: float) -> None:
        """Let a track whose last play was before a time have a new one."""
        if (play := self.find(track)) and _may_return(play, before):
            self._release(key_of(track))

    def record(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> Play:
        """Give a track's play this verdict, unless it is None. It gets a play if it has none."""
        # Times order the plays, so they must rise even when the computer's clock is set back.
        now = self._clock = max(time.time(), self._clock + 1e-6)
        old = self.find(track)
        play = old or Play(track, now)
        if verdict and verdict != play.verdict:
            play = replace(play, verdict=verdict, judged=now)
        if heard is not None:
            play = replace(play, heard=max(heard, play.heard or 0))
        if play != old:
            self._put(play)
        return play

    def judge(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> Change:
        """Like `record`, but what was asked for outright stands. Return how to undo it."""
        before = self.find(track)
        stands = before and before.verdict in PINNED and verdict not in PINNED
        play = self.record(track, None if stands else verdict, heard)
        return Change(track, play.time, before, play.verdict, self._clock)

    def undo(self, change: Change, begun: Play | None) -> None:
        """Take back a change, and the play `begun` if that came since and has no verdict."""
        if begun and begun.time > change.made and not self._current_verdict(begun):
            self.remove(begun)
        play = next((p for p in self._of_track(change.track) if p.time == change.began), None)
        if (play and self._current_verdict(play)) == change.verdict:
            if change.before:
                self._put(change.before)
            elif play:
                self.remove(play)

    def remove(self, play: Play) -> None:
        if self._saves:
            self._store.plays.remove(play.track.id, play.time)
        key, self._archive_end = key_of(play.track), []
        self._plays.pop((key, play.time), None)
        self._times.get(key, set()).discard(play.time)
        self._release(key)
        self._keep(self._of_track(play.track))

    def _clear(self) -> None:
        self._archive, self._archive_end = None, []
        self._plays: dict[tuple[Key, float], Play] = {}
        self._times: dict[Key, set[float]] = {}
        self._spent: dict[Key, Play | None] = {}
        """For each track that has been touched, this overrides the archive."""

        self._order: dict[Key, None] = {}
        """The tracks that became spent outside the archive, in order."""

        self._before_archive = 0

    def _current_verdict(self, play: Play) -> Verdict | None:
        """Return a play's verdict, which another player of the station may have changed."""
        if self._saves and play.track.id:
            return self._store.plays.verdict(play.track.id, play.time)
        return play.verdict

    def _archived(self, track_id: int) -> list[StoredPlay]:
        return self._archive.of_track(track_id) if self._archive else []

    def _of_track(self, track: Track) -> list[Play]:
        archived = [Play(track, *play[1:-1]) for play in self._archived(track.id)]
        times = sorted(self._times.get(key := key_of(track), ()))
        return archived + [self._plays[key, began] for began in times]

    def _spends(self, play: Play | StoredPlay) -> bool:
        """Whether a play spends its track. The table `radio_tracks` follows the same rule."""
        return play.time >= self._rewound or play.verdict in ("skipped", "unlike")

    def _is_rested(self, play: Play, before: float) -> bool:
        if not _may_return(play, before):
            return False
        verdicts = [each.verdict for each in self._of_track(play.track) if each.verdict]
        return verdicts[-1:] == ["accepted"]

    def _put(self, play: Play) -> None:
        self._keep([play])  # First, since it asks the archive how things stood.
        if self._saves:
            values = play.time, play.verdict, play.judged, play.heard
            stored = StoredPlay(play.track.id, *values, self.radio_id)
            self._store.plays.save([stored], self.account)

    def _keep(self, plays: Iterable[Play]) -> None:
        for play in plays:
            key, spent = key_of(play.track), self.find(play.track)
            if self._archive and play.track.id and play.time <= self._archive.until:
                self._archive_end = []
            else:
                self._plays[key, play.time] = play
                self._times.setdefault(key, set()).add(play.time)
            self._clock = max(self._clock, play.time, play.judged or 0)
            if self._spends(play):
                self._spent[key] = play
                if not spent:
                    self._order[key] = None
            elif spent and spent.time == play.time:
                self._release(key)

    def _release(self, key: Key) -> None:
        self._spent[key] = None
        self._order.pop(key, None)


def _may_return(play: Play, before: float) -> bool:
    """Whether the play that spends a track is old enough, and of a kind, to allow another."""
    return play.time < before and play.verdict in ("accepted", None)


def _when_judged(play: Play | Omitted) -> float:
    return (play.judged or 0) if isinstance(play, Play) else 0
