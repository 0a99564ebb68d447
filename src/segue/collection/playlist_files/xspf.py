"""XSPF: XML in which each location is a URI."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from xml.etree import ElementTree as xml

from segue.collection.playlist_files.entries import (
    VLC_OPTION,
    Item,
    Located,
    vlc_options,
    vlc_range,
)
from segue.errors import InputError
from segue.text import one_line

_XSPF = "http://xspf.org/ns/0/"
_VLC = "http://www.videolan.org/vlc/playlist/"
_PREFIXES = {_XSPF: "", f"{_VLC}ns/0/": "vlc:"}
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_URIS = {"location", "image", "info"}
_LONGEST_BASE = 2000
_MOST_TAGS = 2_000_000


def parse(data: bytes, rest: list[bytes]) -> Iterator[Item]:
    """Yield the entries of a list in UTF-8, and leave in `rest` what belongs to none."""
    # Either can make a small file expand without end, and no player writes them.
    if re.search(rb"<!(?:ENTITY|ATTLIST)", data):
        raise InputError("it declares XML entities or attributes, which a playlist does not need")
    if data.count(b"<") > _MOST_TAGS:
        raise InputError(f"the limit is {_MOST_TAGS:,} XML tags")
    try:
        playlist = xml.fromstring(data.decode(errors="replace").strip())
        _simplify(playlist, "")
        if playlist.tag != "playlist":
            raise InputError("it is not an M3U, PLS or XSPF playlist. Save it as one")
        # VLC's extension here is the order of the tracks, which would outrank a new one.
        rest += [_bytes(e) for e in playlist if e.tag != "trackList" and not _is_vlc(e)]
        yield from map(_item, playlist.iterfind("trackList/track"))
    except xml.ParseError as error:
        raise InputError(f"its XML is damaged ({error})") from error
    except RecursionError as error:
        raise InputError("its XML is nested too deeply") from error


def _simplify(element: xml.Element, base: str) -> None:
    """Give names the prefixes that Segue writes, and apply xml:base."""
    namespace, _, name = element.tag.lstrip("{").rpartition("}")
    if (prefix := _PREFIXES.get(f"{namespace.rstrip('/')}/")) is not None:
        element.tag = prefix + name
    if len(base := _resolved(base, element.attrib.pop(_BASE, ""))) > _LONGEST_BASE:
        raise InputError(f"an xml:base is longer than the limit of {_LONGEST_BASE:,} characters")
    if element.tag in _URIS and (uri := (element.text or "").strip()):
        element.text = _resolved(base, uri)
    for child in element:
        _simplify(child, base)


def _resolved(base: str, uri: str) -> str:
    """Join a URI to its base. `urljoin` knows few schemes, and drops a base's leading ".."."""
    if not uri or re.match(r"[a-zA-Z][\w+.-]*:", uri):
        return uri or base
    if uri.startswith("/"):
        top = re.match(r"[\w+.-]+:" + "(?://[^/]*)?" * (not uri.startswith("//")), base)
        return top[0] + uri if top else uri
    return base[: base.rfind("/") + 1] + uri


def _item(track: xml.Element) -> Item:
    options = []
    for extension in filter(_is_vlc, track):
        options += [(each.text or "").strip() for each in extension if _is_range(each)]
        extension[:] = [each for each in extension if each.tag != "vlc:id" and not _is_range(each)]
    uris = (one_line(each.text or "").strip() for each in track if each.tag == "location")
    location, *others = [uri.encode() for uri in uris if uri] or [b""]
    notes = [_bytes(e) for e in track if e.tag != "location" and (len(e) or not _is_vlc(e))]
    title = " - ".join(filter(None, map(track.findtext, ["creator", "title"])))
    notes[:0] = [_element("location", other.decode()) for other in others]
    return Item(location, tuple(notes), title.encode(), *vlc_range(options), tuple(others))


def _is_vlc(element: xml.Element) -> bool:
    return element.tag == "extension" and element.get("application", "").startswith(_VLC)


def _is_range(element: xml.Element) -> bool:
    return element.tag == "vlc:option" and bool(VLC_OPTION.fullmatch((element.text or "").strip()))


def _bytes(element: xml.Element) -> bytes:
    element.tail = None
    return xml.tostring(element, "unicode").encode()


def write(items: Sequence[Located], rest: Sequence[bytes] = ()) -> bytes:
    """Return the tracks as XSPF. Their locations must be URIs."""
    written = [
        b"<?xml version='1.0' encoding='UTF-8'?>",
        f'<playlist xmlns="{_XSPF}" xmlns:vlc="{_VLC}ns/0/" version="1">'.encode(),
        *(b"  " + each for each in rest),
        b"  <trackList>",
    ]
    for item in items:
        written += [b"    <track>", *(b"      " + each for each in _fields(item)), b"    </track>"]
    return b"\n".join([*written, b"  </trackList>", b"</playlist>", b""])


def _fields(item: Located) -> Iterator[bytes]:
    track = item.track
    if item.location:
        yield _element("location", item.location)
    own = {
        "title": track.title or track.path.stem,
        "creator": track.artist,
        "album": track.album,
        "duration": round(track.duration * 1000),
    }
    yield from item.notes or (_element(name, value) for name, value in own.items() if value)
    if item.whole_file and (options := vlc_options(track)):
        inner = b"".join(_element("vlc:option", option) for option in options)
        yield b'<extension application="%s0">%s</extension>' % (_VLC.encode(), inner)


def _element(name: str, value: object) -> bytes:
    text = escape(re.sub("[\ufffe\uffff]", "", one_line(value)), quote=False)
    return f"<{name}>{text}</{name}>".encode()
