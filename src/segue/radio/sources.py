"""Where a session's next tracks come from: a radio, or a list in order."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import InputError, SeedError, with_hint
from segue.radio.history import Change, Play, RadioHistory
from segue.radio.preferences import Reason
from segue.radio.radio import Radio
from segue.selection.filters import FILTERS
from segue.selection.request import Request
from segue.selection.seeds import seed_from_stored, seed_name
from segue.store import Store
from segue.store.plays import StoredPlay, Verdict
from segue.store.sessions import StoredList, StoredSession
from segue.track import Seed, Track

SourceKind = Literal["radio", "list"]


class SourceInfo(NamedTuple):
    """What a session is playing from."""

    kind: SourceKind
    title: str
    """A name to show, even if it has none."""

    name: str | None
    station: int | None = None
    playlist: int | None = None
    position: int | None = None
    """Of a list's entry that is on or comes next, from 0."""

    length: int | None = None


class TrackSource(ABC):
    """The order of a session's tracks, and how their plays are stored.

    The session judges, locks, stores its steps and keeps the undo record. It calls the methods
    that change something inside a write transaction, so those must be quick: anything slow belongs
    in `prepare`, before, or in `settle`, after. No other method writes.
    """

    track: Track | None = None
    """The track that is on."""

    lock: "threading.RLock"
    """The session holds this during every call."""

    is_saved = True
    """False while `follow` has found changes that `save` has not stored."""

    # Reading.

    @abstractmethod
    def load(self, stored: StoredSession, track: Track | None) -> None:
        """Take up the stored state, in which `track` is on, in place of any that was loaded."""

    def follow(self) -> None:  # noqa: B027
        """Take in what may have changed beside the session, before each of its calls."""

    @abstractmethod
    def info(self) -> SourceInfo: ...

    @abstractmethod
    def peek(self) -> Track | None:
        """Return the track to begin next."""

    @abstractmethod
    def upcoming(self, n: int, *, after_skip: bool) -> list[Track]:
        """Return what follows a yes, or a skip, of the track that is on."""

    @abstractmethod
    def trail(self, last: int | None = None) -> list[Play]:
        """Return what has come so far, in order."""

    @abstractmethod
    def shortage(self) -> str:
        """Return a sentence on why nothing is left."""

    def why(self, track: Seed) -> Reason | None:
        return None

    def verdict(self, track: Track) -> Verdict | None:
        return None

    def heard_before(self, track: Track) -> float:
        """Return the seconds of an earlier pass through a track, if they count for this one."""
        return 0

    def step_back(self) -> Change | None:
        """Return what undo does when no step is left to take back."""
        return None

    @abstractmethod
    def foreseen(self, verdict: Verdict | None) -> Track | None:
        """Return the track that follows a verdict, if that is known without ranking."""

    def promise(self, track: Track | None) -> None:  # noqa: B027
        """Forget what was foreseen, and let `peek` give this track."""

    # Changing.

    @abstractmethod
    def prepare(self, track: Track, *, to_play: bool) -> None:
        """Get ready to play or to judge a track, or refuse it."""

    @abstractmethod
    def begin(self, track: Track) -> None:
        """Put a track on."""

    @abstractmethod
    def judge(self, track: Track, verdict: Verdict | None, heard: float | None) -> Change:
        """Store what the listener did to a track, and return how to undo that."""

    @abstractmethod
    def end(self, *, has_sounded: bool) -> None:
        """Take off the track that is on."""

    @abstractmethod
    def take_back(self, change: Change) -> bool:
        """Undo a change. Return whether its track has been put on again."""

    def save(self) -> None:  # noqa: B027
        """Store any state that has not been stored as it changed."""

    def settle(self) -> None:  # noqa: B027
        """Finish the changes that have just been stored."""


