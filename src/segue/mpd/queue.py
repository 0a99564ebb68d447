"""The radio's own songs in MPD's queue. No other song is ever moved or removed."""

import json
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from segue.mpd.client import NO_SUCH_THING, CommandError, Fields, MpdClient
from segue.mpd.songs import Songs
from segue.paths import replacing
from segue.store import Store
from segue.track import Track

# The radio's own songs in MPD's queue. No other song is ever moved or removed.

AHEAD = 2
KEPT_BEHIND = 100
_STRAYS_WITHIN = 1000


class OutdatedError(Exception):
    """The listener changed the queue while the radio was making its choice."""


class QueuedSong(NamedTuple):
    song_id: str
    uri: str
    track: Track


class MpdQueue:
    def __init__(self, client: MpdClient, songs: Songs) -> None:
        self._client, self.songs = client, songs
        self.waiting: list[QueuedSong] = []
        self._played: deque[QueuedSong] = deque()
        self.unwanted: set[int] = set()
        """The tracks that the listener has taken out."""

        self.strays: set[str] = set()
        """Songs that a killed radio of another library seems to have left. They are no picks."""

    def reconnect(self, client: MpdClient) -> None:
        """Find the waiting songs again. A restart changes their ids but keeps their priorities."""
        self._client, found = client, []
        for entry in self.waiting:
            songs = client.songs("playlistfind", "file", entry.uri)
            ours = [song for song in songs if _has_radios_priority(song)]
            found += [
                entry._replace(song_id=s["id"]) for s in ours if self.songs.names(s, entry.track)
            ][-1:]
        self.waiting = list(dict.fromkeys(found))
        self._played.clear()
        end = int(client.run("status")["playlistlength"])
        last = client.songs("playlistinfo", f"{max(0, end - _STRAYS_WITHIN)}:") if end else []
        self.strays = {song["id"] for song in last if _has_radios_priority(song)}

    def begin(self, song_id: str) -> Track | None:
        """Note that a song has begun, and return its track if it was one of those waiting."""
        entry = next((each for each in self.waiting if each.song_id == song_id), None)
        if entry is None:
            return None
        self.waiting.remove(entry)
        self._played.append(entry)
        if len(self._played) > KEPT_BEHIND:
            self._remove(self._played.popleft())
        return entry.track

    def wait_again(self, song_id: str) -> None:
        if self._played and self._played[-1].song_id == song_id:
            self.waiting.insert(0, self._played.pop())

    def deleted(self) -> list[Track]:
        """Return, once, the waiting tracks that someone else has taken out of the queue."""
        gone = [entry for entry in self.waiting if not self._client.song(entry.song_id)]
        self.waiting = [entry for entry in self.waiting if entry not in gone]
        for entry in gone:
            # MPD itself takes out a song whose file has gone, and that may come back.
            with suppress(CommandError):
                self._client.run("lsinfo", entry.uri)
                self.unwanted.add(entry.track.id)
        return [entry.track for entry in gone]

    def hold(self, tracks: list[Track], current_id: str | None) -> Track | None:
        """Make these the waiting tracks, after all of the listener's.

        If MPD cannot take one of them, stop there and return it. Raise OutdatedError if the
        current song or a waiting one has been taken out of the queue.
        """
        kept = 0
        if self._is_last():
            for entry, track in zip(self.waiting, tracks, strict=False):
                if entry.track.id != track.id:
                    break
                kept += 1
        stale = self.waiting[kept:]
        # Adding comes first, so that a press of Next never finds the queue at its end.
        refused = next((track for track in tracks[kept:] if not self._add(track, current_id)), None)
        self.drop(stale)
        for place, entry in enumerate(self.waiting):
            # Priorities put them next, and in order, under random.
            song, priority = self._client.song(entry.song_id), max(1, AHEAD - place)
            if song and int(song.get("prio", 0)) != priority:
                with suppress(CommandError):
                    self._client.run("prioid", priority, entry.song_id)
        return refused

    def drop(self, entries: list[QueuedSong]) -> None:
        """Remove waiting songs, except one that has just begun."""
        for entry in entries:
            if self._remove(entry):
                self.waiting.remove(entry)

    def _is_last(self) -> bool:
        status = self._client.run("status")
        end = int(status["playlistlength"])
        places = [int((self._client.song(e.song_id) or {}).get("pos", -1)) for e in self.waiting]
        return status["random"] == "1" or places == list(range(end - len(places), end))

    def _add(self, track: Track, current_id: str | None) -> bool:
        # A listener who has just cleared the queue must not find a song in it.
        expected = filter(None, [current_id, *(entry.song_id for entry in self.waiting)])
        guards = [("playlistid", song_id) for song_id in expected]
        for address in self.songs.addresses(track):
            try:
                song_id = self._client.together(*guards, ("addid", address.uri))[-1]["id"]
            except CommandError as error:
                if error.code != NO_SUCH_THING:
                    raise
                if error.command != "addid":
                    raise OutdatedError from error
                continue
            self.waiting.append(QueuedSong(song_id, address.uri, track))
            if address.range:
                with suppress(CommandError):  # It has begun or gone already.
                    self._client.run("rangeid", song_id, address.range)
            # MPD may count a sheet's tracks in another way.
            if (song := self._client.song(song_id)) is None or self.songs.names(song, track):
                return True
            self.drop(self.waiting[-1:])
        return False

    def _remove(self, entry: QueuedSong) -> bool:
        # MPD refuses to move the current song next to itself, and then does not delete it either.
        # Asking first whether it is current would leave a moment in which it could become so.
        guard = (
            []
            if self._client.run("status")["state"] == "stop"
            else [("moveid", entry.song_id, "+0")]
        )
        try:
            self._client.together(*guard, ("deleteid", entry.song_id))
        except CommandError:
            return not self._client.song(entry.song_id)
        return True


def _has_radios_priority(song: Fields) -> bool:
    return 0 < int(song.get("prio", 0)) <= AHEAD


# The radio's songs, saved so that the next radio knows those of a killed one.


class Left(NamedTuple):
    """What an earlier radio has left."""

    waiting: list[QueuedSong]
    own_ids: frozenset[int] = frozenset()
    """Its current and waiting tracks, if it played the same station."""

    seconds: float = 0
    """How long ago its current song began, and so the most that any of these can have played."""


class SavedQueue:
    """It is only a hint: the queue checks each song's name and priority before it believes it."""

    def __init__(self, store: Store, station: str | None) -> None:
        self._store, self._file = store, store.folder / "mpd-queue.json"
        self._station = station
        self._waiting: list[QueuedSong] | None = None
        self._current: Track | None = None
        self._began = time.time()

    def read(self) -> Left:
        try:
            station, current_id, began, noted = json.loads(self._file.read_bytes())
        except (OSError, ValueError):
            return Left([])
        by_ids = self._store.tracks.by_ids
        waiting = [QueuedSong("", uri, track) for uri, i in noted for track in by_ids([i])]
        if not station or station != self._station:
            return Left(waiting)
        own_ids = frozenset([current_id, *(entry.track.id for entry in waiting)])
        return Left(waiting, own_ids, max(0, time.time() - began))

    def write(self, waiting: list[QueuedSong], current: Track | None, heard: float = 0) -> None:
        if (waiting, current) == (self._waiting, self._current):
            return
        if current != self._current:
            self._began = time.time() - heard
        self._waiting, self._current = waiting.copy(), current
        noted = [(entry.uri, entry.track.id) for entry in waiting]
        with suppress(OSError), replacing(self._file) as file:
            file.write(
                json.dumps([self._station, current and current.id, self._began, noted]).encode()
            )
