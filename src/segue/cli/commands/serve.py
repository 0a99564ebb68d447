import socket
from contextlib import ExitStack
from typing import Annotated

import typer

from segue.cli.options import new_app, open_library
from segue.cli.output import print_lines, tell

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
    from segue.cli.relaying import serving_apps
    from segue.web.guard import is_loopback
    from segue.web.server import serving

    library = open_library(context)
    with ExitStack() as stack:
        # These come first, so that the player never takes a port that was meant for them.
        lines = stack.enter_context(serving_apps(library, host, relay, plugin, media_server))
        server = stack.enter_context(serving(library, host, port))
        print_lines([server.link, *lines])
        if not is_loopback(host):
            tell(f"On other devices, use this computer's address or {socket.gethostname()}.local.")
            tell("The connection is not encrypted, so keep to a network that you trust.")
        server.services.scheduler.start(watch=watch)
        server.run()
