"""The options that say where a playlist goes and in what form, and taking it there."""

import os
from pathlib import Path
from typing import Any

import typer

from segue.cli.groups import option, option_group
from segue.cli.output import tell, write
from segue.errors import InputError
from segue.library import Export, Library
from segue.track import Playlist


class Delivery:
    def __init__(self, *, json: bool, open: bool, output: Path | None = None, **how: Any) -> None:
        self._file = None if str(output) in ("-", "/dev/stdout") else output
        self._open, self._how = open, how
        if json and how.setdefault("format", "json").lower() != "json":
            raise InputError("Choose one of --json and --format.")
        Export(self._file, **self._how)  # A bad choice is refused before any long work.

    def deliver(self, library: Library, playlist: Playlist, source: Path | None = None) -> None:
        """Nothing is left out of a list that replaces its own `source`."""
        file, how = self._file, self._how
        if self._open and not file:
            file = library.folder / f"playlist.{how.get('format', 'm3u').lower()}"
        in_place = file and source and os.path.realpath(file) == os.path.realpath(source)
        data = library.export(
            playlist, file, **how, as_written=bool(file), tell=None if in_place else tell
        )
        if not file:
            write(data)
        if playlist.notice:
            tell(playlist.notice)
        for_players = Export(file, **how).format != "json" and "player" not in how
        if for_players and any(track.start is not None for track in playlist):
            tell("Cue tracks are written as VLC reads them. Otherwise add --player mpv or mpd.")
        if self._open and typer.launch(str(Path(file or "").absolute())):
            raise InputError(f"Found no player to open it with. The playlist is at {file}")


with_delivery = option_group(
    "delivery",
    Delivery,
    [
        option("output", Path, "-o", metavar="FILE", readable=False, help="Write to this file."),
        option("format", str, metavar="NAME", help="m3u, m3u8, pls, xspf or json, if not FILE's."),
        option("json", bool, help="The same as --format json."),
        option("relative", bool, help="Write paths that lead from the playlist's folder."),
        option("relative_to", Path, metavar="FOLDER", help="Write paths from this music folder."),
        option("prefix", str, metavar="OLD=NEW", help="Rewrite paths for another machine."),
        option("player", str, metavar="NAME", help="Name cue tracks for vlc, mpv or mpd."),
        option("open", bool, help="Hand the playlist to the default player."),
    ],
)
