"""The radio's own songs in MPD's queue, and its claim to be the only radio there.

No other song is ever moved or removed.
"""

import json
import os
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from segue.mpd.client import NO_SUCH_THING, CommandError, Fields, MpdClient
from segue.mpd.songs import Songs
from segue.paths import replacing
from segue.radio.verdicts import with_report
from segue.store import Store
from segue.store.sessions import Progress
from segue.track import Track

AHEAD = 2
KEPT_BEHIND = 100
_STRAYS_WITHIN = 1000

_CHANNEL = "segue.radio"
_TAKEOVER_SECONDS = 5
"""Seconds to wait for a radio to leave. One that is suspended finds the message when it wakes."""


class OutdatedError(Exception):
    """The listener changed the queue while the radio was making its choice."""


class QueuedSong(NamedTuple):
    song_id: str
    uri: str
    track: Track


class MpdQueue:
    """Adds, tracks and removes the songs that the radio has waiting."""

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

    def set_waiting(self, tracks: list[Track], current_id: str | None) -> Track | None:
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


class EarlierRadio(NamedTuple):
    """What an earlier radio has left."""

    waiting: list[QueuedSong]
    own: dict[int, Progress]
    """Its current and waiting tracks and what was heard of each, if it played the same station."""

    time: float
    """When that was so."""


class SavedQueue:
    """The radio's songs in a file, so that the next radio knows those of a killed one.

    It is only a hint: the queue checks each song's name and priority before it believes it.
    """

    def __init__(self, store: Store, station: str | None) -> None:
        self._store, self._file = store, store.folder / "mpd-queue.json"
        self._station = station
        self._written: object = None

    def read(self) -> EarlierRadio:
        try:
            station, current_id, written, noted, *rest = json.loads(self._file.read_bytes())
            seconds, stretches = rest or (0, ())  # Segue 0.2 wrote neither.
            stretches = [(float(start), float(end)) for start, end in stretches]
            own = {int(current_id or 0): with_report(Progress(), float(seconds), None, stretches)}
            noted, written = [(str(uri), int(i)) for uri, i in noted], float(written)
        except (OSError, ValueError, TypeError):
            return EarlierRadio([], {}, time.time())
        by_ids = self._store.tracks.by_ids
        waiting = [QueuedSong("", uri, track) for uri, i in noted for track in by_ids([i])]
        if not station or station != self._station:
            return EarlierRadio(waiting, {}, time.time())
        return EarlierRadio(waiting, {it.track.id: Progress() for it in waiting} | own, written)

    def write(
        self,
        waiting: list[QueuedSong],
        current_id: int,
        progress: Progress,
        *,
        is_last: bool = False,
    ) -> None:
        """Save the songs, unless the one change is that the current one has played on."""
        noted = [(entry.uri, entry.track.id) for entry in waiting]
        state = noted, current_id, [start for start, _ in progress.stretches]
        if state == self._written and not is_last:
            return
        self._written = state
        content = [
            self._station,
            current_id,
            time.time(),
            noted,
            progress.seconds,
            progress.stretches,
        ]
        with suppress(OSError), replacing(self._file) as file:
            file.write(json.dumps(content).encode())


class TakenOverError(Exception):
    """Another radio has started in this MPD."""

    def __init__(self, *, may_remove_songs: bool) -> None:
        self.may_remove_songs = may_remove_songs
        """Whether the new radio is still waiting, and has yet to touch the queue."""


class Claim:
    """Keeps to one radio at a time in an MPD. The newest takes over.

    Radios speak over MPD's channels, so this holds across libraries and machines. A channel ends
    with its subscriber's connection, so a radio that has crashed leaves nothing behind.
    """

    def __init__(self) -> None:
        self._own = f"{_CHANNEL}.{os.urandom(6).hex()}"
        self._displaced: set[str] = set()

    def make(self, client: MpdClient) -> bool:
        """Have any other radio leave. Return whether there was one."""
        earlier = self._others(client)  # One may be gone as soon as it is asked.
        # In one step, so that of two radios that start at once, just the earlier hears the other.
        client.together(
            ("subscribe", self._own),
            ("subscribe", _CHANNEL),
            ("sendmessage", _CHANNEL, f"leave {self._own}"),
        )
        others, deadline = earlier | self._others(client), time.monotonic() + _TAKEOVER_SECONDS
        while self._others(client) and time.monotonic() < deadline:
            if "leave" in self._messages(client):
                raise TakenOverError(may_remove_songs=False)
            time.sleep(0.05)
        self._displaced |= others
        client.run("sendmessage", _CHANNEL, f"playing {self._own}")
        return bool(others)

    def renew(self, client: MpdClient) -> None:
        """On a new connection, give way to a radio that has started meanwhile."""
        if self._others(client):
            raise TakenOverError(may_remove_songs=False)
        self.make(client)

    def look(self, client: MpdClient) -> tuple[Fields, Fields]:
        """Return MPD's status and its song, unless they may be the work of another radio."""
        status, song = client.together(("status",), ("currentsong",))
        if "leave" in (said := self._messages(client)):
            raise TakenOverError(may_remove_songs="playing" not in said)
        return status, song

    def _messages(self, client: MpdClient) -> set[str]:
        messages = (text.partition(" ") for text in client.values("readmessages"))
        return {word for word, _, sender in messages if sender != self._own}

    def _others(self, client: MpdClient) -> set[str]:
        radios = {name for name in client.values("channels") if name.startswith(f"{_CHANNEL}.")}
        return radios - self._displaced - {self._own}
