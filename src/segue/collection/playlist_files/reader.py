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
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from segue.analysis.audio.extensions import AUDIO, SHEET, extension
from segue.collection.lookup import PathMatcher, tracks_in_file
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
from segue.collection.playlist_files.path_style import is_address
from segue.errors import InputError, SeedError, reason
from segue.paths import PathLike, absolute
from segue.store import Store
from segue.text import encoding_of
from segue.track import Track

# Where a playlist comes from: a file, a pipe or standard input.

LARGEST_MEGABYTES = 20


_EXTENSIONS = {b"m3u", b"m3u8", b"pls", b"xspf"}
_STANDARD_INPUT = {"-", "/dev/stdin", "/dev/fd/0"}

# A pipe can be read only once, and a radio asks for its seeds twice.
_piped: WeakKeyDictionary[Store, dict[str, bytes]] = WeakKeyDictionary()
_request_pipes: ContextVar[dict[str, bytes] | None] = ContextVar("pipes", default=None)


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


def is_list(name: PathLike) -> bool:
    """Whether it is named like a playlist, or is "-", a pipe or a file of text."""
    kind = extension(os.fsencode(path := absolute(name)))
    if kind in {*AUDIO, SHEET} or os.path.isdir(path):
        return False
    return kind in _EXTENSIONS or is_pipe(name) or (os.path.isfile(path) and not is_binary(path))


def is_binary(file: Path) -> bool:
    """A file that cannot be read may be."""
    with suppress(OSError), file.open("rb") as opened:
        head = opened.read(65536)
        return b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return True


def read_source(store: Store, name: PathLike) -> Source:
    if not is_pipe(name):
        file = absolute(name)
        if os.path.exists(file) and not os.path.isfile(file):
            raise InputError("it is neither a file nor a pipe")
        return Source(_read(file), file.parent, file)
    if (read := _request_pipes.get()) is None:
        read = _piped.setdefault(store, {})
    if (key := os.fspath(name)) not in read:
        read[key] = _read(None if key in _STANDARD_INPUT else absolute(name))
    return Source(read[key], Path.cwd())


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


# From a location in a playlist to a track, even if the list was made on another machine.

_FILE_URL = re.compile(r"(?is)file:(?://(?:localhost)?(?=/)|//(?=[a-z]:))?(?:/(?=[a-z]:))?(.*)")


class Found(NamedTuple):
    track: Track
    spelling: str


class Finder:
    """Use one for a whole list."""

    def __init__(self, store: Store, folder: Path, *, uris: bool) -> None:
        self._store, self._folder, self._uris = store, folder, uris
        self._matcher = PathMatcher(store)

    def find(
        self, spellings: Sequence[str], start: float | None, end: float | None
    ) -> Found | None:
        """A file that is where any spelling says comes before one whose path only ends alike."""
        for look in (self._here, self._elsewhere):
            for spelling in dict.fromkeys(spellings):
                for path in _paths(spelling, uri=self._uris):
                    if song := self._mpd_song(path):
                        return Found(song, spelling)
                    if edl := MPV_NAME.fullmatch(path):
                        path, start, end = edl[1], float(edl[2]), float(edl[2]) + float(edl[3])
                    if not is_address(path) and "\0" not in path and (tracks := look(path)):
                        return Found(_part(tracks, start, end), spelling)
        return None

    def _here(self, path: str) -> list[Track]:
        for spelling in dict.fromkeys([path, path.replace("\\", "/")]):
            file = _absolute(self._folder, spelling)
            try:
                if tracks := tracks_in_file(self._store, file):
                    return tracks
            except SeedError:
                return []
        return []

    def _elsewhere(self, path: str) -> list[Track]:
        if os.path.isfile(whole := _absolute(self._folder, path)):
            return []  # It is here, but is not audio.
        file = self._matcher.file(path) or self._matcher.file(str(whole))
        return self._store.tracks.at(file) if file else []

    def _mpd_song(self, path: str) -> Track | None:
        if not MPD_NAME.fullmatch(path) or "\0" in path:
            return None
        for base in [self._folder, *self._store.files.roots()]:
            if song := mpd_track(_absolute(base, path)):
                return track_in_range(self._here(str(song[0])), *song[1:])
        return None


def named_path(folder: Path, written: str, *, uri: bool) -> Path:
    """Return where an entry says that its file is. If that is not here, return just the name."""
    path = next(_paths(written, uri=uri))
    if not path or is_address(path) or PureWindowsPath(path).drive or "\0" in path:
        return Path(PureWindowsPath(path).name)
    return _absolute(folder, path)


def _paths(written: str, *, uri: bool) -> Iterator[str]:
    """Yield what a location may mean, the likeliest first. VLC escapes even a relative path."""
    if re.fullmatch('".+"', written):  # As file managers copy a path.
        written = written[1:-1]
    if url := _FILE_URL.fullmatch(written):
        written, uri = url[1], True
    plain = written if is_address(written) else unquote(written, errors="surrogateescape")
    yield from dict.fromkeys([plain, written] if uri else [written, plain])


def _absolute(folder: Path, location: str) -> Path:
    path = folder / os.path.expanduser(location)
    lexical = Path(os.path.abspath(path))
    # ".." leads from where a linked folder really is.
    if ".." in path.parts and os.path.exists(path) and not os.path.exists(lexical):
        return Path(os.path.realpath(path))
    return lexical


def _part(tracks: list[Track], start: float | None, end: float | None) -> Track:
    track = min(tracks, key=lambda each: abs((each.start or 0) - (start or 0)))
    if start is None or track.start is None or abs(track.start - start) > 0.01:
        return replace(track, start=start, end=end)
    return track if end is None else replace(track, end=end)


# Reading a playlist: M3U, PLS or XSPF, whatever its name.

MOST_ENTRIES = 50_000

_XML = re.compile(rb"(?i)\s*+<(?:[?!]|(?:\w+:)?playlist|smil|asx|plist|html)")
_DECLARED = re.compile(
    rb"(?i)<\?xml [^>]{,99}encoding=.((?:iso|windows|koi|gb|big|shift|euc)[\w-]*)"
)
_OTHER_FORMAT = re.compile(rb"\s*+(?:\[\s*+[{\]]|\{\s*+\")")

Parser = Callable[[bytes, list[bytes]], Iterator[Item]]


def read_playlist(store: Store, name: PathLike) -> list[Entry]:
    """Return every entry, in order, whether or not the library knows it. "-" is standard input."""
    shown = "standard input" if str(name) == "-" else name
    try:
        return entries_in(store, read_source(store, name))
    except UnicodeEncodeError as error:
        raise InputError(f"Cannot read {shown}: its names need a UTF-8 locale.") from error
    except (InputError, OSError) as error:
        raise InputError(f"Cannot read {shown}: {reason(error)}.") from error


def entries_in(store: Store, source: Source) -> list[Entry]:
    return _entries(store, source, *_parsed(source.data))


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
    finder = Finder(store, source.folder, uris=format == "xspf")
    tracks, is_text = [], True
    for item in items:
        # A path is bytes, and a list from `find` has each one's own, which need not be text.
        locations = [item.location, *item.alternatives]
        texts = [each.decode(encoding, "surrogateescape").strip() for each in locations]
        found = finder.find([*map(spelled, locations), *texts], item.start, item.end)
        is_text &= not found or found.spelling in texts
        tracks.append(found and found.track)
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
