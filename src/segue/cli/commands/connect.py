import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from segue.cli.app import VERBOSE
from segue.cli.options import JsonOption, new_app, open_library
from segue.cli.output import print_json, print_table, tell
from segue.errors import InputError, needs_server
from segue.store.servers import Connection

PASSWORD_VARIABLE = "SEGUE_SERVER_PASSWORD"


class _AddsByDefault(TyperGroup):
    """`segue connect URL` is `segue connect add URL`, and `segue connect` alone lists."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        others = [each for each in args if each not in VERBOSE]
        if others in ([], ["--json"]):
            args = ["list", *args]
        elif others[0] not in (*self.commands, *ctx.help_option_names):
            args = ["add", *args]
        return super().parse_args(ctx, args)


app = new_app()


@app.callback(cls=_AddsByDefault, subcommand_metavar="URL --user NAME | COMMAND [ARGS]...")
def connect() -> None:
    """Connect to Navidrome, another Subsonic server or Jellyfin, or list or remove connections.

    `segue connect URL` is short for `segue connect add URL`, whose help shows the options.
    """


@app.command()
def add(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="Such as http://nas:4533")],
    user: Annotated[
        str, typer.Option("--user", "-u", metavar="NAME", help="Your name on the server.")
    ] = "",
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trust this certificate, in PEM form.")
    ] = None,
    playlists: Annotated[
        bool | None,
        typer.Option(
            "--playlists/--no-playlists",
            help="Whether all mixes and saved playlists go up each day. At first they do.",
        ),
    ] = None,
) -> None:
    """Connect to a server, or renew the login.

    The password is read from $SEGUE_SERVER_PASSWORD or a pipe, or else asked for.
    """
    from segue.servers.client.transport import parse_address

    if not (parse_address(url).user or user.strip()):
        raise InputError("Give your name on the server with --user NAME.")
    library = open_library(context)
    made = library.connect(url, user, _password(), certificate=certificate, playlists=playlists)
    tell(f"Connected to {made.url} as {made.user}. Next, run: segue sync")
    if made.playlists:
        tell("While `segue serve` runs, the mixes and saved playlists go up to it each day.")


@app.command("list")
def list_connections(context: typer.Context, json: JsonOption = False) -> None:
    """List the connections."""
    found = open_library(context).connections()
    if json:
        print_json(each._asdict() for each in found)
    elif found:
        print_table([("kind", "user", "synced", "playlists", "server"), *map(_row, found)], "<<<<")
    else:
        tell(needs_server("No media server is connected."))


@app.command()
def remove(
    context: typer.Context,
    url: Annotated[
        str | None, typer.Argument(metavar="[URL]", help="Which, if there are several.")
    ] = None,
) -> None:
    """Forget a server and its login. Its playlists stay, and so do the ratings from it."""
    tell(f"Removed the connection to {open_library(context).disconnect(url).url}")


def _password() -> str:
    if (password := os.environ.get(PASSWORD_VARIABLE)) is not None:
        return password
    if sys.stdin and sys.stdin.isatty():
        # Jellyfin allows a user to have none.
        return str(typer.prompt("Password", "", hide_input=True, show_default=False, err=True))
    if line := sys.stdin and sys.stdin.buffer.readline(10_000):
        return line.decode("utf-8-sig", "surrogateescape").rstrip("\r\n")
    raise InputError(f"There is no terminal to ask for the password. Set ${PASSWORD_VARIABLE}.")


def _row(connection: Connection) -> tuple[str, ...]:
    _, kind, url, user, playlists, synced, _ = connection
    when = f"{datetime.fromtimestamp(synced):%Y-%m-%d %H:%M}" if synced else "never"
    return kind, user, when, "all" if playlists else "chosen", url
