"""One radio at a time in an MPD. The newest takes over.

Radios speak over MPD's channels, so this holds across libraries and machines. A channel ends with
its subscriber's connection, so a radio that has crashed leaves nothing behind.
"""

import os
import time

from segue.mpd.client import Client, Fields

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

    def make(self, client: Client) -> bool:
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

    def renew(self, client: Client) -> None:
        """On a new connection, give way to a radio that has started meanwhile."""
        if self._others(client):
            raise TakenOverError(may_tidy=False)
        self.make(client)

    def look(self, client: Client) -> tuple[Fields, Fields]:
        """Return MPD's status and its song, unless they may be the work of another radio."""
        status, song = client.together(("status",), ("currentsong",))
        if "leave" in (said := self._messages(client)):
            raise TakenOverError(may_tidy="playing" not in said)
        return status, song

    def _messages(self, client: Client) -> set[str]:
        messages = (text.partition(" ") for text in client.values("readmessages"))
        return {word for word, _, sender in messages if sender != self._own}

    def _others(self, client: Client) -> set[str]:
        radios = {name for name in client.values("channels") if name.startswith(f"{_ALL}.")}
        return radios - self._displaced - {self._own}
