"""The radio in MPD, steered by the ordinary buttons of any client."""

import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.errors import SeedError
from segue.mpd.client import Fields, LostError, MpdClient, MpdError, connect
from segue.mpd.monitor import PlaybackMonitor
from segue.mpd.planner import Planner
from segue.mpd.queue import MpdQueue, SavedQueue
from segue.mpd.rescanner import Rescanner
from segue.mpd.songs import Songs, music_folder
from segue.mpd.stickers import has_stickers, read_stickers
from segue.radio.manager import SessionManager
from segue.radio.session import Session
from segue.selection.filters import FILTERS
from segue.selection.seeds import resolve
from segue.track import Seed, Track

# One radio at a time in an MPD. The newest takes over.
# Radios speak over MPD's channels, so this holds across libraries and machines. A channel ends with
# its subscriber's connection, so a radio that has crashed leaves nothing behind.

_ALL = "segue.radio"
_PATIENCE = 5
"""Seconds to wait for a radio to leave. One that is suspended finds the message when it wakes."""


class TakenOverError(Exception):
    def __init__(self, *, may_tidy: bool) -> None:
        self.may_tidy = may_tidy
        """Whether the new radio is still waiting, and has yet to touch the queue."""


class Claim:
    def __init__(self) -> None:
        self._own = f"{_ALL}.{os.urandom(6).hex()}"
        self._displaced: set[str] = set()

    def make(self, client: MpdClient) -> bool:
        """Have any other radio leave. Return whether there was one."""
        earlier = self._others(client)  # One may be gone as soon as it is asked.
        # In one step, so that of two radios that start at once, just the earlier hears the other.
        client.together(
            ("subscribe", self._own),
            ("subscribe", _ALL),
            ("sendmessage", _ALL, f"leave {self._own}"),
        )
        others, deadline = earlier | self._others(client), time.monotonic() + _PATIENCE
        while self._others(client) and time.monotonic() < deadline:
            if "leave" in self._messages(client):
                raise TakenOverError(may_tidy=False)
            time.sleep(0.05)
        self._displaced |= others
        client.run("sendmessage", _ALL, f"playing {self._own}")
        return bool(others)

    def renew(self, client: MpdClient) -> None:
        """On a new connection, give way to a radio that has started meanwhile."""
        if self._others(client):
            raise TakenOverError(may_tidy=False)
        self.make(client)

    def look(self, client: MpdClient) -> tuple[Fields, Fields]:
        """Return MPD's status and its song, unless they may be the work of another radio."""
        status, song = client.together(("status",), ("currentsong",))
        if "leave" in (said := self._messages(client)):
            raise TakenOverError(may_tidy="playing" not in said)
        return status, song

    def _messages(self, client: MpdClient) -> set[str]:
        messages = (text.partition(" ") for text in client.values("readmessages"))
        return {word for word, _, sender in messages if sender != self._own}

    def _others(self, client: MpdClient) -> set[str]:
        radios = {name for name in client.values("channels") if name.startswith(f"{_ALL}.")}
        return radios - self._displaced - {self._own}


# The loop that keeps a radio playing in MPD, through restarts.

_LOOK_SECONDS = 0.5
_FIRST_LOOK_SECONDS = 0.05
_RETRY_SECONDS = 0.5


