"""The songs that a caller may see, as the server describes them to that caller."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from segue.servers.catalogue import Catalogue
from segue.servers.relay.caller import Caller
from segue.servers.relay.documents import Node
from segue.track import Track

_LENGTH_TOLERANCE = 5.0

T = TypeVar("T")


class Visible:
    """Made in the event loop, for one call, and used from the thread that works on the answer."""

    def __init__(self, catalogue: Catalogue, caller: Caller) -> None:
        self.catalogue, self.caller = catalogue, caller
        self.songs: dict[int, Node] = {}
        """By track, those that have been admitted."""

        self._loop = asyncio.get_running_loop()

    def wait(self, asking: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(asking, self._loop).result()

    def admit(self, tracks: list[Track]) -> list[Track]:
        """A track may be several songs, in folders of which the caller sees only some."""
        untried = self.catalogue.songs(tracks)
        while todo := [t for t in tracks if t.id not in self.songs and untried.get(t.id)]:
            ids = [untried[track.id].pop(0) for track in todo]
            songs = self.wait(self.caller.get_each("getSong", "song", ids))
            for track, song in zip(todo, songs, strict=True):
                if song and self.is_track(song, track):
                    self.songs[track.id] = song
        return [track for track in tracks if track.id in self.songs]

    def track(self, its_id: str) -> Track | None:
        """Return the track of a song, if Segue knows it and the caller may see it."""
        if not (song := self.wait(self.caller.get("getSong", "song", id=its_id))):
            return None
        if not (track := self.catalogue.track(its_id)):
            self.catalogue.doubt()
        elif self.is_track(song, track):
            self.songs[track.id] = song
            return track
        return None

    def is_track(self, song: Node, track: Track) -> bool:
        """A server that numbers its songs may have given the number to another since the sync."""
        seconds = int(song["duration"]) if song["duration"].isdecimal() else 0
        is_named = not track.title or song["title"].casefold() == track.title.casefold()
        if is_named or not seconds or abs(seconds - track.duration) <= _LENGTH_TOLERANCE:
            return True
        self.catalogue.doubt()
        return False
