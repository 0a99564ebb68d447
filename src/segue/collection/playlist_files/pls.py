"""PLS: numbered fields, such as File1= and Title1=."""

import re
from collections.abc import Iterator, Sequence

from segue.collection.playlist_files.entry import Item, Located
from segue.collection.playlist_files.m3u import extent, lines, location_line
from segue.errors import InputError, advised

SIGN = re.compile(rb"(?im)(?:^|\r)[ \t]*+(?:\[playlist\][ \t]*+(?:\r|$)|file1[ \t]*+=)")

_FIELD = re.compile(rb"(?i)([a-z]+)(\d{1,9})\s*=\s*(.*)")
_FRAME = re.compile(rb"(?i)\[playlist\]|(?:numberofentries|version)\s*=")


def parse(data: bytes, rest: list[bytes]) -> Iterator[Item]:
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


def write(items: Sequence[Located], rest: Sequence[bytes] = ()) -> bytes:
    written = [b"[playlist]", *rest]
    for number, item in enumerate(items, 1):
        if item.whole_file and (item.track.start, item.track.end) != (None, None):
            raise InputError(
                advised(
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
