"""The listening session: what every player drives, be it playing a radio or a list."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from segue.errors import InputError
from segue.radio.history import UNDO_DEPTH, Change, Play
from segue.radio.preferences import Reason
from segue.radio.sources import ListSource, RadioSource, SourceInfo, TrackSource
from segue.radio.verdicts import SKIP_BEFORE, verdict_for
from segue.selection.seeds import resolve_track
from segue.store import Store
from segue.store.plays import Verdict
from segue.store.sessions import Progress, StoredSession
from segue.track import Seed, Track

_ENDED_WITHIN = 1.0
"""Seconds from its end within which a track is over, so that undo starts it from the top."""


class Step(NamedTuple):
    """One thing that undo takes back."""

    track: Track
    effect: Verdict | Literal["banned"] | None
    """None if the listener only went on to another track."""


class Session:
    """Judges what a player says was heard, takes the next track from a source, and undoes.

    The store is the truth. Each change is written there at once, and whatever others have changed
    there, such as a second player on the same station, is taken in before each call. Reading takes
    no write lock. Safe to share between threads.
    """

    _revision: tuple[object, ...] | None

    def __init__(self, store: Store, stored: StoredSession, source: TrackSource) -> None:
        self.id = stored.id
        self._store, self._source = store, source
        self._is_locked = self._is_changing = self._has_moved = False
        self._restore(stored)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads out, so that several calls are one step."""
        with self._source.lock:
            was_locked, self._is_locked = self._is_locked, True
            try:
                if not was_locked:
                    self._catch_up()
                yield
            finally:
                self._is_locked = was_locked

    # What is playing.

    @property
    def track(self) -> Track | None:
        """The track that is on."""
        with self.locked():
            return self._source.track

    @property
    def source(self) -> SourceInfo:
        """What the session is playing from."""
        with self.locked():
            return self._source.info()

    @property
    def progress(self) -> Progress:
        """Where the player last said that it was in the track that is on."""
        with self.locked():
            track = self._source.track
            return self._store.sessions.progress(self.id, track.id) if track else Progress()

    def peek(self) -> Track | None:
        """Return what `next` would, and change nothing."""
        with self.locked():
            return self._source.peek()

    def upcoming(self, n: int, *, after_skip: bool = False) -> list[Track]:
        """Return what follows a yes, or a skip, of the track that is on.

        Players load or queue the first, so after that verdict it plays, and at once. The others
        are a radio's runners-up, or a list's later entries.
        """
        with self.locked():
            return self._source.upcoming(n, after_skip=after_skip)

    def trail(self, last: int | None = None) -> list[Play]:
        """Return the seeds and all that has played, in order, or only the `last` few."""
        with self.locked():
            return self._source.trail(last)

    def verdict(self, track: Track) -> Verdict | None:
        with self.locked():
            return self._source.verdict(track)

    def why(self, track: Seed) -> Reason | None:
        """Return which accepted track this one is closest to, if a radio has another."""
        with self.locked():
            return self._source.why(track)

    def shortage(self) -> str:
        """Return a sentence on why nothing is left."""
        with self.locked():
            return self._source.shortage()

    def verdict_for(self, track: Track, heard: float | None, *, skipped: bool) -> Verdict | None:
        """Return the verdict that `leave` would give."""
        with self.locked():
            most = heard and self._most_heard(track, heard)
            return verdict_for(most, track.duration, skipped=skipped)

    def would_skip(self, heard: float) -> bool:
        """Whether to leave the track that is on, after so many seconds, would be a skip."""
        with self.locked():
            track = self._source.track
            return bool(track and self._most_heard(track, heard) < SKIP_BEFORE * track.duration)

    def last_step(self) -> Step | None:
        """Return what `undo` would take back."""
        with self.locked():
            if not (change := self._last_change()):
                return None
            is_new = change.verdict != (change.before and change.before.verdict)
            verdict = change.verdict if is_new else None
            return Step(change.track, "banned" if change.banned else verdict)

    # What the player tells.

    def note_progress(self, track: Track, progress: Progress) -> None:
        """Keep a player's place in the track that is on, to resume from and for undo."""
        with self.locked():
            self._save_followed()
            self._store.sessions.set_progress(self.id, time.time(), track.id, progress)

    def play(self, track: Seed, heard: float | None = None) -> None:
        """Put a track on, whether or not it was next. `heard` is of another track that is on."""
        track = resolve_track(self._store, track)
        with self.locked():
            source, on = self._source, self._source.track
            source.prepare(track, to_play=True)
            if on:
                source.prepare(on, to_play=False)
            with self._changing():
                if on and heard and on.id != track.id:
                    self._leave(on, self.verdict_for(on, heard, skipped=False), heard)
                elif isinstance(source, ListSource) or not self._is_on(track):
                    self.interrupt()  # A list may hold the track that is on a second time.
                source.begin(track)

    def next(self) -> Track | None:
        """Put the next track on and return it, or None if nothing is left."""
        with self.locked():
            if track := self.peek():
                self.play(track)
            return track

    def advance(self) -> Track | None:
        """Return the track that is on. If there is none, the next begins."""
        with self.locked():
            self._save_followed()
            return self._source.track or self.next()

    def leave(self, track: Track, heard: float | None, *, skipped: bool) -> Verdict | None:
        """End a track after `heard` seconds of sound, and return the verdict that this gives.

        `skipped` is whether the listener left it. A player that cannot count gives None, and is
        taken at its word. To leave a track that is not on does nothing, so a double click is one.
        """
        with self.locked():
            if not self._is_on(track):
                return None
            verdict = self.verdict_for(track, heard, skipped=skipped)
            promised = self._source.foreseen(verdict)
            self._leave(track, verdict, heard, skipped=skipped)
            self._source.promise(promised)
            return verdict

    def move_on(self, track: Track, heard: float | None, *, skipped: bool) -> Track | None:
        """`leave`, then `advance`. If the next track was foreseen, the two are stored as one."""
        with self.locked():
            if self._is_on(track):
                verdict = self.verdict_for(track, heard, skipped=skipped)
                then = self._source.foreseen(verdict)
                then = then if then and self._store.tracks.is_playable(then.id) else None
                self._leave(track, verdict, heard, skipped=skipped, then=then)
            return self.advance()

    def interrupt(self) -> None:
        """End the track that is on, if any, with no verdict."""
        with self.locked():
            if track := self._source.track:
                self._source.prepare(track, to_play=False)
                with self._changing():
                    self._judge(track, None)  # So that undo returns to it.
                    self._end()

    def restart(self) -> Track | None:
        """Like `advance`, but a list that has run out starts from the top."""
        with self.locked():
            if not self.advance() and isinstance(self._source, ListSource):
                with self._changing():
                    self._source.start_at(0)
                    if not self._source.track:  # Rolling back keeps the place.
                        raise InputError("Nothing in this list can play now.")
            return self._source.track

    def pass_banned(self) -> None:
        """If the track that is on has been banned elsewhere, begin the next."""
        with self.locked():
            if (track := self._source.track) and self._store.plays.is_banned(track.id):
                with self._changing():
                    self._end()
                self.advance()

    def never(self, track: Seed) -> None:
        """Skip and ban a track. If it is on, it is over. A double click is one step."""
        track = resolve_track(self._store, track)
        with self.locked():
            last = self._changes[-1] if self._changes else None
            is_repeat = last and last.banned and last.track.id == track.id
            if is_repeat and not self._is_on(track) and self._store.plays.is_banned(track.id):
                return
            promised = self._source.foreseen("skipped") if self._is_on(track) else None
            self._source.prepare(track, to_play=False)
            with self._changing():
                self._judge(track, "skipped")
                banned = self._store.plays.set_banned(track.id, True)
                self._changes[-1] = self._changes[-1]._replace(banned=banned)
                if self._is_on(track):
                    self._end()
            self._source.promise(promised)
            self._source.foreseen(None)  # This voids the promise if the track was a liked one.

    def undo(self) -> Track | None:
        """Take back the last step. If its track was on then, that goes on from there."""
        with self.locked():
            if not (change := self._last_change()):
                return None
            with self._changing():
                if self._changes:
                    self._changes.pop()
                if change.banned:
                    self._store.plays.set_banned(change.track.id, False)
                if self._source.take_back(change):
                    self._has_moved = True
                    self._save()
                    if change.progress.seconds < change.track.duration - _ENDED_WITHIN:
                        self.note_progress(self._source.track or change.track, change.progress)
            return change.track

    # Steering, which only a radio takes. `Radio` describes these calls.

    def accept(self, track: Seed) -> None:
        self._steer(track, "accepted")

    def skip(self, track: Seed) -> None:
        self._steer(track, "skipped")

    def more_like(self, track: Seed) -> None:
        self._steer(track, "seed")

    def less_like(self, track: Seed) -> None:
        self._steer(track, "unlike")

    def choices(self, n: int, supposing: tuple[Track, bool] | None = None) -> list[Track]:
        with self.locked():
            return self._radio().choices(n, supposing)

    def batch(
        self, n: int, queued: Iterable[Track] = (), without: Iterable[int] = ()
    ) -> list[Track]:
        with self.locked():
            return self._radio().batch(n, queued, without)

    def pass_over(self, *track_ids: int) -> None:
        if track_ids:
            with self._changing():
                self._radio().pass_over(*track_ids)
                if (track := self._source.track) and track.id in track_ids:
                    self._end()

    def refresh(self, without: Iterable[int] = ()) -> None:
        with self.locked():
            self._radio().refresh(without)

    def keep_as(self, name: str) -> None:
        """Make the radio a station, or rename the station that it is. Nothing else changes."""
        with self.locked():
            self._radio().keep_as(name)

    def _radio(self) -> RadioSource:
        if not isinstance(self._source, RadioSource):
            raise InputError("A list cannot be steered. Start a radio from the song.")
        return self._source

    def _steer(self, track: Seed, verdict: Verdict) -> None:
        track = resolve_track(self._store, track)
        with self.locked():
            self._radio().prepare(track, to_play=False)
            with self._changing():
                self._judge(track, verdict)

    def _leave(
        self,
        track: Track,
        verdict: Verdict | None,
        heard: float | None,
        *,
        skipped: bool = False,
        then: Track | None = None,
    ) -> None:
        if is_step := heard != 0 or skipped:  # A track that failed to play is nothing to undo.
            self._source.prepare(track, to_play=False)
        with self._changing():
            if is_step:
                self._judge(track, verdict, heard)
            self._end(has_sounded=heard != 0)
            if then:
                self._source.begin(then)

    def _judge(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> None:
        change = self._source.judge(track, verdict, heard)
        if self._is_on(track):
            change = change._replace(was_on=True, progress=self.progress)
        self._changes.append(change)

    def _end(self, *, has_sounded: bool = True) -> None:
        self._source.end(has_sounded=has_sounded)
        self._has_moved = True

    def _is_on(self, track: Track) -> bool:
        return self._source.track is not None and self._source.track.id == track.id

    def _most_heard(self, track: Track, heard: float) -> float:
        return max(heard, self._source.heard_before(track))

    def _last_change(self) -> Change | None:
        changes, tracks = self._changes, self._store.tracks
        while changes and (last := changes[-1].track.id) and not tracks.durations([last]):
            changes.pop()  # Its track has been forgotten.
        return changes[-1] if changes else self._source.step_back()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Store what is done inside as one step. Nothing slow may be done there."""
        with self.locked():
            if self._is_changing:
                yield
                return
            # Unless this commits, and nobody else came between, the next call reloads.
            expected, self._revision = self._revision, ()
            self._is_changing = True
            self._source.promise(None)
            try:
                with self._store.transaction():
                    undisturbed = self._store.sessions.revision(self.id) == expected
                    yield
                    self._save()
                    revision = self._store.sessions.revision(self.id) if undisturbed else ()
            finally:
                self._is_changing = self._has_moved = False
            self._source.settle()
            self._revision = revision

    def _save(self) -> None:
        self._source.save()
        track, undo = self._source.track, list(map(_stored_change, self._changes))
        track_id, goes_on, self._has_moved = track.id if track else None, not self._has_moved, False
        self._store.sessions.update(self.id, time.time(), track_id, undo, goes_on=goes_on)

    def _save_followed(self) -> None:
        """Store what reading has found, such as a playlist's edits."""
        if not self._source.is_saved:
            with self._changing():
                pass

    def _catch_up(self) -> None:
        if self._store.sessions.revision(self.id) != self._revision:
            # This is read first, so that a change that comes meanwhile causes another reload.
            if stored := self._store.sessions.find(self.id):
                self._restore(stored)
            else:
                self._revision = None  # The session is gone, but its player may go on.
        self._source.follow()

    def _restore(self, stored: StoredSession) -> None:
        ids = filter(None, {stored.track_id, *(change[0] for change in stored.undo)})
        tracks = {track.id: track for track in self._store.tracks.by_ids(ids)}
        self._source.load(stored, tracks.get(stored.track_id or 0))
        changes = (_change(tracks[i], *rest) for i, *rest in stored.undo if i in tracks)
        self._changes = deque(changes, UNDO_DEPTH)
        self._revision = stored.revision


def _stored_change(change: Change) -> list[Any]:
    track, began, before, *rest = change
    return [track.id, began, before and [before.verdict, before.judged, before.heard], *rest]


def _change(track: Track, began: float, before: Any, *rest: Any) -> Change:
    change = Change(track, began, before and Play(track, began, *before), *rest)
    return change._replace(progress=Progress.from_json(*change.progress))
