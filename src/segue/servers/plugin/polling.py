"""Asking the server what is playing, since a plugin passes on no reports."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from segue.errors import SegueError
from segue.servers.audience import Audience
from segue.servers.listener import Listener
from segue.servers.notices import Notices
from segue.servers.playback import PROMPTLY, Report, State
from segue.servers.plugin.callers import Callers

if TYPE_CHECKING:
    from segue.servers.client.client import Client, Playing

BUSY_SECONDS, IDLE_SECONDS = 2.0, 10.0
"""Between polls. A song that is skipped sooner may go unseen."""


class _Seen(NamedTuple):
    listener: Listener
    song: str
    at: float


class Poller:
    def __init__(
        self, audience: Audience, callers: Callers, clock: Callable[[], float] = time.time
    ) -> None:
        self._audience, self._callers, self._clock = audience, callers, clock
        self._client: Client | None = None
        self._seen: dict[tuple[str, str], _Seen] = {}
        self._polled = self._asked = -math.inf
        self._tell, self._stopping = Notices(), False
        self._wake, self._has_polled = threading.Event(), threading.Condition()
        self._begun = self._done = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping = True
            self._wake.set()
            thread.join(2)

    def catch_up(self, seconds: float = 2) -> None:
        """Wait for a new poll, though not for a server that hangs."""
        with self._has_polled:
            self._asked, wanted = self._clock(), self._begun + 1
            self._wake.set()
            self._has_polled.wait_for(lambda: self._done >= wanted, seconds)

    def _run(self) -> None:
        while not self._stopping:
            with self._has_polled:
                self._wake.clear()
                self._begun += 1
            try:
                self._poll()
            except SegueError as error:
                self._tell(f"Skips are not being learned. {error}")
                self._polled = -math.inf
                self._hang_up()  # The owner may connect again, with a new password.
            with self._has_polled:
                self._done += 1
                self._has_polled.notify_all()
            is_busy = self._seen or self._clock() - self._asked < 2 * PROMPTLY
            self._wake.wait(BUSY_SECONDS if is_busy and self._polled > 0 else IDLE_SECONDS)
        self._hang_up()

    def _poll(self) -> None:
        catalogue = self._audience.catalogue
        connection = catalogue.connection  # Once that is removed, its login is not used again.
        self._client = self._client or catalogue.library.server_client(connection)
        began, entries = self._clock(), self._client.now_playing()
        now = self._clock()
        if now - self._polled > PROMPTLY:  # Whole songs may have come and gone.
            self._forget(math.inf)
        # Two devices that go by one name would look like one that skips to and fro.
        players = Counter((entry.user, entry.player) for entry in entries)
        for entry in entries:
            # supysonic names no player, and lists whatever was fetched last, heard or not.
            if entry.user and entry.player and players[entry.user, entry.player] == 1:
                self._hear(entry, now)
            elif seen := self._seen.pop((entry.user, entry.player), None):
                _lose(seen)
        for seen in self._seen.values():
            if seen.at < now:
                self._stop(seen, now)
        self._forget(now - PROMPTLY)
        self._polled = began

    def _hear(self, entry: "Playing", now: float) -> None:
        audience, key = self._audience, (entry.user, entry.player)
        listener = audience.listener("plugin", *key)
        track, seen = audience.catalogue.track(entry.song), self._seen.get(key)
        relayed = (each for each in audience.listeners("relay") if each.account == listener.account)
        if track and any(each.is_playing(track, now) for each in relayed):
            return  # The relay has heard of it from the app itself.
        self._seen[key] = _Seen(listener, entry.song, now)
        if seen and seen.song == entry.song and entry.position is None:
            return  # Such an entry stays for as long as the song would last, whatever the app does.
        delay = max(now - self._polled, 60 * (entry.minutes_ago or 0) * (entry.position is None))
        state: State = "paused" if entry.paused else "playing"
        with listener.lock:
            if track and not (listener.on and listener.on.id == track.id):
                self._callers.began(listener, track, now)
            listener.hear(Report(entry.song, now, state, entry.position, delay=delay), track)

    def _stop(self, seen: _Seen, now: float) -> None:
        with seen.listener.lock:
            seen.listener.hear(Report(seen.song, now, "stopped"), seen.listener.on)

    def _forget(self, before: float) -> None:
        """A player that is no longer listed has fallen silent, which is no verdict."""
        for key in [key for key, seen in self._seen.items() if seen.at < before]:
            _lose(self._seen.pop(key))

    def _hang_up(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def _lose(seen: _Seen) -> None:
    with seen.listener.lock:
        seen.listener.lose_track()
