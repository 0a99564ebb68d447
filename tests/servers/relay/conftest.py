from contextlib import ExitStack

import pytest

from tests.servers.fixtures import *  # noqa: F403
from tests.servers.fixtures import connect
from tests.servers.navidrome import Failure, Navidrome
from tests.servers.relay.apps import App, Front
from tests.servers.stand_in import media_files


class WithUsers(Navidrome):
    def do_getUser(self, asked):
        if asked["username"].lower() != asked.user:
            raise Failure(50, "User is not authorized for the given operation")
        return {"user": {"username": asked.user}}


@pytest.fixture
def navidrome(shelf, music):
    with WithUsers(media_files(shelf.tracks(), music)) as server:
        yield server


@pytest.fixture
def relay_to(shelf):
    """A function that connects the shelf to a server, and starts a relay."""
    with ExitStack() as stack:

        def start(server):
            shelf.sync(connect(shelf, server))
            front = Front(shelf)
            stack.enter_context(front.http)
            return stack.enter_context(front.listening())

        yield start


@pytest.fixture
def relay(relay_to, navidrome):
    return relay_to(navidrome)


@pytest.fixture
def app(relay):
    return App(relay)


@pytest.fixture
def song(navidrome):
    """By title."""
    return {file.title: navidrome.child(file, "owner") for file in navidrome.files.values()}