class RadioSource(Radio, TrackSource):
    """A stored radio. A play is stored when its track begins."""

    def __init__(
        self,
        indexes: IndexCache,
        index: EmbeddingIndex,
        request: Request,
        history: RadioHistory,
    ) -> None:
        super().__init__(indexes, index, request, history, hold_back=True)
        assert history.radio_id
        self._radio_id = history.radio_id
        self._foreseen: dict[Verdict | None, Track] = {}
        self._promised: Track | None = None
        self._is_loaded = False

    def load(self, stored: StoredSession, track: Track | None) -> None:
        if self._is_loaded:
            self._reload()
        self._began, self.track, self._is_loaded = stored.began, track, True
        if track and not self._history.find(track):  # The station was rewound.
            self._candidates.selector.exclude(track)
        self.promise(None)

    def info(self) -> SourceInfo:
        radio = self._store.radios.by_id(self._radio_id)
        name, title = radio.name if radio else None, radio_title(self._store, self._radio_id)
        return SourceInfo("radio", title, name, station=self._radio_id if name else None)

    def peek(self) -> Track | None:
        track = self._promised
        return track if track and self._store.tracks.is_playable(track.id) else super().peek()

    def upcoming(self, n: int, *, after_skip: bool) -> list[Track]:
        track = self.track
        tracks = self.choices(n, (track, not after_skip) if track else None)
        # A verdict that replaces another changes more than was supposed.
        if tracks and track and self.verdict(track) in (None, "seed"):
            self._foreseen["skipped" if after_skip else "accepted"] = tracks[0]
        return tracks

    def heard_before(self, track: Track) -> float:
        play = self._history.find(track)
        return (play.heard or 0) if play and play.time > self._began else 0

    def foreseen(self, verdict: Verdict | None) -> Track | None:
        self._follow_bans()
        return self._foreseen.get(verdict)

    def promise(self, track: Track | None) -> None:
        self._foreseen, self._promised = {}, track

    def prepare(self, track: Track, *, to_play: bool) -> None:
        if not (to_play and (self._request.filters.keep_copies or self._history.find(track))):
            self._preferences.point(track)

    def begin(self, track: Track) -> None:
        self._begin(track)
        self.track = track

    def judge(self, track: Track, verdict: Verdict | None, heard: float | None) -> Change:
        return self._judge(track, verdict, heard)

    def end(self, *, has_sounded: bool) -> None:
        if self.track and not has_sounded:
            self.pass_over(self.track.id)
        self.track = None

    def take_back(self, change: Change) -> bool:
        on, begun = self.track, None
        if returns := change.was_on and not (on and on.id == change.track.id):
            begun, self.track = self._history.find(on) if on else None, change.track
            self._passed_over.discard(change.track.id)
        self._take_back(change, begun)
        return returns

    def refresh(self, without: Iterable[int] = ()) -> None:
        super().refresh(without)
        self.promise(None)

    def keep_as(self, name: str) -> None:
        if outside := self._history.outside():
            raise not_in_library(outside[0].track)
        self._store.radios.set_name(self._radio_id, name)

    def _earlier_changes(self) -> list[Change]:
        return []  # A session takes back its own steps, and not those of a station's earlier days.

    def _follow_bans(self) -> bool:
        if changed := super()._follow_bans():
            self.promise(None)
        return changed


