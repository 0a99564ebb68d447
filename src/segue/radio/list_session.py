"""The listening session of a list: a playlist, a mix or an album, in order."""

import time
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from segue.errors import InputError
from segue.radio.history import UNDO_DEPTH
from segue.radio.verdicts import Step, return_to, verdict_for
from segue.store import Store
from segue.store.plays import StoredPlay, Verdict
from segue.store.sessions import Progress
from segue.track import Track

# Keeping one's place in a list, which may hold a track twice.


def nearest(track_ids: Sequence[int], wanted: Set[int], position: int, start: int) -> int | None:
    """Return the place of a wanted track, from `start` on, that is nearest to a position."""
    places = (place for place in range(start, len(track_ids)) if track_ids[place] in wanted)
    return min(places, key=lambda place: abs(place - position), default=None)


def followed(old: Sequence[int], new: Sequence[int], position: int) -> int:
    """Return where an entry is after an edit. If it is gone, return where the list goes on.

    `old` and `new` hold the ids of entries, and not those of their tracks.
    """
    places = {entry: place for place, entry in enumerate(new)}
    later = [places[entry] for entry in old[position:] if entry in places]
    if later and old[position] in places:
        return later[0]
    earlier = [places[entry] + 1 for entry in old[:position] if entry in places]
    # When the tracks are chosen anew, one that stays may land anywhere. So it passes over fewest.
    return min((earlier[-1:] or [0]) + later[:1])


# The listening session of a list: a playlist, a mix or an album, in order.


class _Change(NamedTuple):
    track_id: int
    position: int | None = None
    """None if the track was not on."""

    progress: tuple[float, float] = Progress()
    began: float | None = None
    """The time of the play that it stored."""

    verdict: Verdict | None = None
    banned: bool = False


