"""Tags, from the names and values that decoders report."""

import re
from collections.abc import Mapping
from contextlib import suppress

from segue.errors import InputError
from segue.tags import FileTags
from segue.text import decode, one_line

LONGEST_TAG = 1000


def read_tags(metadata: Mapping[str, str]) -> FileTags:
    """Return what can be made of the tags. No value, however odd, is an error."""

    def first(*names: str) -> str | None:
        return next(filter(None, (_clean(metadata.get(name, "")) for name in names)), None)

    album_artist = first("album_artist", "albumartist", "album artist")
    year = re.search(r"(?<!\d)[12]\d{3}", first("date", "year", "wm/year", "originaldate") or "")
    return FileTags(
        artist=first("artist", "author", "performer") or album_artist,
        title=first("title"),
        album=first("album"),
        album_artist=album_artist,
        genre=first("genre"),
        year=int(year[0]) if year else None,
    )


def _clean(value: str) -> str:
    value = value[:LONGEST_TAG]
    # ID3v1 and RIFF tags name no encoding; bytes that are not UTF-8 arrive as surrogates.
    if re.search("[\udc80-\udcff]", value):
        with suppress(InputError):
            value = decode(value.encode(errors="surrogateescape"))
    return one_line(value).strip(" \ufeff")
