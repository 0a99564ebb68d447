import os
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from segue.analysis.musicnn import weights
from tests.models import real_wheel
from tests.web.site import PHONE, press


class Index(BaseHTTPRequestHandler):
    """It offers the server's `wheel`, and holds back all but 10 MB until it may `go_on`."""

    def do_GET(self):
        if not self.server.wheel:
            self.send_error(404)
            return
        is_page = self.path.endswith("/")
        body = f'<a href="/{weights.WHEEL}">it</a>'.encode() if is_page else self.server.wheel
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if is_page else "application/zip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: 10**7])
            if not is_page and self.server.go_on.wait():
                self.wfile.write(body[10**7 :])

    def log_message(self, *_):
        pass


@pytest.fixture
def index(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as server:
        server.wheel, server.go_on = None, threading.Event()
        for name in list(os.environ):
            if name.startswith(("PIP_", "UV_")) or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/simple")
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.go_on.set()
        server.shutdown()


def test_a_failed_download_offers_a_file_and_a_wrong_file_is_refused(index, site, twelve_songs):
    page = site.open(PHONE, at=f"{site.link}#library")
    press(page.get_by_role("button", name="Install the model"))
    expect(page.locator("#model-problem")).to_contain_text("choose Install from a file")
    press(page.get_by_role("button", name="Install from a file"))
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").fill(wrong := str(twelve_songs / "organ" / "0.flac"))
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("is not the authors'")
    expect(dialog.get_by_role("textbox")).to_have_value(wrong)


def test_the_model_is_downloaded_with_progress_and_then_hears_the_music(index, site):
    index.wheel = real_wheel().read_bytes()
    page = site.open(at=f"{site.link}#library")
    press(page.get_by_role("button", name="Install the model"))
    expect(page.locator("#model-progress")).to_be_visible()
    page.reload()
    expect(page.locator("#model-state")).to_have_text(re.compile("Downloading: (9|10) of 29 MB"))
    index.go_on.set()
    expect(page.locator("#model-state")).to_contain_text("in use. It has heard 12 tracks.")
    expect(page.locator("#last-scan")).to_have_text("Last scan: Listened again to 12 tracks.")
    assert next(iter(site.api("GET", "methods"))) == "neural"
