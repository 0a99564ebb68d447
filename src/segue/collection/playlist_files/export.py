"""Writing a playlist: its format, its paths, its player, and its file."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from segue.analysis.audio.extensions import AUDIO, SHEET, extension
from segue.collection.playlist_files.entries import MPV_NAME, Entry, Listing, Located, spelled
from segue.collection.playlist_files.formats import FORMATS
from segue.collection.playlist_files.locations import MPD_NAME, Locator, UnplayableError
from segue.collection.playlist_files.path_style import PathStyle, as_uri, is_address, named_path
from segue.collection.playlist_files.reader import is_binary
from segue.errors import InputError, reason, with_hint
from segue.paths import PathLike, replacing
from segue.reports import Tell
from segue.store import Store
from segue.track import Track

PLAYERS = ("vlc", "mpv", "mpd")


class ExportOptions(TypedDict, total=False):
    """The keywords of `Export`."""

    format: str | None
    relative: bool
    relative_to: PathLike | None
    prefix: str | None
    player: str | None
    as_written: bool
    tell: Tell | None


class Export:
    """Choices that are checked at once, so that a bad one is refused before any long work.

    The format follows the file's name unless given. `relative` makes paths lead from the file's
    folder, `relative_to` from a music folder, and `prefix` is OLD=NEW. `player` says how to name
    cue tracks. `as_written` keeps the spelling of entries in a list of the same format and folder.
    A track that the player cannot play is an error, or with `tell` is left out and named to it.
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
        tell: Tell | None = None,
    ) -> None:
        self.file = None if file is None else Path(os.path.expanduser(file)).absolute()
        if self.file:
            _check_target(self.file)
        suffix = self.file.suffix.lower() if self.file else ""
        self.format = (format or ("m3u" if suffix in ("", ".txt") else suffix[1:])).lower()
        if self.format not in FORMATS:
            choices = ", ".join(FORMATS)
            problem = f'There is no format "{self.format}".'
            raise InputError(
                with_hint(problem, f"Choose a --format: {choices}.", f"Choose from: {choices}.")
            )
        self.player = player and player.lower()
        if self.player and self.player not in PLAYERS:
            raise InputError(f'There is no player "{player}". Choose from: {", ".join(PLAYERS)}.')
        folder = self.file.parent if self.file else Path()
        self._style = PathStyle(
            folder if relative else None, Path(relative_to) if relative_to else None, prefix
        )
        self._as_written = as_written and self._style == PathStyle() and not player
        self._tell = tell

    def write(self, store: Store, tracks: Sequence[Track]) -> bytes:
        """Return the playlist's bytes, and save them if there is a file."""
        self.save(data := self.render(store, tracks))
        return data

    def render(self, store: Store, tracks: Sequence[Track]) -> bytes:
        source = _SourceText(tracks, self.format, self.file, as_written=self._as_written)
        items, locator = [], Locator(store, self._style, self.player)
        for track in tracks:
            try:
                items.append(self._item(locator, track, source))
            except UnplayableError as error:
                if not self._tell:
                    raise
                self._tell(f"Left out: {error}")
        if self._tell and locator.warnings:
            self._tell(" ".join(sorted(locator.warnings)))
        if tracks and not items:
            raise InputError(
                with_hint("MPD can play none of these from a playlist.", "Try: segue radio --mpd")
            )
        self._style.check([item.track.path for item in items])
        format = "m3u" if source.in_code_page and self.format == "m3u8" else self.format
        return FORMATS[format](items, source.rest())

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

    def _item(self, locator: Locator, track: Track, source: "_SourceText") -> Located:
        is_uri = False
        if isinstance(track, Entry) and (track.is_lost or source.keeps_spelling(track)):
            location, is_uri = source.location(track), track.listing.format == "xspf"
            if not source.keeps_spelling(track):
                path = named_path(track.listing.folder, location, uri=is_uri)
                if path.is_absolute() and not (is_address(location) and self._style == PathStyle()):
                    location, is_uri = self._style.of(path), False
            has_range = MPD_NAME.fullmatch(location) or MPV_NAME.fullmatch(location)
            item = Located(track, location, not has_range, titled=not source.in_code_page)
        else:
            item = locator.locate(track)
        if self.format == "xspf" and not is_uri:
            item = item._replace(location=as_uri(item.location))
        return item._replace(notes=source.notes(track)) if isinstance(track, Entry) else item


class _SourceText:
    """The spelling and the notes that a list that was read hands on to the one that is written.

    Text becomes UTF-8, unless that could lose something.
    Only finding an entry's file proves that its bytes were read in the right encoding. So an entry
    that was not found keeps them, and a list that keeps its spelling then keeps them throughout.
    """

    def __init__(
        self, tracks: Sequence[Track], format: str, file: Path | None, *, as_written: bool
    ) -> None:
        entries = [track for track in tracks if isinstance(track, Entry)]
        self._listing = listing = entries[0].listing if entries else None
        self._format = format.removesuffix("8")
        self._as_written = (
            as_written
            and listing is not None
            and listing.format == self._format
            and (not file or file.parent.resolve() == listing.folder.resolve())
        )
        in_place = bool(
            file and listing and listing.file and listing.file.resolve() == file.resolve()
        )
        self._holds_bytes = format in ("m3u", "pls") or (format == "m3u8" and in_place)
        tested = [entry for entry in entries if not entry.item.location.isascii()]
        is_proven = bool(tested) and not any(entry.is_lost for entry in tested)
        self.in_code_page = (
            self._as_written
            and self._holds_bytes
            and listing is not None
            and listing.encoding != "utf-8"
            and not is_proven
        )

    def keeps_spelling(self, entry: Entry) -> bool:
        return self._as_written and entry.listing is self._listing

    def location(self, entry: Entry) -> str:
        keeps = self._keeps_bytes(entry) or entry.listing.encoding == "utf-8"
        return spelled(entry.item.location) if keeps else entry.written

    def notes(self, entry: Entry) -> tuple[bytes, ...]:
        return self._notes(entry.item.notes, entry.listing, keep=self._keeps_bytes(entry))

    def rest(self) -> tuple[bytes, ...]:
        listing = self._listing
        return self._notes(listing.notes, listing, keep=self.in_code_page) if listing else ()

    def _keeps_bytes(self, entry: Entry) -> bool:
        return self.in_code_page or (entry.is_lost and self._holds_bytes)

    def _notes(
        self, notes: tuple[bytes, ...], listing: Listing, *, keep: bool
    ) -> tuple[bytes, ...]:
        if listing.format != self._format:
            return ()
        if keep:
            return notes
        texts = (note.decode(listing.encoding, "surrogateescape") for note in notes)
        return tuple(text.encode(errors="surrogateescape") for text in texts)


def _check_target(file: Path) -> None:
    if file.is_dir():
        raise InputError(f"{file} is a folder. Give a file's name, such as {file / 'mix.m3u'}.")
    if not file.parent.is_dir():
        raise InputError(f"Cannot write {file}: there is no folder {file.parent}.")
    kinds = {extension(os.fsencode(name)) for name in (file, os.path.realpath(file))}
    if kinds & {*AUDIO, SHEET} or (file.is_file() and is_binary(file)):
        raise InputError(f"Will not write over {file}: it may be music. Give a name like mix.m3u.")
