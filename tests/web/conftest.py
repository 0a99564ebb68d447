import sqlite3
import threading
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright

import segue
from segue.web.server import serving
from tests.conftest import scan_in_process
from tests.programs import require
from tests.web.site import DESKTOP, PHONE, Site


@contextmanager
def running(library):
    """Run a real server on a free port, and yield a client that has its token."""
    with serving(library, "127.0.0.1", 0) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        headers = {"authorization": f"Bearer {server.services.access.token}"}
        address = f"http://{server.address}/api"
        try:
            # Plain HTTP needs no certificates, and loading them is slow.
            with httpx.Client(
                base_url=address, headers=headers, timeout=60, trust_env=False, verify=False
            ) as client:
                yield client
        finally:
            server.stop()
            thread.join()


@pytest.fixture
def api(empty_library):
    """A server for the test's library, which `filled` or `scanned` fills."""
    with running(empty_library) as client:
        yield client


@pytest.fixture(scope="session")
def _scanned_once(twelve_songs, tmp_path_factory):
    with segue.Library(tmp_path_factory.mktemp("scanned")) as library:
        with pytest.MonkeyPatch.context() as patch:
            scan_in_process(patch)
            library.add([twelve_songs])
        yield library


@pytest.fixture
def filled(empty_library, _scanned_once):
    """Like `scanned` at no cost, for a test that changes no music file."""
    with (
        closing(sqlite3.connect(_scanned_once.folder / "library.sqlite")) as source,
        closing(sqlite3.connect(empty_library.folder / "library.sqlite")) as copy,
    ):
        source.backup(copy)
    return empty_library


@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    flags = ["--disable-gpu", "--autoplay-policy=no-user-gesture-required"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def site(browser, _scanned_once, tmp_path):
    """A server for a library of the twelve songs."""
    with closing(Site.copy_of(_scanned_once, browser, tmp_path / "served")) as site:
        yield site
    assert site.problems == []


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def device(request):
    return request.param
