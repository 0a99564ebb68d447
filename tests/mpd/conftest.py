import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from segue.mpd.client import MpdClient
from segue.mpd.monitor import PACED_SECONDS
from segue.mpd.radio import Planner
from tests.mpd_server import running_mpd
from tests.programs import eventually
from tests.stations import *  # noqa: F403


class Listener:
    """Someone at an MPD client, with a radio running beside it."""

    def __init__(self, library, server, stack):
        self.library, self.server, self._stack = library, server, stack
        self.lines, self.looks = [], 0

    @property
    def mpd(self):
        return self.server.client

    def play(self, *uris):
        first, *_ = [self.mpd.addid(uri) for uri in uris]
        self.mpd.playid(first)

    def tune_in(self, *seeds, **options):
        options.setdefault("environment", {"MPD_HOST": str(self.server.socket)})
        self.player = self.library.mpd.radio(seeds, self.lines.append, **options)
        self.running = self._stack.enter_context(ThreadPoolExecutor(1)).submit(self.player.run)
        self._stack.callback(self.player.stop)
        self.settle()

    def tune_out(self):
        self.player.stop()
        self.running.result()

    def settle(self):
        """Wait until the radio has seen what was done, and has heard the song sound."""
        self._await_look()
        for pause in (0, PACED_SECONDS):
            self._await_sound(pause)
            self._await_look()

    def _await_sound(self, pause):
        if self.mpd.status()["state"] == "play":
            time.sleep(pause)
        before = self.mpd.status()
        if before["state"] == "play":
            eventually(lambda: self.mpd.status().get("elapsed") != before["elapsed"])

    def _await_look(self):
        enough = self.looks + 2
        eventually(lambda: self.looks >= enough or self.running.done())
        if self.running.done():
            self.running.result()

    def press(self, button, *arguments):
        getattr(self.mpd, button)(*arguments)
        self.settle()

    def hear(self, seconds):
        """Pause as if the song had played up to there, without the wait."""
        self.press("pause", 1)
        self.press("seekcur", seconds)
        self.progress._stretches = ((0, seconds),)
        self.settle()

    def hear_out(self):
        before = self.mpd.status()["songid"]
        self.hear(11.8)
        self.mpd.pause(0)
        eventually(lambda: self.mpd.status().get("songid") != before)
        self.settle()

    def current(self):
        return self.mpd.currentsong()["file"]

    def ahead(self):
        return self.server.queue()[int(self.mpd.status()["song"]) + 1 :]

    def verdicts(self):
        """Return the stored verdicts by MPD's name for each track, less the seeds."""
        return {
            str(step.track.path.relative_to(self.server.music)): step.verdict
            for step in self.library.history()
            if step.verdict not in (None, "seed")
        }

    def said(self, words):
        return [line for line in self.lines if words in line]


@pytest.fixture
def listen(library, analysed, monkeypatch):
    """Return a function that starts an MPD and gives its Listener."""
    wait, look = MpdClient.wait, Planner.look
    with ExitStack() as stack:

        def start(music=analysed / "music", **options):
            listener = Listener(library, stack.enter_context(running_mpd(music, **options)), stack)

            def counted_wait(client, seconds):
                listener.looks += 1
                return wait(client, min(seconds, 0.02))

            def noting_look(planner, progress, *rest):
                listener.progress = progress
                look(planner, progress, *rest)

            monkeypatch.setattr(MpdClient, "wait", counted_wait)
            monkeypatch.setattr(Planner, "look", noting_look)
            return listener

        yield start


@pytest.fixture
def listener(listen):
    """The radio began from an organ song, and is now playing the first of its own."""
    listener = listen()
    listener.play("organ/organ0.flac")
    listener.tune_in()
    listener.press("next")
    return listener
