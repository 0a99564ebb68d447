"""Reading a playlist from a file or a pipe, and finding its tracks."""

import codecs
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from segue.analysis.audio.extensions import AUDIO, SHEET, extension
from segue.collection.lookup import path_from, tracks_in_file
from segue.collection.matcher import SongInfo, SongMatcher
from segue.collection.playlist_files import formats
from segue.collection.playlist_files.entries import (
    MPV_NAME,
    Entry,
    Item,
    Listing,
    spelled,
    track_in_range,
)
from segue.collection.playlist_files.locations import MPD_NAME, mpd_track
from segue.collection.playlist_files.path_style import is_address, meanings, named_path
from segue.errors import InputError, SeedError, reason
from segue.paths import PathLike, absolute
from segue.store import Store
from segue.text import encoding_of
from segue.track import Track

LARGEST_MEGABYTES = 20
MOST_ENTRIES = 50_000

_XML = re.compile(rb"(?i)\s*+<(?:[?!]|(?:\w+:)?playlist|smil|asx|plist|html)")
_DECLARED = re.compile(
    rb"(?i)<\?xml [^>]{,99}encoding=.((?:iso|windows|koi|gb|big|shift|euc)[\w-]*)"
)
_OTHER_FORMAT = re.compile(rb"\s*+(?:\[\s*+[{\]]|\{\s*+\")")

Parser = Callable[[bytes, list[bytes]], Iterator[Item]]

_EXTENSIONS = {b"m3u", b"m3u8", b"pls", b"xspf"}
_STANDARD_INPUT = {"-", "/dev/stdin", "/dev/fd/0"}

_request_pipes: ContextVar[dict[Path | None, bytes] | None] = ContextVar("pipes", default=None)
"""What each pipe gave to the request under way. Standard input has the key None."""


@contextmanager
def pipes_read_once() -> Iterator[None]:
    """Keep what each pipe gives until the block ends. Nested blocks join the outer.

    A request looks at its lists several times, and a pipe can be read only once.
    """
    outer = _request_pipes.get()
    token = _request_pipes.set({} if outer is None else outer)
    try:
        yield
    finally:
        _request_pipes.reset(token)


class Source(NamedTuple):
    data: bytes
    folder: Path
    """Where relative entries lead from. For a pipe, that is the working folder."""

    file: Path | None = None


def read_playlist(store: Store, name: PathLike) -> list[Entry]:
    """Return every entry, in order, whether or not the library knows it. "-" is standard input."""
    shown = "standard input" if str(name) == "-" else name
    try:
        return entries_in(store, read_source(name))
    except UnicodeEncodeError as error:
        raise InputError(f"Cannot read {shown}: its names need a UTF-8 locale.") from error
    except (InputError, OSError) as error:
        raise InputError(f"Cannot read {shown}: {reason(error)}.") from error


def entries_in(store: Store, source: Source) -> list[Entry]:
    return _entries(store, source, *_parsed(source.data))


def is_list(name: PathLike) -> bool:
    """Whether it is named like a playlist, or is "-", a pipe or a file of text."""
    kind = extension(os.fsencode(path := absolute(name)))
    if kind in {*AUDIO, SHEET} or os.path.isdir(path):
        return False
    return kind in _EXTENSIONS or is_pipe(name) or (os.path.isfile(path) and not is_binary(path))


def is_binary(file: Path) -> bool:
    """Whether a file is not text, or cannot be read."""
    with suppress(OSError), file.open("rb") as opened:
        head = opened.read(65536)
        return b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return True


def read_source(name: PathLike) -> Source:
    if not is_pipe(name):
        file = absolute(name)
        if os.path.exists(file) and not os.path.isfile(file):
            raise InputError("it is neither a file nor a pipe")
        return Source(_read(file), file.parent, file)
    if (read := _request_pipes.get()) is None:
        read = {}
    pipe = None if os.fspath(name) in _STANDARD_INPUT else absolute(name)
    if pipe not in read:
        read[pipe] = _read(pipe)
    return Source(read[pipe], Path.cwd())


def is_pipe(name: PathLike) -> bool:
    with suppress(OSError, ValueError):
        return os.fspath(name) in _STANDARD_INPUT or stat.S_ISFIFO(absolute(name).stat().st_mode)
    return False


def _read(file: Path | None) -> bytes:
    most = LARGEST_MEGABYTES * 1_000_000
    if file:
        with file.open("rb") as opened:
            data = opened.read(most + 1)
    else:
        data = sys.stdin.buffer.read(most + 1) if sys.stdin else b""
    if len(data) > most:
        raise InputError(f"it is larger than the limit of {LARGEST_MEGABYTES} MB")
    return data


