import socket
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
) -> None:
    """Run the player without opening a browser, and print its link."""
    from segue.web.guard import is_loopback
    from segue.web.server import serving

    with serving(open_library(context), host, port) as server:
        print_lines([server.link])
        if not is_loopback(host):
            tell(f"On other devices, use this computer's address or {socket.gethostname()}.local.")
            tell("The connection is not encrypted, so keep to a network that you trust.")
        server.services.upkeep.start(watch=watch)
        server.run()