class Player:
    """`options` are those of `Library.listen`. With no seed, the song that plays is the seed.

    A stopped MPD is started if there is a seed, a filter or a stored station, unless told to
    `wait`. A radio that plays in the same MPD is taken over from.
    """

    def __init__(
        self,
        indexes: IndexCache,
        sessions: SessionManager,
        seeds: Sequence[Seed],
        say: Callable[[str], None],
        *,
        music_dir: Path | None = None,
        wait: bool = False,
        unlike: Sequence[Seed] = (),
        environment: Mapping[str, str] = os.environ,
        **options: Any,
    ) -> None:
        self._indexes, self._store, self._sessions = indexes, indexes.store, sessions
        self._say, self._options = say, options
        self._music_dir, self._wait, self._environment = music_dir, wait, environment
        self._seeds, self._unlike = seeds, unlike
        # A bad seed is refused before MPD is touched.
        named = [resolve(self._store, seed).anchors for seed in (*seeds, *unlike)]
        self._openers = named[0] if seeds else []
        self._first: Track | None = None
        self._judged: frozenset[int] = frozenset()
        self._unseen = math.inf
        self._saved_queue = SavedQueue(self._store, options.get("station"))
        self._claim = Claim()
        self._stopping = False
        self.session: Session | None = None

    def run(self) -> None:
        """Play until `stop`, or until another radio starts. Then take the waiting songs out."""
        store, station = self._store, self._options.get("station")
        self._sessions.check(**self._options)
        client = connect(self._environment)
        try:
            self._songs = Songs(store, music_folder(client, store, self._music_dir))
            self._read_stickers(client)
            if self._seeds or (station and self._sessions.has_station(station)):
                self._tune_in(self._seeds)
            self._rescanner = Rescanner(self._indexes, self._songs.folder, self._say)
            with closing(self._rescanner):
                self._play(client)
        except LostError as error:
            raise MpdError(f"Lost MPD: {error}.") from error
        finally:
            client.close()

    def stop(self) -> None:
        """Make `run` return soon. It may be called from another thread, or a signal handler."""
        self._stopping = True

    def _read_stickers(self, client: MpdClient) -> None:
        """It has a connection of its own, since the radio can do without it."""
        if has_stickers(client):
            try:
                with closing(connect(self._environment)) as own:
                    read_stickers(own, self._songs, self._store)
            except MpdError as error:
                self._say(f"Could not read MPD's stickers: {error}")

    def _play(self, client: MpdClient) -> None:
        queue, updated = MpdQueue(client, self._songs), None
        while True:
            try:
                self._take_mpd(client, queue, is_back=updated is not None)
                before, updated = updated, client.run("stats").get("db_update", "")
                if before not in (None, updated):
                    self._rescanner.request()
                self._follow(client, queue)
                self._tidy(queue)
                break
            except TakenOverError as error:
                if error.may_tidy:
                    self._tidy(queue)
                self._say("Another radio has taken over this MPD.")
                break
            except LostError:
                self._say("Lost MPD. Waiting for it to come back.")
            finally:
                client.close()
            if not (again := self._reconnect()):
                return
            client, self._wait, self._first, self._unseen = again, True, None, math.inf
        if self.session:
            self._sessions.end(self.session.id)

    def _take_mpd(self, client: MpdClient, queue: MpdQueue, *, is_back: bool) -> None:
        if is_back:
            self._claim.renew(client)
        else:
            if self._claim.make(client):
                self._say("Took over from the radio that was playing in this MPD.")
            left = self._saved_queue.read()
            queue.waiting = left.waiting
            if not self._seeds:  # To leave a song for a new seed says nothing of the song.
                self._judged, self._unseen = left.own_ids, left.seconds
        queue.reconnect(client)

    def _tidy(self, queue: MpdQueue) -> None:
        queue.drop(queue.waiting.copy())
        self._saved_queue.write(queue.waiting, self.session.track if self.session else None)

    def _reconnect(self) -> MpdClient | None:
        while not self._stopping:
            time.sleep(_RETRY_SECONDS)
            with suppress(LostError):
                client = connect(self._environment)
                self._say("MPD is back.")
                return client
        return None

    def _follow(self, client: MpdClient, queue: MpdQueue) -> None:
        if not (session := self.session or self._session_from_song(client)):
            return
        monitor = PlaybackMonitor(client, self._songs, queue, session, self._say)
        planner = Planner(client, queue, session, self._say, self._first)
        monitor.join(*self._look(client), self._judged, self._unseen)
        if not monitor.progress and self._wait:
            self._say("Waiting for a song to play in MPD.")
        elif not monitor.progress:
            planner.start()
        while not self._stopping:
            status, song, now = self._look(client)
            monitor.look(status, song, now)
            progress = monitor.progress
            if self._rescanner.has_finished():
                session.refresh(self._songs.out_of_reach() | queue.unwanted)
                planner.plan_again()
            planner.look(progress, status, now)
            current = progress.track if progress else None
            self._saved_queue.write(queue.waiting, current, float(status.get("elapsed", 0)))
            self._judged = frozenset([current.id] if current else [])
            unproven = progress and progress.playing and not progress.sounded
            self._idle(client, _FIRST_LOOK_SECONDS if unproven else _LOOK_SECONDS)

    def _session_from_song(self, client: MpdClient) -> Session | None:
        tried: str | None = ""
        while not self._stopping:
            status, song, _ = self._look(client)
            playing = song["file"] if song and status["state"] != "stop" else None
            if playing != tried:
                tried = playing
                if playing and self._tune_in_to(song):
                    return self.session
                if self._has_filters() and (playing or not self._wait):
                    self._tune_in([])
                    return self.session
                self._say("Waiting for a song to play in MPD.")
            self._rescanner.has_finished()
            self._idle(client, _LOOK_SECONDS)
        return None

    def _has_filters(self) -> bool:
        names = [name for name, option in FILTERS.items() if option.is_criterion]
        return any(self._options.get(name) not in (None, False, [], ()) for name in names)

    def _tune_in_to(self, song: Fields) -> bool:
        path = self._songs.folder / song["file"]
        if not (seed := self._songs.track(song) or (os.path.isfile(path) and path)):
            self._say(f"{song['file']} is not in the library.")
            return False
        try:
            self._tune_in([seed])
        except SeedError as error:
            self._say(str(error))
        return self.session is not None

    def _tune_in(self, seeds: Sequence[Seed]) -> None:
        session = self._sessions.start(seeds, unlike=self._unlike, **self._options)
        session.pass_over(*self._songs.out_of_reach())
        openers = (t for t in self._openers if t.id and session.verdict(t) == "seed")
        self._first = next(openers, None)
        self._judged = frozenset([self._first.id] if self._first else [])
        self.session = session

    def _look(self, client: MpdClient) -> tuple[Fields, Fields, float]:
        return *self._claim.look(client), time.monotonic()

    def _idle(self, client: MpdClient, seconds: float) -> None:
        if "database" in client.wait(seconds):
            self._rescanner.request()


# The radio in MPD, steered by the ordinary buttons of any client.
