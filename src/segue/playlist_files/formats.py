"""Tracks to the bytes of a playlist. Each writer is given every track with its location."""

import json
import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from segue.playlist_files.cues import vlc_options
from segue.playlist_files.entry import Entry
from segue.playlist_files.path_style import as_uri
from segue.text import one_line
from segue.track import Track

RAW_HEADER = b"#EXTM3U\n#EXTENC:UTF-8\n"
"""Begins a list in which a name is not valid UTF-8, lest the whole be taken for a code page."""

_VLC = "http://www.videolan.org/vlc/playlist/"


class Located(NamedTuple):
    track: Track
    location: str
    whole_file: bool = True
    """Whether the location names the file, and so says nothing of a cue track's range."""


def m3u(items: Sequence[Located]) -> bytes:
    body = _m3u_body(items, r"[\r\n]|\s$")
    return (b"#EXTM3U\n" if body.decode(errors="ignore").encode() == body else RAW_HEADER) + body


def m3u8(items: Sequence[Located]) -> bytes:
    return b"#EXTM3U\n" + _m3u_body(items, r"[\r\n\ud800-\udfff]|\s$")


def _m3u_body(items: Sequence[Located], unwritable: str) -> bytes:
    closing = [line for track, *_ in items if isinstance(track, Entry) for line in track.closing]
    return b"".join(_m3u_lines(item, unwritable) for item in items) + _comments(closing)


def _m3u_lines(item: Located, unwritable: str) -> bytes:
    track, location, whole_file = item
    if re.search(unwritable, location):
        # Players undo percent escapes only in a whole URI.
        uri = as_uri(location)
        location = uri if uri.startswith("file:") else track.path.as_uri()
    elif re.match(r"[#\s]", location):
        location = f"./{location}"
    comments = list(track.comments) if isinstance(track, Entry) else []
    if not track.missing and not any(line.upper().startswith("#EXTINF") for line in comments):
        comments.append(f"#EXTINF:{round(track.duration)},{track.name}")
    comments += [f"#EXTVLCOPT:{option}" for option in vlc_options(track) if whole_file]
    return _comments(comments) + os.fsencode(location) + b"\n"


def _comments(lines: Sequence[str]) -> bytes:
    return "".join(f"{one_line(line)}\n" for line in lines).encode()


def xspf(items: Sequence[Located]) -> bytes:
    from xml.etree import ElementTree as xml

    namespaces = {"xmlns": "http://xspf.org/ns/0/", "xmlns:vlc": f"{_VLC}ns/0/"}
    playlist = xml.Element("playlist", namespaces, version="1")
    tracks = xml.SubElement(playlist, "trackList")
    for track, location, whole_file in items:
        element = xml.SubElement(tracks, "track")
        fields = {
            "location": as_uri(location),
            "title": track.title or track.path.stem,
            "creator": track.artist,
            "album": track.album,
            "duration": round(track.duration * 1000),
        }
        for name, value in fields.items():
            if value:
                xml.SubElement(element, name).text = re.sub("[\ufffe\uffff]", "", one_line(value))
        if whole_file and (options := vlc_options(track)):
            extension = xml.SubElement(element, "extension", application=f"{_VLC}0")
            for option in options:
                xml.SubElement(extension, "vlc:option").text = option
    xml.indent(playlist)
    data: bytes = xml.tostring(playlist, "UTF-8", xml_declaration=True)
    return data + b"\n"


def json_array(items: Sequence[Located]) -> bytes:
    objects = (json.dumps(item.track.as_dict() | {"path": item.location}) for item in items)
    return ("[" + ",\n ".join(objects) + "]\n").encode()


FORMATS: dict[str, Callable[[Sequence[Located]], bytes]] = {
    "m3u": m3u,
    "m3u8": m3u8,
    "xspf": xspf,
    "json": json_array,
}
