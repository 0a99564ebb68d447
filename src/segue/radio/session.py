"""The listening session: a radio as every player drives it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import SeedError, with_hint
from segue.radio.history import Change, Play, SessionHistory
from segue.radio.radio import Radio
from segue.radio.recent import radio_name
from segue.radio.verdicts import SKIP_BEFORE, Step, return_to, verdict_for
from segue.selection.request import Request
from segue.store.plays import Verdict
from segue.store.sessions import Progress, StoredSession
from segue.track import Seed, Track


class Session(Radio):
    """A player tells it what began and how much was heard. It judges, looks ahead and undoes.

    The store is the truth. Each change is written there at once, and whatever others have changed
    there, such as a second player on the same station, is taken in before each call.
    """

    _track: Track | None
    _foreseen: dict[Verdict | None, Track]
    """What `upcoming` said would follow each verdict."""

    _promised: Track | None
    _revision: tuple[object, ...] | None

    def __init__(
        self,
        indexes: IndexCache,
        index: EmbeddingIndex,
        request: Request,
        history: SessionHistory,
        stored: StoredSession,
    ) -> None:
        self.id, self._radio_id = stored.id, stored.radio_id
        super().__init__(indexes, index, request, history, hold_back=True)
        self._began = stored.began
        self._is_locked = self._is_changing = False
        self._restore(stored)

    @property
    def track(self) -> Track | None:
        """The track that is on."""
        with self.locked():
            return self._track

    @property
    def station(self) -> tuple[int, str] | None:
        """The id and the name of its station, if it has been named."""
        radio = self._store.radios.by_id(self._radio_id)
        return (radio.id, radio.name) if radio and radio.name else None

    @property
    def name(self) -> str:
        """The station's name, or else what the radio builds on."""
        return radio_name(self._store, self._radio_id)

    @property
    def progress(self) -> Progress:
        """Where the player last said that it was in the track that is on."""
        return self._store.sessions.progress(self.id)

    def note_progress(self, track: Track, progress: Progress) -> None:
        """Keep a player's place in the track that is on, to resume from and for undo."""
        self._store.sessions.set_progress(self.id, time.time(), track.id, progress)

    def play(self, track: Seed) -> None:
        """A track has begun, whether or not the radio chose it."""
        track = self._resolve(track)
        with self._changing():
            if not self._is_on(track):
                self.interrupt()
            super().play(track)
            self._track = track

    def leave(self, track: Track, heard: float | None, *, skipped: bool) -> Verdict | None:
        """The track is over after `heard` seconds of sound. Return the verdict that this gives.

        `skipped` is whether the listener left it. A player that cannot count gives None, and is
        taken at its word. To leave a track that is not on does nothing, so a double click is one.
        """
        with self.locked():
            if not self._is_on(track):
                return None
            verdict = self._verdict_for(track, heard, skipped=skipped)
            self._follow_bans()
            promised = self._foreseen.get(verdict)
            with self._changing():
                if heard != 0 or skipped:
                    self._judge(track, verdict, heard)
                if heard == 0:
                    self.pass_over(track.id)
                self._track = None
            self._promised = promised
            return verdict

    def interrupt(self) -> None:
        """The track that is on, if any, is over with no verdict."""
        with self.locked():
            if track := self._track:
                with self._changing():
                    self._judge(track, None)  # So that undo returns to it.
                    self._track = None

    def advance(self) -> Track | None:
        """Return the track that is on. If there is none, the next begins."""
        with self.locked():
            return self._track or self.next()

    def pass_banned(self) -> None:
        """If the track that is on has been banned elsewhere, the next begins."""
        with self.locked():
            if (track := self._track) and self._store.plays.is_banned(track.id):
                with self._changing():
                    self._track = None
                self.advance()

    def move_on(self, track: Track, heard: float | None, *, skipped: bool) -> Track | None:
        """`leave`, then `advance`. If the next track was foreseen, the two are stored as one."""
        with self.locked():
            self._follow_bans()
            foreseen = self._foreseen.get(self._verdict_for(track, heard, skipped=skipped))
            if self._is_on(track) and foreseen and self._store.tracks.is_playable(foreseen.id):
                with self._changing():
                    self.leave(track, heard, skipped=skipped)
                    self.play(foreseen)
            else:  # The store is not kept locked while tracks are ranked.
                self.leave(track, heard, skipped=skipped)
            return self.advance()

    def would_skip(self, heard: float) -> bool:
        """Whether to leave the track that is on, after so many seconds, would be a skip."""
        with self.locked():
            track = self._track
            return bool(track and self._most_heard(track, heard) < SKIP_BEFORE * track.duration)

    def upcoming(self, n: int, *, after_skip: bool = False) -> list[Track]:
        """Return what follows a yes, or a skip, of the track that is on, with its runners-up.

        Players load or queue the first, so after that verdict it plays, and at once.
        """
        with self.locked():
            track = self._track
            tracks = self.choices(n, (track, not after_skip) if track else None)
            # A verdict that replaces another changes more than was supposed.
            if tracks and track and self.verdict(track) in (None, "seed"):
                self._foreseen["skipped" if after_skip else "accepted"] = tracks[0]
            return tracks

    def peek(self) -> Track | None:
        with self.locked():
            track = self._promised
            return track if track and self._store.tracks.is_playable(track.id) else super().peek()

    def pass_over(self, *track_ids: int) -> None:
        if track_ids:
            with self._changing():
                super().pass_over(*track_ids)
                if self._track and self._track.id in track_ids:
                    self._track = None

    def refresh(self, without: Iterable[int] = ()) -> None:
        with self.locked():
            super().refresh(without)
            self._foreseen, self._promised = {}, None

    def never(self, track: Seed) -> None:
        """Skip and ban a track. If it is on, it is over."""
        track = self._resolve(track)
        with self.locked():
            promised = self._foreseen.get("skipped") if self._is_on(track) else None
            with self._changing():
                super().never(track)
                if self._is_on(track):
                    self._track = None
            self._promised = promised
            self._follow_bans()

    def last_step(self) -> Step | None:
        """Return what `undo` would take back."""
        with self.locked():
            if not self._history.changes:
                return None
            change = self._history.changes[-1]
            is_new = change.verdict != (change.before and change.before.verdict)
            verdict = change.verdict if is_new else None
            return Step(change.track, "banned" if change.banned else verdict)

    def undo(self) -> Track | None:
        """Take back the last step. If its track was on then, that goes on from there."""
        with self._changing():
            if not self._history.changes:
                return None
            change, begun = self._history.changes[-1], None
            if change.was_on and not self._is_on(change.track):
                begun = self._history.find(self._track) if self._track else None
                self._track = change.track
                self._passed_over.discard(change.track.id)
                self._save()
                progress = return_to(Progress(*change.progress), change.track)
                self.note_progress(change.track, progress)
            return self._undo(begun)

    def keep_as(self, name: str) -> None:
        """Make it a station, or rename the station that it is. Nothing else changes."""
        if outside := next((play.track for play in self.trail() if not play.track.id), None):
            raise not_in_library(outside)
        self._store.radios.set_name(self._radio_id, name)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with super().locked():
            was_locked, self._is_locked = self._is_locked, True
            try:
                if not was_locked and self._store.sessions.revision(self.id) != self._revision:
                    self._reload()
                yield
            finally:
                self._is_locked = was_locked

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self.locked():
            if self._is_changing:
                yield
                return
            # Unless this commits, and nobody else came between, the next call reloads.
            expected, self._revision = self._revision, ()
            self._is_changing, self._foreseen, self._promised = True, {}, None
            try:
                with self._store.transaction():
                    undisturbed = self._store.sessions.revision(self.id) == expected
                    yield
                    self._save()
                    revision = self._store.sessions.revision(self.id) if undisturbed else ()
                self._revision = revision
            finally:
                self._is_changing = False

    def _save(self) -> None:
        undo = list(map(_stored_change, self._history.changes))
        track_id = self._track.id if self._track else None
        self._store.sessions.update(self.id, time.time(), track_id, undo)

    def _reload(self) -> None:
        with self._store.transaction(write=False):
            if not (stored := self._store.sessions.find(self.id)):
                self._revision = None  # It has ended or expired, but its player may go on.
                return
            self._history.reload()
        self._enter(self._index)
        self._restore(stored)

    def _restore(self, stored: StoredSession) -> None:
        ids = filter(None, {stored.track_id, *(change[0] for change in stored.undo)})
        tracks = {track.id: track for track in self._store.tracks.by_ids(ids)}
        self._track = tracks.get(stored.track_id or 0)
        if self._track and not self._history.find(self._track):  # The station was rewound.
            self._candidates.selector.exclude(self._track)
        # A session takes back its own steps, and not those of a station's earlier days.
        changes = self._history.changes
        changes.clear()
        changes += [_change(tracks[i], *rest) for i, *rest in stored.undo if i in tracks]
        self._foreseen, self._promised, self._revision = {}, None, stored.revision

    def _judge(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> None:
        with self.locked():
            self._preferences.point(track)  # Any analysis comes before the store is locked.
            with self._changing():
                super()._judge(track, verdict, heard)
                self._history.amend(was_on=self._is_on(track), progress=self.progress)

    def _follow_bans(self) -> bool:
        if changed := super()._follow_bans():
            self._foreseen, self._promised = {}, None
        return changed

    def _is_on(self, track: Track) -> bool:
        return self._track is not None and self._track.id == track.id

    def _verdict_for(self, track: Track, heard: float | None, *, skipped: bool) -> Verdict | None:
        most = heard and self._most_heard(track, heard)
        return verdict_for(most, track.duration, skipped=skipped)

    def _most_heard(self, track: Track, heard: float) -> float:
        """Passing a second time through a track that was heard out says nothing new."""
        play = self._history.find(track)
        return max(heard, play.heard or 0) if play and play.time > self._began else heard


def not_in_library(track: Track) -> SeedError:
    problem = "A station keeps only tracks of the library."
    in_page = f"First add the folder of {track.path} under Library."
    return SeedError(with_hint(problem, f"First run: segue add {track.path}", in_page))


def _stored_change(change: Change) -> list[Any]:
    track, began, before, *rest = change
    return [track.id, began, before and [before.verdict, before.judged, before.heard], *rest]


def _change(track: Track, began: float, before: Any, *rest: Any) -> Change:
    return Change(track, began, before and Play(track, began, *before), *rest)
