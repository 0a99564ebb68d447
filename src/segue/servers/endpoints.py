"""Starting the relay and the plugin routes for one connected server."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from segue.servers.plugin import Callers, Poller, Routes, create_app
from segue.servers.relay.app import Relay
from segue.servers.relay.proxy import Tunnel, Upstream
from segue.servers.scrobbles import AppRegistry
from segue.servers.sockets import hosted

Clock = Callable[[], float]


@contextmanager
def relaying(
    registry: AppRegistry, listening: socket.socket, clock: Clock = time.time
) -> Iterator[None]:
    """It never uses the owner's login: each call goes to the server with its caller's."""
    catalogue = registry.catalogue
    with catalogue.client() as client:
        upstream = Upstream(client.url, client.tls)
    relay = Relay(registry, upstream, clock)
    with hosted(relay, listening, ws=partial(Tunnel, upstream)):
        yield


@contextmanager
def answering_plugins(
    registry: AppRegistry, listening: socket.socket, token: str, clock: Clock = time.time
) -> Iterator[Poller]:
    callers = Callers(registry)
    poller = Poller(registry, callers, clock)
    app = create_app(Routes(registry.catalogue, callers, poller, clock), token)
    with poller.running(), hosted(app, listening):
        yield poller
