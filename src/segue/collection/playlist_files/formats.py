"""The formats that Segue writes. Each writer takes the tracks, and the notes on the whole list."""

import json
from collections.abc import Callable, Sequence
from functools import partial

from segue.collection.playlist_files import m3u, pls
from segue.collection.playlist_files.entry import Located


def _xspf(items: Sequence[Located], rest: Sequence[bytes]) -> bytes:
    from segue.collection.playlist_files import xspf

    return xspf.write(items, rest)


def _json(items: Sequence[Located], rest: Sequence[bytes]) -> bytes:
    objects = (json.dumps(item.track.as_dict() | {"path": item.location}) for item in items)
    return ("[" + ",\n ".join(objects) + "]\n").encode()


FORMATS: dict[str, Callable[[Sequence[Located], Sequence[bytes]], bytes]] = {
    "m3u": m3u.write,
    "m3u8": partial(m3u.write, utf8=True),
    "pls": pls.write,
    "xspf": _xspf,
    "json": _json,
}
