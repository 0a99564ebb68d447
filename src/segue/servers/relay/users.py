"""Who is calling, and which songs the server lets them see."""

import asyncio
from base64 import b64decode
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlencode

from segue.errors import ServerError
from segue.servers.catalogue import Catalogue
from segue.servers.relay.protocol import LOGIN_PARAMETERS, Call, Node, envelope
from segue.servers.relay.proxy import Upstream, server_errors
from segue.track import Track

TIMEOUT = 10.0
"""Seconds for one small call."""

_REFUSED_LOGIN = {"40", "41", "42", "43", "44"}
_AT_ONCE = 6
_LENGTH_TOLERANCE = 5.0
# Navidrome knows a player by these, and what it says of a song depends on the player.
_SENT = {b"authorization", b"user-agent", b"via", b"x-nd-client-unique-id"}

T = TypeVar("T")


class RefusedLoginError(Exception):
    def __init__(self, answer: Node) -> None:
        self.answer = answer


def claimant(call: Call) -> str:
    """Return what tells one user's calls from another's before the server has been asked."""
    return claimed_name(call).casefold() or call.get("apiKey")


class Caller:
    """Asks the server things with the login of one call.

    Nothing is kept from call to call, so a changed password or right counts at once.
    """

    def __init__(self, upstream: Upstream, call: Call) -> None:
        self._upstream, self._call = upstream, call
        self.is_xml = call.get("f") not in ("json", "jsonp")
        self.name, self.app = "", call.get("c")
        self._login = {name: call.get(name) for name in LOGIN_PARAMETERS if name in call.parameters}
        self._headers = [
            (name, value)
            for name, value in upstream.request_headers(call.headers, call.peer)
            if name in _SENT or name.startswith(b"x-forwarded-")
        ]
        self._latest: Node | None = None
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def check(self, owner: str) -> bool:
        """Return whether the server takes the login, and learn the user's name as it spells it."""
        if not self._names_one_user():
            return False
        if "apiKey" in self._login:
            found = await self.get("tokenInfo", "tokenInfo")
            self.name = found["username"] if found else ""
        elif found := await self.get("getUser", "user", username=claimed_name(self._call)):
            self.name = found["username"]
            if self.name.casefold() != claimed_name(self._call).casefold():
                self.name = claimed_name(self._call)  # Some servers describe everyone alike.
        else:  # A server may answer a ping from anyone, so that is the last resort.
            answer = await self.ask("getMusicFolders") or await self.ask("ping")
            self.name = claimed_name(self._call) if answer and answer["status"] == "ok" else ""
        if self.name != owner and self.name.casefold() == owner.casefold():
            await self._distinguish_from(owner)
        return bool(self.name)

    async def ask(self, name: str, **parameters: str) -> Node | None:
        """Return the server's answer, or None if it has no such call. Raise ServerError."""
        call = self._call
        asked = {"v": call.get("v", "1.16.1"), "c": self.app, "f": "xml" if self.is_xml else "json"}
        form = urlencode(self._login | asked | parameters).encode()
        target, headers = self._upstream.base + f"/rest/{name}.view".encode(), self._headers
        if call.method == "POST":  # A login that the app kept out of addresses stays out.
            headers = [*headers, (b"content-type", b"application/x-www-form-urlencoded")]
        else:
            target, form = target + b"?" + form, b""
        async with self._slots, server_errors(TIMEOUT) as timeout:
            with self._upstream.extended_by_answers(timeout, TIMEOUT):
                response = await self._upstream.send(call.method, target, headers, form)
            try:
                data = await response.aread()
            finally:
                await response.aclose()
        if response.status_code in (502, 503, 504):
            raise ServerError(f"The music server is not working now (HTTP {response.status_code}).")
        answer = Node.parse(data, self.is_xml)
        if answer and (error := answer.child("error")) and error["code"] in _REFUSED_LOGIN:
            raise RefusedLoginError(answer)
        self._latest = answer or self._latest
        return answer

    async def get(self, name: str, part: str, **parameters: str) -> Node | None:
        """Return a part of the answer, or None if the server does not give it to this user."""
        answer = await self.ask(name, **parameters)
        return answer.child(part) if answer and answer["status"] == "ok" else None

    async def get_each(self, name: str, part: str, ids: list[str]) -> list[Node | None]:
        tasks = [asyncio.create_task(self.get(name, part, id=each)) for each in ids]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def envelope(self) -> Node:
        return envelope(self.is_xml, self._latest)

    def _names_one_user(self) -> bool:
        """Whether the call has just one login. Of two, servers differ in which they check."""
        call = self._call
        if any(len(set(call.parameters.get(name, []))) > 1 for name in LOGIN_PARAMETERS):
            return False
        if len(call.request.headers.getlist("authorization")) > 1:
            return False
        names = {call.get("u") or None, _basic_name(call)} - {None}
        return len(names) + ("apiKey" in self._login) == 1

    async def _distinguish_from(self, owner: str) -> None:
        """Mark the name as another user's if the server tells "Ann" from the owner "ann"."""
        answer = await self.ask("getUser", username=owner)
        found = answer.child("user") if answer else None
        error = answer.child("error") if answer else None
        if (found and found["username"] != self.name) or (error and error["code"] == "50"):
            self.name += " (another user)"


def claimed_name(call: Call) -> str:
    """Return the name that a caller gives, which proves nothing. With an API key it is empty."""
    return call.get("u") or _basic_name(call) or ""


def _basic_name(call: Call) -> str | None:
    kind, _, login = call.request.headers.get("authorization", "").partition(" ")
    if kind.lower() == "basic":
        with suppress(ValueError):
            return b64decode(login).decode().partition(":")[0]
        return "\0"  # Nobody, and so not the user that the call names besides.
    return None


class UserCatalogue:
    """The songs that a caller may see, as the server describes them to that caller.

    It is made in the event loop, for one call, and used from the thread that works on the answer.
    """

    def __init__(self, catalogue: Catalogue, caller: Caller) -> None:
        self.catalogue, self.caller = catalogue, caller
        self.songs: dict[int, Node] = {}
        """By track, those that have been admitted."""

        self._loop = asyncio.get_running_loop()

    def wait(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def admit(self, tracks: list[Track]) -> list[Track]:
        """Return the tracks that the caller may see. Each may be several songs, some hidden."""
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
            self.catalogue.request_resync()
        elif self.is_track(song, track):
            self.songs[track.id] = song
            return track
        return None

    def is_track(self, song: Node, track: Track) -> bool:
        """Whether a song is still that track: its number may have gone to another since."""
        seconds = float(song["duration"]) if song["duration"].isdecimal() else 0
        is_named = not track.title or song["title"].casefold() == track.title.casefold()
        if is_named or not seconds or abs(seconds - track.duration) <= _LENGTH_TOLERANCE:
            return True
        self.catalogue.request_resync()
        return False
