"""The table of seconds heard, against the page. Its song lasts 12 s, so all is to that scale."""

import pytest

from tests.heard import CASES, LENGTH, UNDO, each_case, perform
from tests.programs import eventually
from tests.web.listener import DECK, PLAYER, SOUNDING, Listener

TRACK, SCALE = 5, 12 / LENGTH

# It hurries, but slows down near the goal, so that a busy machine does not play on past it.
PLAY_TO = f"""async (goal) => {{
    const [deck, player] = [{DECK}, {PLAYER}];
    const {{ track }} = player;
    deck.play();
    while (player.track === track && (goal === null || deck.position < goal)) {{
        const audio = {SOUNDING};
        const rate = goal === null || goal - deck.position > 2 ? 4 : 1;
        if (audio) audio.playbackRate = goal !== null && goal - deck.position < 0.4 ? 0.5 : rate;
        await new Promise((done) => setTimeout(done, 10));
    }}
    deck.pause();
}}"""


class Page:
    def __init__(self, site, kind):
        self.site, self.listener, self.has_ended = site, Listener(site.open()), False
        if kind == "radio":
            self.listener.run(f"{PLAYER}.startRadio({{ seeds: [{{ id: 1 }}] }})")
            self.listener.run(f"{PLAYER}.jumpTo({{ id: {TRACK} }})")
        else:
            self.listener.play_list({"tracks": [{"id": TRACK}, {"id": 1}]})

    def play_to(self, second):
        self.has_ended = second == LENGTH
        self.listener.page.evaluate(PLAY_TO, None if self.has_ended else second * SCALE)

    def seek(self, second):
        self.listener.run(f"{DECK}.seek({second * SCALE})")

    def pause(self):
        self.listener.settle()

    def next(self):
        self.listener.run(f"{PLAYER}.{'refresh' if self.has_ended else 'skip'}()")

    def back(self):
        self.listener.run(f"{PLAYER}.undo()")

    def restart(self):
        self.listener.page.reload()
        self._await_track()

    def second_tab(self):
        self.listener = Listener(self.site.second_tab(self.listener.page))
        self._await_track()

    def outcome(self):
        plays = self.site.api("GET", "history")["plays"]
        [play] = [play for play in plays if play["track"]["id"] == TRACK]
        return play["verdict"], play["heard"] / SCALE

    def _await_track(self):
        eventually(lambda: self.listener.run(f"{PLAYER}.track?.id") == TRACK)


def check(site, kind, case):
    perform(page := Page(site, kind), case)
    assert page.outcome() == (case.verdict, pytest.approx(case.heard, abs=12))


@each_case
def test_each_second_counts_once(site, case):
    check(site, "radio", case)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if UNDO in case.steps])
def test_each_second_counts_once_in_a_list(site, name):
    check(site, "list", CASES[name])
