"""Ways to listen to a song of 200 s, and what every player must make of each.

A step is a stretch that plays, after a seek if need be, or else an interruption. A song that has
not reached its end after the last step is left with Next.
"""

from typing import NamedTuple

import pytest

import segue
from tests.music import song, write
from tests.sharing import built_once

LENGTH = 200

PAUSE = "pause"
RESTART = "restart"
"""The page is reloaded, or the connection or Segue itself starts again."""

UNDO = "undo"
"""Next is pressed, and taken back."""

SECOND_TAB = "second tab"
"""The page goes on in another tab. For other players, that is a pause."""


class Case(NamedTuple):
    steps: list
    verdict: str | None
    heard: float


CASES = {
    "straight through": Case([(0, 200)], "accepted", 200),
    "left early": Case([(0, 40)], "skipped", 40),
    "left half way": Case([(0, 130)], None, 130),
    "left near the end": Case([(0, 176)], "accepted", 176),
    "the start four times": Case([(0, 40)] * 4, "skipped", 40),
    "most of it twice": Case([(0, 120), (0, 120)], None, 120),
    "a seek forward": Case([(0, 20), (140, 160)], "skipped", 40),
    "a seek back, and on": Case([(0, 100), (60, 176)], "accepted", 176),
    "the second half first": Case([(0, 10), (100, 176), (10, 100)], "accepted", 176),
    "overlaps": Case([(0, 50), (30, 70), (20, 60), (40, 80)], "skipped", 80),
    "a seek to the end": Case([(0, 20), (180, 200)], None, 40),
    "a pause, then a skip": Case([(0, 30), PAUSE, (30, 60)], "skipped", 60),
    "a pause, then the end": Case([(0, 30), PAUSE, (30, 200)], "accepted", 200),
    "on after a restart": Case([(0, 90), RESTART, (90, 176)], "accepted", 176),
    "again after a restart": Case([(0, 120), RESTART, (0, 120)], None, 120),
    "a seek before a restart": Case([(0, 20), (80, 110), RESTART, (110, 180)], None, 120),
    "on after an undo": Case([(0, 80), UNDO, (80, 176)], "accepted", 176),
    "again after an undo": Case([(0, 70), UNDO, (0, 70)], "skipped", 70),
    "on in a second tab": Case([(0, 80), SECOND_TAB, (80, 176)], "accepted", 176),
    "again in a second tab": Case([(0, 70), SECOND_TAB, (0, 70)], "skipped", 70),
}

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def perform(player, case):
    """Take a case's steps on a player that has just begun the song."""
    position = 0
    for step in case.steps:
        if step == UNDO:
            player.next()
            player.back()
            position = None
        elif step == RESTART:
            player.restart()
        elif step == SECOND_TAB and hasattr(player, "second_tab"):
            player.second_tab()
        elif step in (PAUSE, SECOND_TAB):
            player.pause()
        else:
            if step[0] != position:
                player.seek(step[0])
            player.play_to(position := step[1])
    player.next()


def outcome(library):
    """Return the verdict on the long song, and its seconds heard."""
    [play] = [play for play in library.history() if play.track.title == "long"]
    return play.verdict, play.heard


@pytest.fixture(scope="session")
def shelf_folder(tmp_path_factory):
    """In place of the usual shelf: three songs, of which "long" lasts 200 s."""
    return built_once(tmp_path_factory, "long song", _fill)


def _fill(folder):
    for seed, (title, seconds) in enumerate({"first": 12, "long": LENGTH, "next": 12}.items()):
        samples = song("organ", seed, seconds, 22050)
        write(folder / "music" / f"{title}.flac", samples, 22050, title=title, artist=title)
    with segue.Library(folder / "library") as library:
        library.add(folder / "music", jobs=1)
