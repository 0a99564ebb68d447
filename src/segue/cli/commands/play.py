"""`segue play`: the player in a browser."""

import os
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple
from urllib.parse import urlencode

import typer

from segue.analysis.audio.extensions import AUDIO, NOT_AUDIO, SHEET, extension
from segue.cli.commands.add import add_music, mention_model
from segue.cli.commands.serve import PortOption
from segue.cli.options import new_app, open_library
from segue.cli.output import print_lines, tell
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import SegueError, on_page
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
    from segue.web.client import ask, running_address, stored_token

    library = open_library(context)
    on_page.set(no_terminal)
    folder, seeds, notice = _meaning(library, what, strict=not no_terminal)
    orders = {"play": ",".join(map(str, seeds))} if seeds else {"notice": notice}
    fragment = f"#{urlencode(orders, safe=',', errors='replace')}" if seeds or notice else ""
    if notice:
        tell(notice)

    if address := running_address(library):
        if folder:
            ask(library.folder, address, "/api/scan", {"paths": [folder.as_uri()]})
        if library.folders() and not seeds:  # As a start would have done.
            ask(library.folder, address, "/api/scan", {})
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
        if folder:
            server.services.scan([folder])
        server.services.scheduler.start(watch=True)
        link = f"http://{server.address}/?token={server.services.access.new_ticket()}{fragment}"
        # Some browsers return only when they are closed.
        threading.Thread(target=_open, args=[link], daemon=True).start()
        server.run()


class _Meaning(NamedTuple):
    folder: Path | None = None
    seeds: Sequence[int] = ()
    notice: str = ""


def _meaning(library: Library, what: str | None, *, strict: bool) -> _Meaning:
    """Work out what to add or play. Music that cannot be reached gives a notice, not an error."""
    if what and _is_folder(library, what):
        state = library.browse.folder_state(what)
        if not state.problem:
            return _Meaning(folder=state.path)
        return _Meaning(notice=f"The folder {state.path} {state.problem}")
    try:
        return _Meaning() if what is None else _Meaning(seeds=_seed_ids(library, what))
    except SegueError as error:
        if strict:
            raise
        return _Meaning(notice=str(error))


def _is_folder(library: Library, what: str) -> bool:
    """Return whether a folder is meant. An absent one was added, or is spelled as a path."""
    if os.path.exists(path := absolute(what)):
        return os.path.isdir(path)
    is_path = os.path.isabs(what) or Path(what).parts[:1] in [("~",), ("..",)] or what[:2] == "./"
    is_file = extension(os.fsencode(path)) in AUDIO | NOT_AUDIO | {SHEET}
    return not is_file and (is_path or path in library.folders())


@pipes_read_once()
def _seed_ids(library: Library, seed: str) -> list[int]:
    """Return a seed's tracks. A file from outside is added first, for the server to play."""
    path = absolute(seed)
    if os.path.isfile(path) and not library.browse.tracks_at(path) and _is_outside(library, path):
        add_music(library, [path], None)
    tracks = library.browse.seed_tracks(seed)
    if not (ids := [track.id for track in tracks if track.id]):
        raise SegueError(f"Cannot play {tracks[0].path}: it could not be analysed.")
    return ids


def _is_outside(library: Library, path: Path) -> bool:
    """Return whether a file is new music: no playlist, and no copy of a track that can play."""
    first = library.browse.seed_tracks(path)[0]
    return first.path == path and all(track.missing for track in library.tracks_by_id([first.id]))


def _open(link: str) -> None:
    if not webbrowser.open(link):
        tell("Found no browser to start. Open the link above in one.")
