from contextlib import closing

import pytest

from segue.store import Store
from tests.servers.fixtures import *  # noqa: F403


@pytest.fixture
def store(shelf):
    with closing(Store(shelf.folder)) as opened:
        yield opened


@pytest.fixture(params=["navidrome", "jellyfin"])
def stand_in(request):
    return request.getfixturevalue(request.param)
