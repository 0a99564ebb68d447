"""Reading a playlist: M3U, PLS or XSPF, whatever its name."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import islice

from segue.collection.playlist_files import m3u, pls
from segue.collection.playlist_files.entry import Entry, Item, Listing, spelled
from segue.collection.playlist_files.finding import Finder, named_path
from segue.collection.playlist_files.source import PathLike, Source, read_source
from segue.errors import InputError, reason
from segue.store import Store
from segue.text import encoding_of
from segue.track import Track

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
    return ("pls", pls.parse) if pls.SIGN.search(data) else ("m3u", m3u.parse)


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
