"""Ratings and play counts, from the stickers that MPD's clients put on songs."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from segue.mpd.client import CommandError, MpdClient, MpdError
from segue.mpd.playlists import connected
from segue.mpd.songs import Songs
from segue.store import Store
from segue.store.ratings import Rating

_NAMES = ("rating", "like", "playCount", "playcount", "lastPlayed", "lastplayed")
_STARS_OF_LIKE: dict[float | None, float] = {0: 1.0, 2: 5.0}
"""1 is neither a like nor a dislike."""

_MOST_AT_ONCE = 20_000
"""MPD hangs up if an answer passes 8 MiB, and before 0.24 it cannot page stickers."""


class ImportedStickers(NamedTuple):
    tracks: int
    unmatched: list[str]
    """MPD's names for the songs that have a rating or plays, and are not in the library."""


def import_stickers(
    store: Store, music_dir: Path | None, environment: Mapping[str, str]
) -> ImportedStickers:
    """Store what MPD's stickers say, in place of what they said before."""
    with connected(store, music_dir, environment) as (client, songs):
        if not has_stickers(client):
            raise MpdError(
                "MPD shows no stickers. It needs a sticker_file in mpd.conf,"
                " and any password in MPD_HOST needs the permission admin."
            )
        return read_stickers(client, songs, store)


def has_stickers(client: MpdClient) -> bool:
    return "sticker" in client.values("commands")


def read_stickers(client: MpdClient, songs: Songs, store: Store) -> ImportedStickers:
    by_uri: dict[str, dict[str, float]] = defaultdict(dict)
    for uri, sticker in _stickers(client, ""):
        name, _, value = sticker.partition("=")
        with suppress(ValueError):
            if name in _NAMES and 0 <= (number := float(value)) < math.inf:
                by_uri[uri][name.lower()] = number
    ratings: dict[int, Rating] = {}
    unmatched = []
    for uri, numbers in by_uri.items():
        if (rating := _rating(numbers)) == Rating():
            continue
        if track := songs.track(_song(client, songs, uri)):
            ratings[track.id] = rating.merged(ratings.get(track.id))
        else:
            unmatched.append(uri)
    store.ratings.replace("mpd", ratings)
    return ImportedStickers(len(ratings), unmatched)


def _stickers(client: MpdClient, folder: str) -> Iterator[tuple[str, str]]:
    """Yield a song's name and a "name=value" for each sticker under a folder."""
    counted = client.run("count", "base", folder) if folder else client.run("stats")
    if int(counted.get("songs", 0)) <= _MOST_AT_ONCE:
        for name in _NAMES:
            found = client.songs("sticker", "find", "song", folder, name)
            yield from ((song["file"], song["sticker"]) for song in found)
        return
    for kind, uri in client.pairs("lsinfo", folder):
        if kind == "directory":
            yield from _stickers(client, uri)
        elif kind == "file":
            yield from ((uri, each) for each in client.values("sticker", "list", "song", uri))


def _song(client: MpdClient, songs: Songs, uri: str) -> dict[str, str]:
    """Return a song's fields. That of a cue sheet needs its range, which no sticker gives."""
    if songs.is_in_sheet(uri):
        with suppress(CommandError):
            return client.run("lsinfo", uri)
    return {"file": uri}


def _rating(numbers: Mapping[str, float]) -> Rating:
    """Read stickers as a rating. 0 is none, and a value off its scale is another client's."""
    rating, count, played = (numbers.get(name, 0) for name in ("rating", "playcount", "lastplayed"))
    return Rating(
        rating / 2 if 0 < rating <= 10 else _STARS_OF_LIKE.get(numbers.get("like")),
        int(count) if 1 <= count < 2**31 else None,
        played if 0 < played < time.time() + 24 * 3600 else None,
    )
