"""The loop that keeps a radio playing in MPD, through restarts."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from segue.errors import SeedError
from segue.library import Library
from segue.library.mpd.client import Client, Fields, LostError, MpdError
from segue.library.mpd.connection import connect
from segue.library.mpd.folder import music_folder
from segue.library.mpd.songs import Songs
from segue.library.types import Session
from segue.players.mpd.monitor import PlaybackMonitor
from segue.players.mpd.planner import Planner
from segue.players.mpd.queue import Queue
from segue.players.mpd.saved_queue import SavedQueue
from segue.track import Seed, Track

_LOOK_SECONDS = 0.5
_FIRST_LOOK_SECONDS = 0.05
_RETRY_SECONDS = 0.5


class Player:
    """`options` are those of `Library.listen`. With no seed, the song that plays is the seed.

    A stopped MPD is started if there is a seed or a stored station, unless told to `wait`.
    """

    def __init__(
        self,
        library: Library,
        seeds: Sequence[Seed],
        say: Callable[[str], None],
        *,
        music_dir: Path | None = None,
        wait: bool = False,
        unlike: Sequence[Seed] = (),
        environment: Mapping[str, str] = os.environ,
        **options: Any,
    ) -> None:
        self._library, self._say, self._options = library, say, options
        self._music_dir, self._wait, self._environment = music_dir, wait, environment
        self._seeds, self._unlike = seeds, unlike
        # A bad seed is refused before MPD is touched.
        named = [library.seed_tracks(seed) for seed in (*seeds, *unlike)]
        self._openers = named[0] if seeds else []
        self._first: Track | None = None
        self._current: Track | None = None
        self._saved_queue = SavedQueue(library)
        self._stopping = False
        self.session: Session | None = None

    def run(self) -> None:
        """Play until `stop` or an interrupt. Then take the waiting songs out of the queue."""
        library, station = self._library, self._options.get("station")
        library.check_radio(**self._options)
        client = connect(self._environment)
        try:
            self._songs = Songs(library, music_folder(client, library, self._music_dir))
            if self._seeds or (station and library.has_station(station)):
                self._tune_in(self._seeds)
            self._play(client)
        except LostError as error:
            raise MpdError(f"Lost MPD: {error}.") from error
        finally:
            client.close()

    def stop(self) -> None:
        """Make `run` return soon. It may be called from another thread, or a signal handler."""
        self._stopping = True

    def _play(self, client: Client) -> None:
        queue = Queue(client, self._songs)
        queue.waiting = self._saved_queue.read()
        while True:
            try:
                queue.reconnect(client)
                self._follow(client, queue)
                queue.drop(queue.waiting.copy())
                self._saved_queue.write(queue.waiting)
                if self.session:
                    self._library.end_session(self.session.id)
                return
            except LostError:
                self._say("Lost MPD. Waiting for it to come back.")
            finally:
                client.close()
            if not (again := self._reconnect()):
                return
            client, self._wait, self._first = again, True, None

    def _reconnect(self) -> Client | None:
        while not self._stopping:
            time.sleep(_RETRY_SECONDS)
            with suppress(LostError):
                client = connect(self._environment)
                self._say("MPD is back.")
                return client
        return None

    def _follow(self, client: Client, queue: Queue) -> None:
        if not (session := self.session or self._session_from_song(client)):
            return
        monitor = PlaybackMonitor(client, self._songs, queue, session, self._say)
        planner = Planner(client, queue, session, self._say, self._first)
        monitor.join(*_look(client), self._current)
        if not monitor.progress and self._wait:
            self._say("Waiting for a song to play in MPD.")
        elif not monitor.progress:
            planner.start()
        while not self._stopping:
            status, song, now = _look(client)
            monitor.look(status, song, now)
            progress = monitor.progress
            planner.look(progress, status, now)
            self._saved_queue.write(queue.waiting)
            self._current = progress.track if progress else None
            unproven = progress and progress.playing and not progress.sounded
            client.wait(_FIRST_LOOK_SECONDS if unproven else _LOOK_SECONDS)

    def _session_from_song(self, client: Client) -> Session | None:
        tried: str | None = ""
        while not self._stopping:
            status, song, _ = _look(client)
            playing = song["file"] if song and status["state"] != "stop" else None
            if playing != tried:
                tried = playing
                if playing and self._tune_in_to(song):
                    return self.session
                self._say("Waiting for a song to play in MPD.")
            client.wait(_LOOK_SECONDS)
        return None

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
        library = self._library
        session = library.listen(seeds, unlike=self._unlike, **self._options)
        session.pass_over(*self._songs.out_of_reach())
        openers = (t for t in self._openers if t.id and session.verdict(t) == "seed")
        self._first = self._current = next(openers, None)
        self.session = session


def _look(client: Client) -> tuple[Fields, Fields, float]:
    status, song = client.together(("status",), ("currentsong",))
    return status, song, time.monotonic()
