"""The radios that are on: one for each listener, known by an id that cannot be guessed."""

import secrets
import threading
from collections import OrderedDict
from typing import Literal

from segue.errors import InputError
from segue.library import Library
from segue.radio.live import Radio
from segue.store.history import Play
from segue.track import Track

MOST_LISTENERS = 64
"""Past this, the radio that has been idle longest is dropped."""

Action = Literal["accept", "skip", "never", "fail", "more", "undo", "play"]


class Listener:
    """A radio, and the track that it is on. Hold `lock` to use it."""

    def __init__(
        self, library: Library, radio: Radio, first: Track | None, station_id: int | None
    ) -> None:
        self.id = secrets.token_urlsafe(12)
        self.lock = threading.Lock()
        self.radio, self.station_id = radio, station_id
        self._library, self._store = library, library.catalog.store
        self._promised: dict[Action, Track | None] = {}
        self.track: Track | None = None
        self._move_to(first)

    def look_ahead(self, n: int) -> tuple[list[Track], Track | None]:
        """Return what follows a yes with its runners-up, and what follows a skip.

        The page loads both, so the next action keeps to them, and need not choose again.
        """
        radio, track = self.radio, self.track
        if track and not radio.verdict(track):
            after_yes, after_no = radio.choices(n, (track, True)), radio.choices(1, (track, False))
        else:  # Nothing new can be learned.
            after_yes = after_no = radio.choices(n)
        yes, no = next(iter(after_yes), None), next(iter(after_no), None)
        # A skip would replace an earlier yes, which only the radio itself can reckon with.
        foreseeable = track and radio.verdict(track) in (None, "seed")
        self._promised = {"accept": yes, "skip": no, "never": no} if foreseeable else {}
        return after_yes, no

    def act(self, action: Action, track: Track) -> None:
        """Apply what the listener did with a track.

        To leave one that is no longer on does nothing, so a double click is one skip.
        """
        radio, promised, self._promised = self.radio, self._promised.get(action), {}
        if action == "more":
            radio.more_like(track)
        elif action == "play":
            self._move_to(track)
        elif action == "undo":
            if not (restored := radio.undo()):
                raise InputError("There is nothing to undo.")
            self.track = restored
        elif self.track and track.id == self.track.id:
            if action == "fail":
                radio.pass_over(track.id)
            else:
                {"accept": radio.accept, "skip": radio.skip, "never": radio.never}[action](track)
            still_good = promised and self._store.tracks.is_playable(promised.id)
            self._move_to(promised if still_good else None)

    def keep_as(self, name: str) -> None:
        """Make this radio a new station, with all that it has learned."""
        store = self._store
        with store.database.transaction():
            if taken := store.stations.find(name):
                raise InputError(f'There is already a station "{taken.name}". Choose another name.')
            station_id = store.stations.save(name, self.radio.settings.stored())
            store.history.save(
                Play(step.track.id, step.time, step.verdict, step.judged, station_id)
                for step in self.radio.trail()
            )
        self.radio, self.station_id = self._library.radio(station=name, history=True), station_id

    def _move_to(self, track: Track | None) -> None:
        """With no track, the radio chooses."""
        if track:
            self.radio.play(track)
        self.track = track or self.radio.next()


class Listeners:
    def __init__(self) -> None:
        self._by_id: OrderedDict[str, Listener] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, listener: Listener) -> None:
        with self._lock:
            self._by_id[listener.id] = listener
            if len(self._by_id) > MOST_LISTENERS:
                self._by_id.popitem(last=False)

    def find(self, listener_id: str) -> Listener | None:
        with self._lock:
            if listener := self._by_id.get(listener_id):
                self._by_id.move_to_end(listener_id)
            return listener

    def remove(self, listener_id: str) -> None:
        with self._lock:
            self._by_id.pop(listener_id, None)
