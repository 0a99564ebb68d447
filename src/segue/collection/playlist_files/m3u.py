"""M3U: a location on each line, after the comments that describe it."""

import re
from collections.abc import Iterator, Sequence

from segue.collection.playlist_files.entry import Item, Located, bytes_of
from segue.collection.playlist_files.path_style import as_uri
from segue.collection.playlist_files.ranges import vlc_options, vlc_range
from segue.text import one_line

_HEADER = re.compile(rb"(?i)#\s*EXTM3U|#EXTENC")
_OPTION = re.compile(rb"(?i)#EXTVLCOPT:((?:start|stop)-time=\d+(?:\.\d+)?)")
_INFO = re.compile(rb"(?i)#EXTINF[^,]*,?(.*)")


def lines(data: bytes) -> Iterator[bytes]:
    for match in re.finditer(rb"[^\r\n]+", data):
        # Lists that were joined have a byte-order mark in the middle.
        if line := match[0].removeprefix("\ufeff".encode()).strip():
            yield line


def parse(data: bytes, rest: list[bytes]) -> Iterator[Item]:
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


def write(items: Sequence[Located], rest: Sequence[bytes] = (), *, utf8: bool = False) -> bytes:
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
