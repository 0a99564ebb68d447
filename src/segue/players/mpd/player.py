"""The loop that keeps a radio playing in MPD, through restarts."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import mpd

from segue.errors import SeedError
from segue.library import Library
from segue.players.mpd.connection import Client, Fields, MpdError, UnreachableError, connect
from segue.players.mpd.folder import music_folder
from segue.players.mpd.follower import Follower
from segue.players.mpd.note import Note
from segue.players.mpd.planner import Planner
from segue.players.mpd.queue import Queue
from segue.players.mpd.songs import Songs
from segue.radio.live import Radio
from segue.radio.starting import settle
from segue.store.candidates import ids_within
from segue.track import Seed

_LOOK_SECONDS = 0.5
_FIRST_LOOK_SECONDS = 0.05
_RETRY_SECONDS = 0.5


class Player:
    """`options` are those of `Library.radio`. With no seed, the song that plays is the seed.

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
        self._seeds = [library.track(seed) for seed in seeds]
        self._unlike = [library.track(seed) for seed in unlike]
        self._first = next((seed for seed in self._seeds[:1] if seed.id), None)
        self._current = self._first
        self._note = Note(library.catalog.store)
        self._stopping = False
        self.radio: Radio | None = None

    def run(self) -> None:
        """Play until `stop` or an interrupt. Then take the waiting songs out of the queue."""
        store, station = self._library.catalog.store, self._options.get("station")
        settings = settle(store, **self._options)
        track_ids = self._library.catalog.space(settings.method).ids.tolist()
        client = connect(self._environment)
        try:
            folder = music_folder(client, store, track_ids, self._music_dir)
            self._songs = Songs(store, folder)
            self._beyond_mpd = set(track_ids).difference(ids_within(store.database, folder))
            if self._seeds or (station and store.stations.find(station)):
                self._tune_in(self._seeds)
            self._play(client)
        except mpd.CommandError as error:
            raise MpdError(f"MPD refused to go on: {error.msg or error}.") from error
        except mpd.MPDError as error:
            raise MpdError(f"Lost MPD: {error}.") from error
        finally:
            client.disconnect()

    def stop(self) -> None:
        """Make `run` return soon. It may be called from another thread, or a signal handler."""
        self._stopping = True

    def _play(self, client: Client) -> None:
        queue = Queue(client, self._songs)
        queue.waiting = self._note.read()
        while True:
            try:
                queue.reconnect(client)
                self._follow(client, queue)
                queue.drop(queue.waiting.copy())
                self._note.write(queue.waiting)
                return
            except mpd.ConnectionError:
                self._say("Lost MPD. Waiting for it to come back.")
            finally:
                client.disconnect()
            if not (again := self._reconnect()):
                return
            client, self._wait, self._first = again, True, None

    def _reconnect(self) -> Client | None:
        while not self._stopping:
            time.sleep(_RETRY_SECONDS)
            with suppress(UnreachableError):
                client = connect(self._environment)
                self._say("MPD is back.")
                return client
        return None

    def _follow(self, client: Client, queue: Queue) -> None:
        if not (radio := self.radio or self._radio_from_song(client)):
            return
        follower = Follower(client, self._songs, queue, radio, self._say)
        planner = Planner(client, queue, radio, self._say, self._first)
        follower.join(*_look(client), self._current)
        if not follower.hearing and self._wait:
            self._say("Waiting for a song to play in MPD.")
        elif not follower.hearing:
            planner.start()
        while not self._stopping:
            status, song, now = _look(client)
            follower.look(status, song, now)
            hearing = follower.hearing
            planner.look(hearing, status, now)
            self._note.write(queue.waiting)
            self._current = hearing.track if hearing else None
            unproven = hearing and hearing.playing and not hearing.sounded
            client.wait(_FIRST_LOOK_SECONDS if unproven else _LOOK_SECONDS)

    def _radio_from_song(self, client: Client) -> Radio | None:
        tried: str | None = ""
        while not self._stopping:
            status, song, _ = _look(client)
            playing = song["file"] if song and status["state"] != "stop" else None
            if playing != tried:
                tried = playing
                if playing and self._tune_in_to(song):
                    return self.radio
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
        return self.radio is not None

    def _tune_in(self, seeds: Sequence[Seed]) -> None:
        radio = self._library.radio(seeds, unlike=self._unlike, history=True, **self._options)
        radio.pass_over(*self._beyond_mpd)
        self.radio = radio


def _look(client: Client) -> tuple[Fields, Fields, float]:
    status, song = client.together(("status",), ("currentsong",))
    return status, song, time.monotonic()