class _Finder:
    """Describes a list's entries for the matcher, with the ranges that players' names hold."""

    def __init__(self, store: Store, folder: Path, *, uris: bool) -> None:
        self._store, self._folder, self._uris = store, folder, uris
        self._matcher = SongMatcher(store)

    def find(self, item: Item, spellings: Sequence[str]) -> tuple[Track, str] | None:
        """Return an entry's track, and the spelling that led to it."""
        meant: dict[str, tuple[str, float | None, float | None]] = {}
        for spelling in dict.fromkeys(spellings):
            for path in meanings(spelling, uri=self._uris):
                start, end = item.start, item.end
                if song := self._mpd_song(path):
                    path, start, end = str(song.path), song.start, song.end
                elif edl := MPV_NAME.fullmatch(path):
                    path, start, end = edl[1], float(edl[2]), float(edl[2]) + float(edl[3])
                if not is_address(path):
                    meant.setdefault(path, (spelling, start, end))
        found = self._matcher.match(SongInfo(list(meant), in_playlist=True, folder=self._folder))
        if not (tracks := [each for each in found.tracks if isinstance(each, Track)]):
            return None
        spelling, start, end = meant[found.path]
        return _part(tracks, start, end), spelling

    def _mpd_song(self, path: str) -> Track | None:
        if not MPD_NAME.fullmatch(path) or "\0" in path:
            return None
        with suppress(SeedError):
            for base in [self._folder, *self._store.files.roots()]:
                if song := mpd_track(path_from(base, path)):
                    return track_in_range(tracks_in_file(self._store, song[0]), *song[1:])
        return None


def _part(tracks: list[Track], start: float | None, end: float | None) -> Track:
    track = min(tracks, key=lambda each: abs((each.start or 0) - (start or 0)))
    if start is None or track.start is None or abs(track.start - start) > 0.01:
        return replace(track, start=start, end=end)
    return track if end is None else replace(track, end=end)


def _parsed(data: bytes) -> tuple[list[Item], list[bytes], str, str]:
    """Return a list's items, its other notes, its format and the encoding of all of those."""
    declared = _DECLARED.match(data)
    try:
        encoding = codecs.lookup(encoding_of(data, declared[1].decode() if declared else None)).name
    except LookupError as error:
        raise InputError(str(error)) from error
    # Lines and fields are split as bytes, which UTF-16 does not allow. XML is wholly text.
    if encoding.startswith("utf-16") or _XML.match(data):
        data, encoding = data.decode(encoding, "replace").encode(), "utf-8"
    data, encoding = data.removeprefix(codecs.BOM_UTF8), encoding.removesuffix("-sig")
    if b"\0" in data or _OTHER_FORMAT.match(data):
        raise InputError("it is not an M3U, PLS or XSPF playlist. Save it as one")
    format, parse = _format(data)
    rest: list[bytes] = []
    if len(items := list(islice(parse(data, rest), MOST_ENTRIES + 1))) > MOST_ENTRIES:
        raise InputError(f"the limit is {MOST_ENTRIES:,} entries")
    return items, rest, format, encoding


def _format(data: bytes) -> tuple[str, Parser]:
    if _XML.match(data):
        from segue.collection.playlist_files import xspf

        return "xspf", xspf.parse
    return ("pls", formats.parse_pls) if formats.SIGN.search(data) else ("m3u", formats.parse_m3u)


def _entries(
    store: Store, source: Source, items: list[Item], rest: list[bytes], format: str, encoding: str
) -> list[Entry]:
    finder = _Finder(store, source.folder, uris=format == "xspf")
    tracks, is_text = [], True
    for item in items:
        # A path is bytes, and a list from `find` has each one's own, which need not be text.
        locations = [item.location, *item.alternatives]
        texts = [each.decode(encoding, "surrogateescape").strip() for each in locations]
        found = finder.find(item, [*map(spelled, locations), *texts])
        is_text &= not found or found[1] in texts
        tracks.append(found and found[0])
    encoding = encoding if is_text else "utf-8"
    listing = Listing(format, encoding, tuple(rest), source.folder, source.file)
    return [
        Entry(**vars(track or _lost(item, listing)), item=item, listing=listing)
        for item, track in zip(items, tracks, strict=True)
    ]


def _lost(item: Item, listing: Listing) -> Track:
    written = item.location.decode(listing.encoding, "surrogateescape")
    return Track(
        id=0,
        path=named_path(listing.folder, written, uri=listing.format == "xspf"),
        duration=0,
        start=item.start,
        end=item.end,
        missing=True,
        title=item.title.decode(listing.encoding, "replace").strip() or None,
    )
