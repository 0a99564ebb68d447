"""The page in Firefox, driven by plain WebDriver through geckodriver."""

import re
import subprocess
import threading
from contextlib import closing

import httpx
import pytest

from tests.programs import eventually, require
from tests.web.listener import CRAWL, SOUNDING
from tests.web.site import SECONDS, Site

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ENTER, DOWN = "\ue007", "\ue015"


class Firefox:
    def __init__(self, client, binary):
        options = {"binary": binary, "args": ["-headless"]}
        self._client, self._path = client, "/session"
        wanted = {"alwaysMatch": {"moz:firefoxOptions": options}}
        self._path += "/" + self.post("", capabilities=wanted)["sessionId"]

    def post(self, path, **body):
        answer = self._client.post(self._path + path, json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def run(self, script):
        return self.post("/execute/sync", script=f"return (async () => {script})()", args=[])

    def text(self, selector):
        return self.run(f"document.querySelector('{selector}')?.textContent")

    def element(self, selector):
        return {ELEMENT: self.post("/element", using="css selector", value=selector)[ELEMENT]}

    def click(self, selector, times=1):
        move = {"type": "pointerMove", "origin": self.element(selector), "x": 0, "y": 0}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": [move, *press * times]}
        self.post("/actions", actions=[mouse])

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.post("/actions", actions=[{"type": "key", "id": "keys", "actions": keys}])

    def close(self):
        self._client.delete(self._path)


@pytest.fixture
def firefox():
    binary, command = require("firefox-esr"), [require("geckodriver"), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        try:
            address = re.search(r"Listening on (\S+)", driver.stdout.readline())[1]
            threading.Thread(target=driver.stdout.read, daemon=True).start()
            options = {"timeout": 2 * SECONDS, "trust_env": False, "verify": False}
            with (
                httpx.Client(base_url=f"http://{address}", **options) as client,
                closing(Firefox(client, binary)) as firefox,
            ):
                yield firefox
        finally:
            driver.terminate()


def test_a_listen_in_firefox(firefox, filled, tmp_path):
    def hear(other_than):
        eventually(lambda: firefox.text("#title") not in ("", other_than))
        eventually(lambda: firefox.run(f"{SOUNDING}?.played.length > 0"))
        return firefox.text("#title")

    def seek(seconds):
        slider = f"Object.assign(document.getElementById('seek'), {{ value: {seconds} }})"
        firefox.run(f"{slider}.dispatchEvent(new Event('change'))")

    def verdicts():
        return [play["verdict"] for play in site.api("GET", "history")["plays"]][::-1]

    with closing(Site.copy_of(filled, None, tmp_path / "served")) as site:
        firefox.post("/window/rect", width=1280, height=800)
        firefox.post("/url", url=site.link)
        eventually(lambda: firefox.run("document.querySelectorAll('audio').length"))
        firefox.run(CRAWL)
        # Unless it is muted, Firefox plays nothing on a machine with no sound device.
        firefox.run("document.querySelectorAll('audio').forEach((audio) => (audio.muted = true))")
        firefox.click("#search")
        firefox.type("organ1")
        eventually(lambda: firefox.text("#found-title") == "1 song found")
        firefox.type(DOWN + ENTER)
        seed = hear(None)
        firefox.type(" ")
        eventually(lambda: not firefox.run(f"Boolean({SOUNDING})"))
        firefox.type(" ")
        hear(None)
        firefox.run(f"{SOUNDING}.playbackRate = 8")
        second = hear(seed)

        seek(5)
        eventually(lambda: firefox.run(f"{SOUNDING}.currentTime") > 5)
        site.restart()
        firefox.click("#skip", times=2)
        third = hear(second)
        assert verdicts() == ["seed", "skipped"]
        firefox.type("u")
        assert hear(third) == second
        assert 5 <= firefox.run(f"{SOUNDING}.currentTime") < 8
        seek(12)
        hear(second)
        assert verdicts() == ["seed", None]

        firefox.click("nav a[href='#map']")
        eventually(lambda: "12 tracks" in firefox.text("#map-hint"))
