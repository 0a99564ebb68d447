import os
import threading
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from segue.cli.adding import add_music, mention_model
from segue.cli.commands.serve import PortOption
from segue.cli.options import new_app, open_library
from segue.cli.output import print_lines, tell
from segue.errors import SegueError
from segue.library import Library
from segue.paths import absolute

app = new_app()


@app.command()
def play(
    context: typer.Context,
    what: Annotated[
        str | None,
        typer.Argument(
            metavar="[FOLDER | SEED]",
            help="A folder to add, or any other seed to start a radio from.",
        ),
    ] = None,
    port: PortOption = None,
    no_terminal: Annotated[
        bool, typer.Option("--no-terminal", help="Print no link, and show a bad seed in the page.")
    ] = False,
) -> None:
    """Open the player in a browser, and follow changes to the music meanwhile."""
    from segue.web.access import stored_token
    from segue.web.running import ask, running_address

    library, folders, fragment = open_library(context), [], ""
    if what and os.path.isdir(os.path.expanduser(what)):
        folders = [absolute(what)]
    elif what is not None:
        try:
            fragment = "#play=" + ",".join(map(str, _seed_ids(library, what)))
        except SegueError as error:
            if not no_terminal:
                raise
            fragment = "#" + urlencode({"notice": str(error)}, errors="replace")

    if address := running_address(library):
        if folders:
            ask(library.folder, address, "/api/scan", {"paths": [folders[0].as_uri()]})
        ticket = ask(library.folder, address, "/api/tickets", {})["ticket"]
        if not no_terminal:  # A desktop would copy the token to its log.
            print_lines([f"http://{address}/?token={stored_token(library.folder)}{fragment}"])
            tell("The player is already running.")
        _open(f"http://{address}/?token={ticket}{fragment}")
        return

    from segue.web.server import serving

    with serving(library, "127.0.0.1", port) as server:
        if not no_terminal:
            print_lines([server.link + fragment])
            tell("The player is running. Press Ctrl-C to stop it.")
            mention_model(library)
        if folders:
            server.services.scans.submit(paths=list(map(str, folders)), retry=False)
        server.services.upkeep.start(watch=True)
        link = f"http://{server.address}/?token={server.services.access.new_ticket()}{fragment}"
        # Some browsers return only when they are closed.
        threading.Thread(target=_open, args=[link], daemon=True).start()
        server.run()


def _seed_ids(library: Library, seed: str) -> list[int]:
    """The server plays only tracks of the library, so a file from outside is added first."""
    path = absolute(seed)
    if os.path.isfile(path) and not library.tracks_at(path) and _is_outside(library, path):
        add_music(library, [path], None)
    tracks = library.seed_tracks(seed)
    if not (ids := [track.id for track in tracks if track.id]):
        raise SegueError(f"Cannot play {tracks[0].path}: it could not be analysed.")
    return ids


def _is_outside(library: Library, path: Path) -> bool:
    """A playlist is not, and neither is a copy of a file that the library can play."""
    first = library.seed_tracks(path)[0]
    return first.path == path and all(track.missing for track in library.tracks_by_id([first.id]))


def _open(link: str) -> None:
    if not webbrowser.open(link):
        tell("Found no browser to start. Open the link above in one.")
