"""A relay in this process, and apps that play through it. They set the relay's clock."""

import socket
import time
from contextlib import contextmanager

import httpx

from segue.servers.relay.app import relaying
from tests.servers.real import USERS


class Clock:
    def __init__(self):
        self.now, self.tick = time.time(), 0

    def __call__(self):
        self.now += self.tick
        return self.now


class Front:
    """What Segue holds for one server. `syncs` counts those that it has asked for."""

    def __init__(self, library, clock=None):
        self.library, self.clock, self.syncs = library, clock or Clock(), 0
        self.http = httpx.Client(trust_env=False, timeout=120)
        self.forget()

    def forget(self):
        self.registry = self.library.servers.apps(None, self.library.sessions, self._sync)

    @contextmanager
    def listening(self, start=relaying, *arguments):
        with socket.create_server(("127.0.0.1", 0)) as listening:
            listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.port = listening.getsockname()[1]
            self.url = f"http://127.0.0.1:{self.port}"
            with start(self.registry, listening, *arguments, self.clock) as self.started:
                yield self

    def plays(self, user="owner"):
        """Return a user's history, as titles with verdicts."""
        plays = self.library.sessions.history(account=self.registry.account(user))
        return [(play.track.title, play.verdict) for play in plays]

    def _sync(self, connection):
        self.syncs += 1


class App:
    """It says when a song begins, and scrobbles one that is heard out."""

    def __init__(self, front, name="some app", user="owner", password=None):
        self.front, self.headers = front, {}
        self.login = {"u": user, "p": password or USERS[user.lower()], "v": "1.12.0", "c": name}

    def get(self, call, **parameters):
        url = f"{self.front.url}/rest/{call}.view"
        return self.front.http.get(url, params=self.login | parameters, headers=self.headers)

    def answer(self, call, **parameters):
        return self.get(call, f="json", **parameters).json()["subsonic-response"]

    def call(self, call, **parameters):
        answer = self.answer(call, **parameters)
        assert answer["status"] == "ok", answer
        return answer

    def similar(self, its_id, count, call="getSimilarSongs2"):
        return self.call(call, id=its_id, count=count)["s" + call[4:]].get("song", [])

    def begin(self, song, then=0):
        self.call("scrobble", id=song["id"], submission="false")
        self.wait(then)

    def hear_out(self, song):
        self.begin(song)
        self.leave(song, is_liked=True)

    def leave(self, song, is_liked):
        self.wait(song["duration"] * (1 if is_liked else 0.2))
        if is_liked:
            self.call("scrobble", id=song["id"])

    def report(self, song, state, seconds, then=0):
        position = round(1000 * seconds)
        self.call(
            "reportPlayback", mediaId=song["id"], mediaType="song", state=state, positionMs=position
        )
        self.wait(then)

    def wait(self, seconds):
        self.front.clock.now += seconds

    def listen(self, seed, likes, *, count=25, by="id"):
        """Yield each song of an endless queue that is refilled when its last song begins."""
        queue, place = [seed], 0
        while place < len(queue):
            song, place = queue[place], place + 1
            self.begin(song)
            if place == len(queue):
                queued = {each["id"] for each in queue}
                queue += [it for it in self.similar(song[by], count) if it["id"] not in queued]
            yield song
            self.leave(song, likes(song))


def titles(songs):
    return [song["title"] for song in songs]


def style(song):
    return song["title"].rstrip("0123456789")
