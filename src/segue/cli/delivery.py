"""The options that say where a playlist goes and in what form, and taking it there."""

import os
from pathlib import Path
from typing import Any

import typer

from segue.cli.options import option, option_group
from segue.cli.output import progress_bar, tell, write
from segue.collection.playlist_files.export import Export
from segue.errors import InputError
from segue.library import Library
from segue.text import count
from segue.track import Playlist

_MOST_NAMED = 10


class Delivery:
    """Where a command's playlist goes. Options that do not fit together are refused at once."""

    def __init__(
        self,
        *,
        json: bool,
        open: bool,
        output: Path | None = None,
        mpd: bool = False,
        mpd_playlist: str | None = None,
        music_dir: Path | None = None,
        copy_to: str | None = None,
        copy_formats: str = "",
        upload: str | None = None,
        server: str | None = None,
        **how: Any,
    ) -> None:
        self._file = None if str(output) in ("-", "/dev/stdout") else output
        self._open, self._how = open, how
        if json and how.setdefault("format", "json").lower() != "json":
            raise InputError("Choose one of --json and --format.")
        Export(self._file, **self._how)  # A bad choice is refused before any long work.
        self._queues, self._mpd_playlist, self._music_dir = mpd, mpd_playlist, music_dir
        self._copy_to, self._copy_formats = copy_to, copy_formats
        if copy_to is not None:
            from segue.playlists.stick import check_copy

            check_copy(copy_to, copy_formats)
        elif copy_formats:
            raise InputError("--copy-formats needs --copy-to.")
        if music_dir and not mpd and mpd_playlist is None:
            raise InputError("--music-dir needs --mpd or --mpd-playlist.")
        self._upload, self._server = upload, server
        if server is not None and upload is None:
            raise InputError("--server needs --upload.")
        is_for_a_player = mpd or any(each is not None for each in (mpd_playlist, copy_to, upload))
        self._writes = bool(output or open or "format" in how) or not is_for_a_player
        if not self._writes and (unused := [name for name, value in how.items() if value]):
            name = unused[0].replace("_", "-")
            raise InputError(f"--{name} is for a playlist file. Add -o FILE, or leave it out.")

    def check(self, library: Library) -> None:
        """Refuse now, before any long work or saving, an upload that has nowhere to go."""
        if self._upload is not None:
            library.servers.check_upload(self._upload, self._server)

    def deliver(self, library: Library, playlist: Playlist, source: Path | None = None) -> None:
        """Take a playlist to each place asked for. One that replaces its `source` loses nothing."""
        self.check(library)
        if self._writes:
            self._write(library, playlist, source)
        elif playlist.notice:
            tell(playlist.notice)
        if (name := self._mpd_playlist) is not None:
            stored = library.store_in_mpd(playlist, name, music_dir=self._music_dir, tell=tell)
            tell(f'Stored {count(stored, "track")} as MPD\'s playlist "{name}".')
        if self._queues:
            places = library.queue_in_mpd(playlist, music_dir=self._music_dir, tell=tell)
            queued = count(len(places), "track")
            tell(f"Queued {queued} in MPD. To go to the first: mpc play {places[0]}")
        if self._copy_to is not None:
            self._copy(library, playlist, self._copy_to)
        if self._upload is not None:
            self._upload_to_servers(library, playlist, self._upload)

    def _upload_to_servers(self, library: Library, playlist: Playlist, name: str) -> None:
        with progress_bar("Syncing") as progress:
            done = library.upload(playlist, name, self._server, progress=progress)
        for each in done:
            for track in each.left_out[:_MOST_NAMED]:
                tell(f"Left out, since the server does not have it: {track.name}")
            if more := len(each.left_out[_MOST_NAMED:]):
                tell(f"And {count(more, 'track')} more. To see why, run: segue sync")
            tell(f'Uploaded {count(each.tracks, "track")} to {each.url} as "{each.name}".')

    def _copy(self, library: Library, playlist: Playlist, folder: str) -> None:
        with progress_bar("Copying") as progress:
            *files, listing = library.copy_to(
                playlist, folder, formats=self._copy_formats, tell=tell, progress=progress
            )
        tell(f"Copied {count(len(files), 'track')}. They are listed in {listing}")

    def _write(self, library: Library, playlist: Playlist, source: Path | None) -> None:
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
        option("mpd", bool, help="Add the tracks to MPD's queue."),
        option("mpd_playlist", str, metavar="NAME", help="Store them as this playlist in MPD."),
        option("music_dir", Path, metavar="FOLDER", help="MPD's music folder, if it is not found."),
        option("copy_to", str, metavar="FOLDER", help="Copy them to a stick, numbered."),
        option("copy_formats", str, metavar="LIST", help="Copy these as they are, not as MP3."),
        option(
            "upload", str, metavar="NAME", help="Put them on the media server as this playlist."
        ),
        option("server", str, metavar="URL", help="Upload to this server, rather than to all."),
    ],
)
