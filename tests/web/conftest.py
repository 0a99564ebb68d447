import sqlite3
import threading
from contextlib import closing, contextmanager

import httpx
import pytest

import segue
from segue.web.server import serving
from tests.conftest import InProcess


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
            patch.setattr("segue.scan._workers", InProcess().start)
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
