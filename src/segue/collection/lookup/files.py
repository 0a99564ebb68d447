"""The tracks in a file, whether or not a scan has seen it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from segue.errors import AudioError, SeedError, reason
from segue.store import Store
from segue.text import chosen_code_page
from segue.track import Track


def tracks_in_file(store: Store, path: Path) -> list[Track]:
    """Return none if there is no such file. One that no scan has seen is one track.

    That has the id of the library's track with the same audio, or else 0.
    """
    if (tracks := store.tracks.at(path)) or not os.path.exists(path) or os.path.isdir(path):
        return tracks
    from segue.analysis.audio.files import open_audio
    from segue.analysis.audio.identity import hash_of, identify
    from segue.analysis.audio.tags import read_properties

    with reading_seed(path), open_audio(path) as decoder:
        tags, codec, bitrate, _ = read_properties(decoder, chosen_code_page())
        identity = identify(decoder)
        known = store.tracks.matching(identity)
        own = hash_of(decoder) if any(known.values()) else None
    track_id = next((each for each in known if known[each] in (None, own)), 0)
    encoding: dict[str, Any] = {"duration": identity.duration, "codec": codec, "bitrate": bitrate}
    return [Track(id=track_id, path=path, **encoding, **tags.of_track())]


@contextmanager
def reading_seed(path: Path) -> Iterator[None]:
    try:
        yield
    except (AudioError, OSError) as error:
        raise SeedError(f"Cannot use {path} as a seed: {reason(error)}.") from error
