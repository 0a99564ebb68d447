"""What `segue serve` runs for the apps of a media server."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from segue.cli.output import tell
from segue.errors import InputError
from segue.library import Library
from segue.servers.sockets import listen
from segue.store.servers import Connection
from segue.web.guard import is_loopback, stored_token
from segue.web.jobs import Jobs


@contextmanager
def serving_apps(
    library: Library, host: str, relay: int | None, plugin: int | None, server: str | None
) -> Iterator[list[str]]:
    """Serve on those of the two ports that are given, and yield lines that say where."""
    if relay is None and plugin is None:
        if server is not None:
            raise InputError("--server needs --relay or --plugin.")
        yield []
        return
    from segue.servers.endpoints import answering_plugins, relaying

    connection, lines = _connection(library, server, is_relayed=relay is not None), []
    syncs = Jobs("sync", library.folder)
    registry = library.servers.apps(
        connection, library.sessions, lambda it: syncs.submit(server=it.id)
    )
    with ExitStack() as stack:
        stack.callback(syncs.stop)
        if relay is not None:
            listening = stack.enter_context(listen(host, relay))
            lines.append(f"Relay for {connection.url}: {_address(host, listening)}")
            stack.enter_context(relaying(registry, listening))
        if plugin is not None:
            listening = stack.enter_context(listen(host, plugin))
            token = stored_token(library.folder, "plugin-token")
            lines += [f"Plugin address: {_address(host, listening)}", f"Plugin token: {token}"]
            stack.enter_context(answering_plugins(registry, listening, token))
        if is_loopback(host):
            tell("Only this computer can reach it. For a phone or a container, add --host 0.0.0.0")
        yield lines


def _connection(library: Library, server: str | None, *, is_relayed: bool) -> Connection:
    if not (found := library.connections()):
        raise InputError("No media server is connected. Run: segue connect URL --user NAME")
    found = found if server is None else [library.servers.connection(server)]
    if is_relayed and not (found := [each for each in found if each.kind == "subsonic"]):
        raise InputError("The relay is for Subsonic servers. For Jellyfin, use --plugin PORT.")
    if len(found) > 1:
        urls = " or ".join(each.url for each in found)
        raise InputError(f"Several servers are connected. Say which, with --server {urls}")
    return found[0]


def _address(host: str, listening: socket.socket) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://{f'[{name}]' if ':' in name else name}:{listening.getsockname()[1]}"
