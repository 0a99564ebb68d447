"""Someone at the page, who listens and presses the player's buttons."""

import time

from playwright.sync_api import expect

from tests.programs import eventually
from tests.web.site import await_rest

# Songs crawl, so that none ends by itself while a busy machine runs a test.
CRAWL = """addEventListener("play", ({ target }) => (target.playbackRate = 0.1), true)"""
SOUNDING = "[...document.querySelectorAll('audio')].find((audio) => !audio.paused)"
ROUTED = "document.body.classList.contains('expanded') === (location.hash === '#playing')"
PLAYER = "(await import('/static/player/player.js')).player"
DECK = "(await import('/static/player/deck.js')).deck"


class Listener:
    def __init__(self, page):
        self.page, self.title = page, page.locator("#title")
        self.is_on_phone = page.viewport_size["width"] < 820
        page.add_init_script(CRAWL)
        expect(page.locator("audio")).to_have_count(3)
        page.evaluate(CRAWL)

    def run(self, script):
        return self.page.evaluate(f"async () => {script}")

    def settle(self):
        """Wait until the player has taken all its steps."""
        self.run(f"{PLAYER}.refresh()")

    def touch(self, control, *, twice=False):
        await_rest(control)
        if not self.is_on_phone:
            return control.dblclick() if twice else control.click()
        # Two taps in quick succession are a double tap, and the page takes them as one.
        eventually(lambda: self.page.evaluate("performance.now() > (window.tapped ?? 0) + 400"))
        if twice:
            self._double_tap(control)
        else:
            control.tap()
        return self.page.evaluate("window.tapped = performance.now()")

    def _double_tap(self, control):
        """The touches carry their times, so that a busy machine cannot draw them apart."""
        control.tap(trial=True)
        box, now = control.bounding_box(), time.time()
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        browser = self.page.context.new_cdp_session(self.page)
        for number, (kind, points) in enumerate([("touchStart", [finger]), ("touchEnd", [])] * 2):
            touch = {"type": kind, "touchPoints": points, "timestamp": now + 0.05 * number}
            browser.send("Input.dispatchTouchEvent", touch)

    def _shows(self, control):
        """The page follows a change of its address only a moment later."""
        eventually(lambda: self.page.evaluate(ROUTED))
        return self.page.locator(control).is_visible()

    def open_player(self):
        if self._shows("#expand"):
            self.touch(self.page.locator("#expand"))
            expect(self.page.locator("#collapse")).to_be_visible()

    def close_player(self):
        if self._shows("#collapse"):
            self.touch(self.page.locator("#collapse"))

    def press(self, name, *, twice=False):
        self.open_player()
        button = self.page.locator("#player").get_by_role("button", name=name, exact=True)
        self.touch(button, twice=twice)
        self.settle()

    def find(self, words):
        self.close_player()
        self.page.locator("#search").fill(words)
        expect(self.page.locator("#results li")).to_have_count(1)
        row = self.page.locator("#results li", has_text=words)
        expect(row).to_be_visible()
        return row

    def start_radio(self, words):
        self.touch(self.find(words).locator(".main"))
        expect(self.page.locator("#source-name")).to_contain_text(words)
        self.hear()

    def play_list(self, what, position=0):
        self.page.evaluate(f"async (given) => {PLAYER}.playList(...given)", [what, position])
        self.hear()

    def hear(self):
        """Wait until the track sounds, and return its title."""
        eventually(lambda: self.run(f"{SOUNDING}?.readyState > 2 && {DECK}.stretches.length > 0"))
        return self.title.inner_text()

    def hurry(self):
        self.hear()
        self.page.evaluate(f"{SOUNDING}.playbackRate = 8")

    def hear_out(self):
        title = self.hear()
        self.hurry()
        expect(self.title).not_to_have_text(title)
        self.settle()
        return title

    def seek(self, seconds):
        self.open_player()
        self.page.locator("#seek").fill(str(seconds))

    @property
    def second(self):
        return self.run(f"{DECK}.position")

    @property
    def is_sounding(self):
        return self.page.evaluate(f"Boolean({SOUNDING})")

    @property
    def verdicts(self):
        self.settle()
        return [play["verdict"] for play in self.run(f"{PLAYER}.session.trail")]
