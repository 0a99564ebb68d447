"""`segue serve`: the player, and the relay and plugin routes for a media server's apps."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Annotated

import typer

from segue.cli.options import new_app, open_library
from segue.cli.output import print_lines, tell
from segue.errors import InputError
from segue.jobs import JobRunner
from segue.library import Library
from segue.store.servers import Connection

app = new_app()

HostOption = Annotated[
    str, typer.Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other devices in.")
]
PortOption = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", help="7348 unless set or taken; 0 for any."),
]


@app.command()
def serve(
    context: typer.Context,
    host: HostOption = "127.0.0.1",
    port: PortOption = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Follow music that is added, changed or deleted.")
    ] = False,
    relay: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="PORT", help="Stand in for your Subsonic server."),
    ] = None,
    plugin: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="PORT", help="Answer AudioMuse-AI's plugins."),
    ] = None,
    media_server: Annotated[
        str | None,
        typer.Option("--server", metavar="URL", help="Which server, if several are connected."),
    ] = None,
) -> None:
    """Run the player without opening a browser, and print its link."""
    from segue.web.guard import is_loopback
    from segue.web.server import serving

    library = open_library(context)
    with ExitStack() as stack:
        jobs = stack.enter_context(closing(JobRunner(library.folder)))
        # These come first, so that the player never takes a port that was meant for them.
        lines = stack.enter_context(_serving_apps(library, jobs, host, relay, plugin, media_server))
        server = stack.enter_context(serving(library, host, port, jobs))
        print_lines([server.link, *lines])
        if not is_loopback(host):
            tell(f"On other devices, use this computer's address or {socket.gethostname()}.local.")
            tell("The connection is not encrypted, so keep to a network that you trust.")
        server.services.scheduler.start(watch=watch)
        server.run()


@contextmanager
def _serving_apps(
    library: Library,
    jobs: JobRunner,
    host: str,
    relay: int | None,
    plugin: int | None,
    server: str | None,
) -> Iterator[list[str]]:
    """Serve on those of the two ports that are given, and yield lines that say where."""
    if relay is None and plugin is None:
        if server is not None:
            raise InputError("--server needs --relay or --plugin.")
        yield []
        return
    from segue.servers.plugin import answering_plugins
    from segue.servers.relay.app import relaying
    from segue.servers.sockets import listen
    from segue.web.client import stored_token
    from segue.web.guard import is_loopback

    connection, lines = _connection(library, server, is_relayed=relay is not None), []
    syncs = jobs.queue("sync")
    registry = library.servers.apps(
        connection, library.sessions, lambda it: syncs.submit(server=it.id)
    )
    with ExitStack() as stack:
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