class ListSource(TrackSource):
    """Tracks in order: a playlist, a mix or an album. A play is stored when its track is left.

    Edits to a stored playlist are followed, and entries that are missing or banned are passed over.
    """

    def __init__(self, store: Store) -> None:
        self._store, self.lock = store, threading.RLock()

    def load(self, stored: StoredSession, track: Track | None) -> None:
        self._session_id, self._saved = stored.id, stored.entries
        self._ids, self._entry_ids, self._position = stored.entries
        self.track = track

    def follow(self) -> None:
        store, before = self._store, (self._ids, self._position, self.track and self.track.id)
        with store.transaction(write=False):
            self._playlist_id, self._name = store.sessions.playlist(self._session_id)
            if self._playlist_id:
                old, entries = self._entry_ids, store.playlists.entries(self._playlist_id)
                self._ids = [entry.track_id for entry in entries]
                self._entry_ids = [entry.id or 0 for entry in entries]
                if self._entry_ids != old:
                    self._position = followed(old, self._entry_ids, self._position)
            self._go(self._position)
        self.is_saved &= before == (self._ids, self._position, self.track and self.track.id)

    def info(self) -> SourceInfo:
        place = self._playlist_id, self._position, len(self._ids)
        return SourceInfo("list", self._name or "Playlist", self._name, None, *place)

    def peek(self) -> Track | None:
        return next(iter(self.upcoming(1, after_skip=False)), None)

    def upcoming(self, n: int, *, after_skip: bool) -> list[Track]:
        later = self._playable(range(self._next_position(), len(self._ids)))
        return [track for _, track in islice(later, n)]

    def trail(self, last: int | None = None) -> list[Play]:
        """Return the entries up to the one that is on. They have no times and no verdicts."""
        ids = self._ids[: self._next_position()]
        ids = ids if last is None else ids[max(0, len(ids) - last) :]
        return [Play(track, 0) for track in self._store.tracks.by_ids(ids)]

    def shortage(self) -> str:
        if self._next_position() < len(self._ids):
            return "The rest of the list is missing or banned."
        return "The list ends here."

    def step_back(self) -> Change | None:
        earlier = self._playable(reversed(range(self._position)))
        return next((Change(track, was_on=True, position=place) for place, track in earlier), None)

    def foreseen(self, verdict: Verdict | None) -> Track | None:
        return self.peek()

    def prepare(self, track: Track, *, to_play: bool) -> None:
        if to_play:
            self.place_of(track, 0)

    def place_of(self, track: Track, position: int) -> int:
        """Return the entry of a track that is nearest to a position, or refuse the track."""
        if (place := self._nearest(track, position)) is None:
            raise InputError("That song is no longer in this list.")
        return place

    def begin(self, track: Track) -> None:
        """Go to a track's next entry, or else to the nearest one before."""
        later = next(self._places(track, self._position), None)
        self._go(self.place_of(track, self._position) if later is None else later)

    def judge(self, track: Track, verdict: Verdict | None, heard: float | None) -> Change:
        is_on, now = bool(self.track and self.track.id == track.id), time.time()
        change = Change(track, made=now, position=self._position if is_on else None)
        if not (verdict or heard):
            return change
        heard = (heard or 0) if is_on else None
        self._store.plays.save([StoredPlay(track.id, now, verdict, verdict and now, heard)])
        return change._replace(began=now, verdict=verdict)

    def end(self, *, has_sounded: bool) -> None:
        self.track, self._position = None, self._position + 1

    def take_back(self, change: Change) -> bool:
        if change.began:
            self._store.plays.remove(change.track.id, change.began)
        place = None if change.position is None else self._nearest(change.track, change.position)
        if place is None or not any(self._playable([place])):
            return False
        self._go(place)
        return True

    def start_at(self, position: int) -> None:
        """Put on the first entry that can play, from a position."""
        self._go(position)
        self.is_saved = False

    def save(self) -> None:
        entries = StoredList(self._ids, self._entry_ids, self._position)
        if entries[:2] != self._saved[:2]:
            self._store.sessions.set_list(self._session_id, self._name, entries)
        elif entries != self._saved:
            self._store.sessions.set_position(self._session_id, self._position)
        self._saved, self.is_saved = entries, True

    def _next_position(self) -> int:
        return self._position + bool(self.track)

    def _go(self, position: int) -> None:
        """Put on the first playable entry from a position. If there is none, wait there."""
        end = len(self._ids)
        found = next(self._playable(range(position, end)), None)
        self._position, self.track = found or (min(position, end), None)

    def _nearest(self, track: Track, position: int) -> int | None:
        return min(self._places(track), key=lambda place: abs(place - position), default=None)

    def _places(self, track: Track, start: int = 0) -> Iterator[int]:
        # An entry may be played from another copy of its recording.
        copies = set(self._store.recordings.with_copies([track.id]))
        return (place for place in range(start, len(self._ids)) if self._ids[place] in copies)

    def _playable(self, positions: Iterable[int]) -> Iterator[tuple[int, Track]]:
        tracks, banned = self._store.tracks, set(self._store.plays.banned_ids())
        for position in positions:
            if (track_id := self._ids[position]) not in banned:
                present = [track for track in tracks.by_ids([track_id]) if not track.missing]
                for track in (present or tracks.copies(track_id))[:1]:
                    yield position, track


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


def radio_title(store: Store, radio_id: int) -> str:
    """Return a station's name, or else say what the radio builds on."""
    if not (radio := store.radios.by_id(radio_id)):
        return "Radio"
    if radio.name:
        return radio.name
    name, seeds = "Radio", store.plays.seeds(radio_id)
    for seed in store.tracks.by_ids(seeds[:1]):
        name += f" from “{seed.title or seed.path.stem}”"
        name += f" and {len(seeds) - 1} more" if seeds[1:] else ""
    asked = radio.request.get("filters", {})
    filters = [
        _filter_words(option, values)
        for option, values in asked.items()
        if option in FILTERS and FILTERS[option].is_criterion
    ]
    return f"{name}: {'; '.join(filters)}" if filters else name


def _filter_words(option: str, values: Any) -> str:
    texts = values if isinstance(values, list) else [] if values is True else [values]
    if option == "within":
        texts = [seed_name(seed_from_stored(t)) if t.startswith("id:") else t for t in texts]
    words = option.replace("exclude_", "no ").replace("_", " ")
    return f"{words} {', '.join(map(str, texts))}".strip()


def not_in_library(track: Track) -> SeedError:
    problem = "A station keeps only tracks of the library."
    in_page = f"First add the folder of {track.path} under Library."
    return SeedError(with_hint(problem, f"First run: segue add {track.path}", in_page))
