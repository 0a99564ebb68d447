"""How a history file names a track, so that another library knows it even in another format."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, Self

import numpy as np

from segue.analysis.methods import QUICK_METHOD, method_named, unpack
from segue.collection.index.cache import IndexCache
from segue.collection.recordings.clusters import copy_in_library, namesake
from segue.errors import NotAnalysedError
from segue.names import are_other_versions, likeness
from segue.store import Store
from segue.track import Identity, Track


class Fingerprint(NamedTuple):
    track: Track
    identity: Identity
    audio_hash: bytes | None
    descriptors: str | None
    summary: bytes

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Self:
        """Read what `fingerprint` wrote. Any built-in error means that it is damaged."""
        audio = record["audio"]
        head, (middle, end) = int(str.strip(audio["head"])), map(frozenset, audio["marks"])
        if not -(2**63) <= head < 2**63:
            raise ValueError(head)
        identity = Identity(head, float(audio["duration"]), (middle, end))
        path = Path(PureWindowsPath(record["path"]).as_posix())
        *artist, title = str.split(record["name"], " - ", 1)
        track = Track(id=0, path=path, duration=identity.duration, bitrate=audio.get("bitrate"))
        if record["name"] != path.stem:
            track = replace(track, artist="".join(artist) or None, title=title)
        return cls(
            track,
            identity,
            bytes.fromhex(audio.get("hash", "")) or None,
            audio.get("descriptors"),
            b64decode(audio.get("summary", ""), validate=True),
        )


def fingerprint(store: Store, track: Track) -> dict[str, Any]:
    identity, descriptors = (
        store.tracks.identity(track.id),
        method_named(QUICK_METHOD).descriptors,
    )
    # The head is text, because many JSON tools round a number of 64 bits.
    marks = [sorted(some) for some in identity.marks]
    audio = {"head": str(identity.head), "duration": identity.duration, "marks": marks}
    audio["bitrate"] = track.bitrate
    if audio_hash := store.tracks.audio_hash(track.id):
        audio["hash"] = audio_hash.hex()
    for summary in store.descriptions.summaries(descriptors, [track.id]):
        audio |= {"descriptors": descriptors, "summary": b64encode(summary).decode()}
    return {"name": track.name, "path": str(track.path), "audio": audio}


def recognise(indexes: IndexCache, wanted: Fingerprint) -> int | None:
    """Return the track with the same audio, or else a copy by its sound, or else by its name."""
    store = indexes.store
    hashes = store.tracks.matching(wanted.identity)
    same = [
        track
        for track in store.tracks.by_ids(hashes)
        if len({hashes[track.id], wanted.audio_hash} - {None}) < 2
        and not are_other_versions(track, wanted.track)
    ]
    if same:
        return max(
            same, key=lambda t: (t.bitrate == wanted.track.bitrate, likeness(t, wanted.track))
        ).id
    found = _by_sound(indexes, wanted) or namesake(store, wanted.track)
    return found.id if found else None


def _by_sound(indexes: IndexCache, wanted: Fingerprint) -> Track | None:
    with suppress(NotAnalysedError):
        index = indexes.get(QUICK_METHOD)
        [usual] = indexes.store.descriptions.summaries(index.descriptors, [int(index.ids[0])])
        if (wanted.descriptors, len(wanted.summary)) == (index.descriptors, len(usual)):
            summary = unpack(index.method, wanted.summary).summary
            if np.isfinite(summary).all() and not index.is_outdated:
                point = index.method.project(index.fit, summary[None])[0]
                return copy_in_library(indexes.store, index, wanted.track, summary, point)
    return None