class ListSession:
    """It is driven as a radio's `Session` is, and judges by the same rule.

    It keeps nothing in memory between calls, and each call first follows any edit to its playlist.
    Entries that are missing or banned are passed over. One object serves one thread.
    """

    _track: Track | None
    _position: int
    """Of the entry that is on or comes next. It waits before entries of which none can play."""

    def __init__(self, store: Store, session_id: str) -> None:
        self._store, self.id = store, session_id
        self._is_locked = False

    @property
    def track(self) -> Track | None:
        """The track that is on."""
        with self.locked():
            return self._track

    @property
    def place(self) -> tuple[int, int]:
        """The position of the entry that is on, from 0, and how many entries there are."""
        with self.locked():
            return self._position, len(self._ids)

    @property
    def playlist(self) -> tuple[int | None, str | None]:
        """The id of the stored playlist that it follows, if any, and the list's name."""
        with self.locked():
            return self._stored.playlist_id, self._stored.name

    @property
    def progress(self) -> Progress:
        with self.locked():
            return self._progress

    def note_progress(self, track: Track, progress: Progress) -> None:
        with self.locked():
            if self._is_on(track):
                self._progress = progress

    def upcoming(self, n: int) -> list[Track]:
        with self.locked():
            later = range(self._position + bool(self._track), len(self._ids))
            return [track for _, track in islice(self._playable(later), n)]

    def trail(self, n: int) -> list[Track]:
        """Return the last `n` entries up to the one that is on."""
        with self.locked():
            return self._store.tracks.by_ids(self._ids[: self._position + bool(self._track)][-n:])

    def begin(self, position: int = 0, track: Track | None = None) -> Track | None:
        """Go to the entry of a track that is nearest to a position, or else to the position."""
        with self.locked():
            if (place := self._find(track, position) if track else position) is None:
                raise InputError("That song is no longer in this list.")
            self._go(place)
            return self._track

    def play(self, track: Track) -> None:
        """Jump to a track: to its next entry, if it has several."""
        with self.locked():
            later = self._find(track, 0, start=self._position + bool(self._track))
            self.interrupt()
            self.begin(self._position if later is None else later, track)

    def leave(self, track: Track, heard: float | None, *, skipped: bool) -> None:
        """As for a radio. The play is stored now, if the track sounded."""
        with self.locked():
            if not self._is_on(track):
                return
            if heard != 0:
                verdict, now = verdict_for(heard, track.duration, skipped=skipped), time.time()
                play = StoredPlay(track.id, now, verdict, verdict and now, heard or 0)
                self._store.plays.save([play])
                self._end(began=now, verdict=verdict)
            elif skipped:
                self._end()
            else:
                self._track, self._position = None, self._position + 1

    def interrupt(self) -> None:
        """The track that is on, if any, is over with no verdict."""
        with self.locked():
            if self._track:
                self._end()

    def advance(self) -> Track | None:
        """Return the track that is on. If there is none, the next begins."""
        with self.locked():
            if not self._track:
                self._go(self._position)
            return self._track

    def move_on(self, track: Track, heard: float | None, *, skipped: bool) -> Track | None:
        with self.locked():
            self.leave(track, heard, skipped=skipped)
            return self.advance()

    def never(self, track: Track) -> None:
        """Ban a track. If it is on, it is over."""
        with self.locked():
            banned = self._store.plays.set_banned(track.id, True)
            if self._is_on(track):
                self._end(banned=banned)
            elif banned:
                self._changes.append(_Change(track.id, banned=True))

    def last_step(self) -> Step | None:
        """Return what `undo` would take back."""
        with self.locked():
            for change in filter(None, [self._last_change()]):
                for track in self._store.tracks.by_ids([change.track_id]):
                    return Step(track, "banned" if change.banned else change.verdict)
            return None

    def undo(self) -> Track | None:
        """Take back the last step. With none left, go to the entry before."""
        with self.locked():
            if not ((change := self._last_change()) and (step := self.last_step())):
                return None
            del self._changes[-1:]
            if change.banned:
                self._store.plays.set_banned(change.track_id, False)
            if change.began:
                self._store.plays.remove(change.track_id, change.began)
            place = None if change.position is None else self._find(step.track, change.position)
            if place is not None and any(self._playable([place])):
                self._go(place)
                self._progress = return_to(Progress(*change.progress), step.track)
            return step.track

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make several calls one transaction."""
        if self._is_locked:
            yield
            return
        with self._store.transaction():
            self._is_locked = True
            try:
                self._load()
                yield
                self._save()
            finally:
                self._is_locked = False

    def _load(self) -> None:
        store = self._store
        if not (stored := store.list_sessions.find(self.id)):
            raise InputError("That list is no longer playing.")
        self._stored, self._position = stored, stored.position
        self._ids, self._entry_ids = stored.track_ids, stored.entry_ids
        known = store.tracks.durations(change[0] for change in stored.undo)
        self._changes = [_Change(*change) for change in stored.undo if change[0] in known]
        if stored.playlist_id:
            entries = store.playlists.entries(stored.playlist_id)
            self._ids = [entry.track_id for entry in entries]
            self._entry_ids = [entry.id or 0 for entry in entries]
            self._position = followed(stored.entry_ids, self._entry_ids, stored.position)
        self._position, self._track = self._next_from(self._position)
        is_same = self._track and self._track.id == stored.track_id
        self._progress = store.sessions.progress(self.id) if is_same else Progress()

    def _save(self) -> None:
        store, stored, now = self._store, self._stored, time.time()
        if (self._ids, self._entry_ids) != (stored.track_ids, stored.entry_ids):
            store.list_sessions.set_list(self.id, stored.name, self._ids, self._entry_ids)
        if self._position != stored.position:
            store.list_sessions.set_position(self.id, self._position)
        track_id = self._track.id if self._track else None
        if track_id != stored.track_id or len(self._changes) != len(stored.undo):
            store.sessions.update(self.id, now, track_id, self._changes[-UNDO_DEPTH:])
        if track_id and self._progress != store.sessions.progress(self.id):
            store.sessions.set_progress(self.id, now, track_id, self._progress)

    def _go(self, position: int) -> None:
        self._position, self._track = self._next_from(position)
        self._progress = Progress()

    def _end(
        self, began: float | None = None, verdict: Verdict | None = None, banned: bool = False
    ) -> None:
        assert self._track
        place = self._track.id, self._position, self._progress
        self._changes.append(_Change(*place, began, verdict, banned))
        self._track, self._position = None, self._position + 1

    def _last_change(self) -> _Change | None:
        if self._changes:
            return self._changes[-1]
        earlier = self._playable(reversed(range(self._position)))
        return next((_Change(track.id, place) for place, track in earlier), None)

    def _is_on(self, track: Track) -> bool:
        return self._track is not None and self._track.id == track.id

    def _find(self, track: Track, position: int, start: int = 0) -> int | None:
        """An entry may be played from another copy of its recording."""
        copies = set(self._store.recordings.with_copies([track.id]))
        return nearest(self._ids, copies, position, start)

    def _next_from(self, position: int) -> tuple[int, Track | None]:
        end = len(self._ids)
        return next(self._playable(range(position, end)), (min(position, end), None))

    def _playable(self, positions: Iterable[int]) -> Iterator[tuple[int, Track]]:
        tracks, banned = self._store.tracks, set(self._store.plays.banned_ids())
        for position in positions:
            if (track_id := self._ids[position]) not in banned:
                present = [track for track in tracks.by_ids([track_id]) if not track.missing]
                for track in (present or tracks.copies(track_id))[:1]:
                    yield position, track
