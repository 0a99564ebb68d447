import pytest

from tests.servers.fixtures import *  # noqa: F403


@pytest.fixture(params=["navidrome", "jellyfin"])
def stand_in(request):
    return request.getfixturevalue(request.param)
