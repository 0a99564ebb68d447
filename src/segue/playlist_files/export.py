"""A playlist's way out: its format, its paths, its player, and its file."""

import codecs
import os
import stat
from collections.abc import Sequence
from pathlib import Path

from segue.atomic import replacing
from segue.audio.kinds import AUDIO, SHEET, extension
from segue.errors import InputError, reason
from segue.playlist_files.cues import mpd_path, mpv_name, names_a_range
from segue.playlist_files.entry import Entry
from segue.playlist_files.formats import FORMATS, Located
from segue.playlist_files.path_style import PathStyle
from segue.store import Store
from segue.track import Track

PLAYERS = ("vlc", "mpv", "mpd")

PathLike = str | os.PathLike[str]


class Export:
    """Choices that are checked at once, so that a bad one is refused before any long work.

    The format follows the file's name unless given. `relative` makes paths lead from the file's
    folder, `relative_to` from a music folder, and `prefix` is OLD=NEW. `player` says how to name
    cue tracks. `as_written` keeps the spelling of entries from one M3U to another.
    """

    def __init__(
        self,
        file: PathLike | None = None,
        *,
        format: str | None = None,
        relative: bool = False,
        relative_to: PathLike | None = None,
        prefix: str | None = None,
        player: str | None = None,
        as_written: bool = False,
    ) -> None:
        self.file = None if file is None else Path(os.path.expanduser(file)).absolute()
        if self.file:
            _check_target(self.file)
        suffix = self.file.suffix.lower() if self.file else ""
        self.format = (format or ("m3u" if suffix in ("", ".txt") else suffix[1:])).lower()
        if self.format not in FORMATS:
            choices = ", ".join(FORMATS)
            raise InputError(f'There is no format "{self.format}". Choose a --format: {choices}.')
        self.player = player and player.lower()
        if self.player and self.player not in PLAYERS:
            raise InputError(f'There is no player "{player}". Choose from: {", ".join(PLAYERS)}.')
        folder = self.file.parent if self.file else Path()
        self._style = PathStyle(
            folder if relative else None, Path(relative_to) if relative_to else None, prefix
        )
        unchanged = self.format.startswith("m3u") and self._style == PathStyle() and not player
        self._as_written = as_written and unchanged

    def render(self, store: Store, tracks: Sequence[Track]) -> bytes:
        self._style.check([track.path for track in tracks])
        return FORMATS[self.format]([self._locate(store, track) for track in tracks])

    def save(self, data: bytes) -> None:
        """Replace the file in one step, if there is one."""
        if not self.file:
            return
        _check_target(self.file)
        try:
            if self.file.exists() and not self.file.is_file():
                self.file.write_bytes(data)  # A pipe or a device must stay what it is.
                return
            target = Path(os.path.realpath(self.file))
            with replacing(target) as file:
                if target.exists():
                    os.chmod(file.name, stat.S_IMODE(target.stat().st_mode))
                file.write(data)
        except OSError as error:
            raise InputError(f"Cannot write {self.file}: {reason(error)}.") from error

    def _locate(self, store: Store, track: Track) -> Located:
        if isinstance(track, Entry) and (self._as_written or not track.path.is_absolute()):
            return Located(track, track.written, not names_a_range(track.written))
        if self.player == "mpd":
            return Located(track, self._style.of(mpd_path(store, track)), whole_file=False)
        if self.player == "mpv" and track.start is not None:
            # mpv would look for a relative path in its working folder, not in the playlist's.
            location = self._style.of(track.path) if self._style.prefix else str(track.path)
            return Located(track, mpv_name(track, location), whole_file=False)
        return Located(track, self._style.of(track.path))


def _check_target(file: Path) -> None:
    if file.is_dir():
        raise InputError(f"{file} is a folder. Give a file's name, such as {file / 'mix.m3u'}.")
    if not file.parent.is_dir():
        raise InputError(f"Cannot write {file}: there is no folder {file.parent}.")
    kinds = {extension(os.fsencode(name)) for name in (file, os.path.realpath(file))}
    if kinds & {*AUDIO, SHEET} or (file.is_file() and _is_binary(file)):
        raise InputError(f"Will not write over {file}: it may be music. Give a name like mix.m3u.")


def _is_binary(file: Path) -> bool:
    with file.open("rb") as opened:
        head = opened.read(65536)
    return b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
