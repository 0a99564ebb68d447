"""The formats M3U, PLS and JSON, and the table of all that Segue writes."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from segue.collection.playlist_files.entries import Item, Located, bytes_of, vlc_options, vlc_range
from segue.collection.playlist_files.path_style import as_uri
from segue.errors import InputError, with_hint
from segue.text import one_line

# M3U: a location on each line, after the comments that describe it.

_HEADER = re.compile(rb"(?i)#\s*EXTM3U|#EXTENC")
_OPTION = re.compile(rb"(?i)#EXTVLCOPT:((?:start|stop)-time=\d+(?:\.\d+)?)")
_INFO = re.compile(rb"(?i)#EXTINF[^,]*,?(.*)")


def lines(data: bytes) -> Iterator[bytes]:
    for match in re.finditer(rb"[^\r\n]+", data):
        # Lists that were joined have a byte-order mark in the middle.
        if line := match[0].removeprefix("\ufeff".encode()).strip():
            yield line


def parse_m3u(data: bytes, rest: list[bytes]) -> Iterator[Item]:
    """Yield the entries, and leave in `rest` what belongs to none."""
    for line in lines(data):
        if not line.startswith(b"#"):
            options = [match[1].decode() for match in map(_OPTION.fullmatch, rest) if match]
            notes = tuple(note for note in rest if not _OPTION.fullmatch(note))
            title = next((match[1] for match in map(_INFO.match, notes) if match), b"")
            yield Item(line, notes, title, *vlc_range(options))
            rest.clear()
        elif not _HEADER.match(line):
            rest.append(line)


def write_m3u(items: Sequence[Located], rest: Sequence[bytes] = (), *, utf8: bool = False) -> bytes:
    written = [b"#EXTM3U", *(line for item in items for line in _lines_of(item, utf8)), *rest]
    data = b"".join(line + b"\n" for line in written)
    return data.decode(errors="replace").encode() if utf8 else data


def location_line(item: Located, *, utf8: bool = False) -> bytes:
    """Return a location that a line can hold, and that is not taken for a comment."""
    location = item.location
    if re.search(r"[\r\n]|[ \t\f\v]$" + r"|[\ud800-\udfff]" * utf8, location):
        # Players undo percent escapes only in a whole URI.
        location = as_uri(location)
        if not location.startswith("file:") and item.track.path.is_absolute():
            location = item.track.path.as_uri()
    elif re.match(r"[#\s]", location):
        location = f"./{location}"
    return bytes_of(location)


def extent(item: Located) -> tuple[int, bytes] | None:
    """Return the seconds and the title to list, if there are any to add."""
    track = item.track
    if not item.titled or (track.missing and (track.id or not track.title)):
        return None
    return round(track.duration) if track.duration else -1, one_line(track.name).encode()


def _lines_of(item: Located, utf8: bool) -> Iterator[bytes]:
    if not item.location:  # XSPF can name a song without saying where it is.
        yield f"# {one_line(item.track.name)}".encode()
        return
    yield from item.notes
    if not any(map(_INFO.match, item.notes)) and (info := extent(item)):
        yield b"#EXTINF:%d,%s" % info
    if item.whole_file:
        yield from (f"#EXTVLCOPT:{option}".encode() for option in vlc_options(item.track))
    yield location_line(item, utf8=utf8)


# PLS: numbered fields, such as File1= and Title1=.

SIGN = re.compile(rb"(?im)(?:^|\r)[ \t]*+(?:\[playlist\][ \t]*+(?:\r|$)|file1[ \t]*+=)")

_FIELD = re.compile(rb"(?i)([a-z]+)(\d{1,9})\s*=\s*(.*)")
_FRAME = re.compile(rb"(?i)\[playlist\]|(?:numberofentries|version)\s*=")


def parse_pls(data: bytes, rest: list[bytes]) -> Iterator[Item]:
    """Yield the entries, and leave in `rest` what belongs to none."""
    numbered: dict[int, list[dict[bytes, bytes]]] = {}
    for line in lines(data):
        if field := _FIELD.fullmatch(line):
            name, entries = field[1].capitalize(), numbered.setdefault(int(field[2]), [])
            if not entries or name in entries[-1]:  # People who add an entry forget to renumber.
                entries.append({})
            entries[-1][name] = field[3]
        elif not _FRAME.match(line):
            rest.append(line)
    for number in sorted(numbered):
        for fields in numbered[number]:
            if location := fields.pop(b"File", None):
                notes = tuple(b"%s=%s" % each for each in fields.items())
                yield Item(location, notes, fields.get(b"Title", b""))


def write_pls(items: Sequence[Located], rest: Sequence[bytes] = ()) -> bytes:
    written = [b"[playlist]", *rest]
    for number, item in enumerate(items, 1):
        if item.whole_file and (item.track.start, item.track.end) != (None, None):
            raise InputError(
                with_hint(
                    f"{item.track.name} is part of a file, which PLS cannot say.",
                    "Choose m3u or xspf, or a --player.",
                    "Choose M3U or XSPF.",
                )
            )
        fields = list(item.notes)
        if not fields and (info := extent(item)):
            fields = [b"Title=%s" % info[1], b"Length=%d" % info[0]]
        fields.insert(0, b"File=" + location_line(item))
        written += [field.replace(b"=", b"%d=" % number, 1) for field in fields]
    written += [b"NumberOfEntries=%d" % len(items), b"Version=2"]
    return b"".join(line + b"\n" for line in written)


# The formats that Segue writes. Each writer takes the tracks, and the notes on the whole list.


def _xspf(items: Sequence[Located], rest: Sequence[bytes]) -> bytes:
    from segue.collection.playlist_files import xspf

    return xspf.write(items, rest)


def _json(items: Sequence[Located], rest: Sequence[bytes]) -> bytes:
    objects = (json.dumps(item.track.as_dict() | {"path": item.location}) for item in items)
    return ("[" + ",\n ".join(objects) + "]\n").encode()


FORMATS: dict[str, Callable[[Sequence[Located], Sequence[bytes]], bytes]] = {
    "m3u": write_m3u,
    "m3u8": partial(write_m3u, utf8=True),
    "pls": write_pls,
    "xspf": _xspf,
    "json": _json,
}
