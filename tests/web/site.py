"""The real page in a real browser, against `segue serve`."""

import os
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import httpx
from playwright.sync_api import expect

from tests.programs import SEGUE, eventually

SECONDS = 60
UNREACHABLE = re.compile("Segue is not running|Cannot reach Segue")
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}

# A request counts until the page has had a moment to draw its answer, or to ask the next thing.
COUNT_REQUESTS = """{
    const send = fetch;
    window.unanswered = 0;
    window.fetch = (...request) => {
        const answer = send(...request);
        const count = () => setTimeout(() => window.unanswered--, 50);
        window.unanswered++;
        answer.then((response) => response.clone().arrayBuffer()).then(count, count);
        return answer;
    };
}"""

# A message shows for a few seconds only, which a test on a busy machine may miss.
NOTE_MESSAGES = """
    window.told = [];
    new MutationObserver((changes) => {
        const toasts = changes.filter(({ target }) => target.id === "toast");
        told.push(...toasts.flatMap(({ addedNodes }) => [...addedNodes].map((text) => text.data)));
    }).observe(document, { childList: true, subtree: true });
"""


class Site:
    """A server that can be restarted, and the browsers that visit it."""

    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder
        self.problems, self._contexts, self._addresses = [], [], []
        expect.set_options(timeout=1000 * SECONDS)
        self.start(port=0)

    @classmethod
    def copy_of(cls, library, browser, folder):
        return cls(browser, shutil.copytree(library.folder, folder))

    def start(self, port=None):
        port = urlsplit(self.link).port if port is None else port
        command = [*SEGUE, "--library", self.folder, "serve", "--port", str(port)]
        single = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=single)
        self.link = self._server.stdout.readline().strip()
        self.address, _, self.token = self.link.partition("?token=")
        self.allow(self.address)

    def allow(self, address):
        """Let pages ask things of one more address."""
        self._addresses.append(address)

    def stop(self):
        self._server.terminate()
        self._server.communicate()

    def restart(self, port=None):
        self.stop()
        self.start(port)

    def api(self, method, path, **body):
        headers = {"authorization": f"Bearer {self.token}"}
        options = {"timeout": SECONDS, "trust_env": False, "verify": False, "json": body or None}
        answer = httpx.request(method, f"{self.address}api/{path}", headers=headers, **options)
        return answer.raise_for_status().json() if answer.content else None

    def open(self, device=DESKTOP, at=None, **options):
        """Follow the link, or go to another address, in a browser that has never been here."""
        context = self.browser.new_context(reduced_motion="reduce", **device | options)
        context.set_default_timeout(1000 * SECONDS)
        context.add_init_script(COUNT_REQUESTS + NOTE_MESSAGES)
        context.on("page", self._watch)
        self._contexts.append(context)
        page = context.new_page()
        page.goto(at or self.link)
        return page

    def second_tab(self, page):
        tab = page.context.new_page()
        tab.goto(self.address)
        return tab

    def close(self):
        for context in self._contexts:
            context.close()
        self.stop()

    def _watch(self, page):
        """A script's error, a broken policy and a request to another host are all faults."""

        def check(sent):
            if not sent.url.startswith((*self._addresses, "blob:", "data:")):
                self.problems.append(sent.url)

        # A request that a restart cuts off is told in the page, as it should be.
        page.on("pageerror", lambda e: UNREACHABLE.match(e.message) or self.problems.append(e))
        page.on("console", lambda note: "Policy" in note.text and self.problems.append(note.text))
        page.on("request", check)


def expect_told(page, words):
    eventually(lambda: any(words in message for message in page.evaluate("told")))


def await_rest(control):
    """An answer may move a control, and a test, unlike a person, would press it in that instant."""
    control.wait_for()
    eventually(lambda: not control.page.evaluate("window.unanswered"))


def press(control, *, hasty=False):
    """Tap it on a phone, and click it elsewhere. Unless `hasty`, wait for the page to rest."""
    if not hasty:
        await_rest(control)
    if control.page.evaluate("navigator.maxTouchPoints"):
        control.tap()
        control.page.wait_for_timeout(400)  # A quicker second tap would make it a double tap.
    else:
        control.click()
