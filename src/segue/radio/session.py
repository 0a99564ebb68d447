"""The listening session: a radio as every player drives it."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from segue.errors import SeedError
from segue.index.cache import IndexCache
from segue.index.embedding import EmbeddingIndex
from segue.radio.history import Change, Play, SessionHistory
from segue.radio.live import Radio
from segue.radio.verdicts import SKIP_BEFORE, verdict_for
from segue.request import Request
from segue.store.plays import Verdict
from segue.store.sessions import StoredSession
from segue.track import Seed, Track


class Session(Radio):
    """A player tells it what began and how much was heard. It judges, looks ahead and undoes.

    Each change is stored as it is made, so `Library.session` finds it again after a restart.
    """

    def __init__(
        self,
        indexes: IndexCache,
        index: EmbeddingIndex,
        request: Request,
        history: SessionHistory,
        stored: StoredSession,
    ) -> None:
        super().__init__(indexes, index, request, history, hold_back=True)
        self.id, self._radio_id, self._began, self._used = stored[:4]
        ids = filter(None, {stored.track_id, *(change[0] for change in stored.undo)})
        tracks = {track.id: track for track in self._store.tracks.by_ids(ids)}
        self.track = tracks.get(stored.track_id or 0)
        """The track that is on."""

        # A session takes back its own steps, and not those of a station's earlier days.
        history.changes.clear()
        history.changes += [_change(tracks[i], *rest) for i, *rest in stored.undo if i in tracks]
        self._foreseen: dict[Verdict | None, Track] = {}
        self._promised: Track | None = None

    @property
    def station(self) -> tuple[int, str] | None:
        """The id and the name of its station, if it has been named."""
        radio = self._store.radios.by_id(self._radio_id)
        return (radio.id, radio.name) if radio and radio.name else None

    def play(self, track: Seed) -> None:
        """A track has begun, whether or not the radio chose it."""
        track = self._resolve(track)
        with self._changing():
            if not self._is_on(track):
                self.interrupt()
            super().play(track)
            self.track = track

    def leave(self, track: Track, heard: float | None, *, skipped: bool) -> Verdict | None:
        """The track is over after `heard` seconds of sound. Return the verdict that this gives.

        `skipped` is whether the listener left it. A player that cannot count gives None, and is
        taken at its word. To leave a track that is not on does nothing, so a double click is one.
        """
        with self._lock:
            if not self._is_on(track):
                return None
            verdict = self._verdict_for(track, heard, skipped=skipped)
            promised = self._foreseen.get(verdict)
            with self._changing():
                if heard == 0:
                    self.pass_over(track.id)
                else:
                    self._judge(track, verdict, heard)
                self.track = None
            self._promised = promised
            return verdict

    def interrupt(self) -> None:
        """The track that is on, if any, is over with no verdict."""
        with self._lock:
            if track := self.track:
                with self._changing():
                    self._judge(track, None)  # So that undo returns to it.
                    self.track = None

    def advance(self) -> Track | None:
        """Return the track that is on. If there is none, the next begins."""
        with self._lock:
            return self.track or self.next()

    def would_skip(self, heard: float) -> bool:
        """Whether it is too early to leave the track that is on, without that being a skip."""
        with self._lock:
            track = self.track
            return bool(track and self._most_heard(track, heard) < SKIP_BEFORE * track.duration)

    def upcoming(self, n: int, *, after_skip: bool = False) -> list[Track]:
        """Return what follows a yes, or a skip, of the track that is on, with its runners-up.

        Players load or queue the first, so after that verdict it plays, and at once.
        """
        with self._lock:
            track = self.track
            tracks = self.choices(n, (track, not after_skip) if track else None)
            # A verdict that replaces another changes more than was supposed.
            if tracks and track and self.verdict(track) in (None, "seed"):
                self._foreseen["skipped" if after_skip else "accepted"] = tracks[0]
            return tracks

    def peek(self) -> Track | None:
        with self._lock:
            track = self._promised
            return track if track and self._store.tracks.is_playable(track.id) else super().peek()

    def pass_over(self, *track_ids: int) -> None:
        if track_ids:
            with self._changing():
                super().pass_over(*track_ids)
                if self.track and self.track.id in track_ids:
                    self.track = None

    def never(self, track: Seed) -> None:
        """Skip and ban a track. If it is on, it is over."""
        track = self._resolve(track)
        with self._lock:
            promised = self._foreseen.get("skipped") if self._is_on(track) else None
            with self._changing():
                super().never(track)
                if self._is_on(track):
                    self.track = None
            self._promised = promised

    def undo(self) -> Track | None:
        """Take back the last step, and return to its track."""
        with self._changing():
            if track := super().undo():
                self.track = track
            return track

    def keep_as(self, name: str) -> None:
        """Make it a station, or rename the station that it is. Nothing else changes."""
        if outside := next((play.track for play in self.trail() if not play.track.id), None):
            raise not_in_library(outside)
        self._store.radios.set_name(self._radio_id, name)

    def held(self) -> AbstractContextManager[object]:
        """Keep other threads out, so that several calls are one step."""
        return self._lock

    def is_stored(self) -> bool:
        """Whether the library has it as it is here: not ended, and not moved on elsewhere."""
        with self._lock:
            return self._store.sessions.last_used(self.id) == self._used

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock, self._store.transaction():
            # If the transaction fails, this no longer agrees with the store, which wins.
            self._used = max(time.time(), self._used + 1e-6)
            self._foreseen, self._promised = {}, None
            yield
            undo = list(map(_stored_change, self._history.changes))
            track_id = self.track.id if self.track else None
            self._store.sessions.update(self.id, self._used, track_id, undo)

    def _is_on(self, track: Track) -> bool:
        return self.track is not None and self.track.id == track.id

    def _verdict_for(self, track: Track, heard: float | None, *, skipped: bool) -> Verdict | None:
        if heard is None:
            return "skipped" if skipped else "accepted"
        return verdict_for(
            heard and self._most_heard(track, heard), track.duration, skipped=skipped
        )

    def _most_heard(self, track: Track, heard: float) -> float:
        """Passing a second time through a track that was heard out says nothing new."""
        play = self._history.find(track)
        return max(heard, play.heard or 0) if play and play.time > self._began else heard


def not_in_library(track: Track) -> SeedError:
    return SeedError(
        f"A station keeps only tracks of the library. First run: segue add {track.path}"
    )


def _stored_change(change: Change) -> list[Any]:
    track, time, made, before, banned = change
    return [track.id, time, made, before and [before.verdict, before.judged, before.heard], banned]


def _change(track: Track, time: float, made: float, before: Any, banned: bool) -> Change:
    return Change(track, time, made, before and Play(track, time, *before), banned)
