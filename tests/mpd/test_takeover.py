"""Two radios and one real MPD."""

import os
import shutil
import signal
import subprocess
from contextlib import closing, contextmanager

import pytest

from segue import Library
from segue.mpd.client import connect
from segue.mpd.queue import Claim, TakenOverError
from tests.programs import SEGUE, eventually


@pytest.fixture
def other(analysed, tmp_path):
    with Library(shutil.copytree(analysed / "library", tmp_path / "other")) as library:
        yield library


@contextmanager
def radio_process(listener, library, *arguments):
    """Yield a radio that has queued its songs."""
    command = [*SEGUE, "--library", library.folder, "radio", "--mpd", *arguments]
    environment = os.environ | {"MPD_HOST": str(listener.server.socket)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as radio:
        try:
            next(line for line in radio.stdout if line.startswith("Next"))
            yield radio
        finally:
            radio.kill()


def likes(library):
    return [play.track.title for play in library.history() if play.verdict == "accepted"]


def skip_on(listener, times):
    for _ in range(times):
        listener.press("next")


@pytest.mark.parametrize("same_library", [True, False])
def test_the_second_takes_over(listen, library, other, same_library):
    listener, firsts = listen(), library if same_library else other
    with radio_process(listener, firsts, "organ 0") as first:
        listener.tune_in("dance 0")
        assert first.wait(30) == 0
        assert first.stdout.read().endswith("Another radio has taken over this MPD.\n")
    assert listener.said("Took over")
    assert [uri[:5] for uri in listener.ahead()] == ["dance", "dance"]
    skip_on(listener, 3)
    assert likes(library) == likes(firsts) == []


def test_a_radio_that_leaves_at_once_was_taken_over_from_too(listen, monkeypatch):
    environment = {"MPD_HOST": str(listen().server.socket)}
    with closing(connect(environment)) as first, closing(connect(environment)) as second:
        assert not Claim().make(first)
        ask = second.together

        def ask_and_let_it_leave(*commands):
            answers = ask(*commands)
            if commands[0][0] == "subscribe":
                first.close()
                eventually(lambda: len(second.values("channels")) == 2)
            return answers

        monkeypatch.setattr(second, "together", ask_and_let_it_leave)
        assert Claim().make(second)


def test_a_killed_radio_of_another_library_neither_blocks_nor_leaves_picks(listen, other):
    listener = listen()
    with radio_process(listener, other, "organ 0"):
        left = listener.ahead()
    listener.tune_in("dance 0")
    assert not listener.said("Took over")
    assert listener.ahead()[:2] == left
    skip_on(listener, 3)
    assert not listener.said("Your pick")
    assert listener.current().startswith("dance")


def test_a_suspended_radio_leaves_when_it_wakes(listen, library, other, monkeypatch):
    monkeypatch.setattr("segue.mpd.queue._TAKEOVER_SECONDS", 0.2)
    listener = listen()
    with radio_process(listener, other, "organ 0") as first:
        # It plans again as the song first sounds, and would finish that when it woke.
        eventually(lambda: float(listener.mpd.status()["elapsed"]) > 2)
        first.send_signal(signal.SIGSTOP)
        listener.tune_in("dance 0")
        skip_on(listener, 1)
        listener.press("pause", 1)
        queue, plays = listener.server.queue(), other.history()
        first.send_signal(signal.SIGCONT)
        assert first.wait(30) == 0
    assert (listener.server.queue(), other.history()) == (queue, plays)


def test_a_radio_that_was_cut_off_gives_way_to_a_newer_one(listener):
    client = connect({"MPD_HOST": str(listener.server.socket)})
    with pytest.raises(TakenOverError):
        Claim().renew(client)
    client.close()
    listener.settle()
    assert not listener.running.done()


@pytest.mark.parametrize(
    ("seeds", "station", "is_judged"),
    [((), "evening", True), (("dance 0",), "evening", False), ((), "morning", False)],
)
def test_a_station_judges_the_song_that_it_was_playing_when_killed(
    listen, library, seeds, station, is_judged
):
    library.radio("organ 0", station="evening")
    library.radio("dance 1", station="morning")
    listener = listen()
    with radio_process(listener, library, "--station", "evening"):
        listener.mpd.pause(1)
        eventually(lambda: (library.folder / "mpd-queue.json").exists())
        song = listener.current()
    listener.tune_in(*seeds, station=station)
    listener.press("play")
    listener.press("next")
    assert listener.verdicts() == ({song: "skipped"} if is_judged else {})
