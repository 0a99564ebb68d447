import threading
from contextlib import contextmanager

import httpx
import pytest

from segue.web.server import serving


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
    """A server for the test's library, which `scanned` fills."""
    with running(empty_library) as client:
        yield client
