"""Export and import of listening history, in JSON that names tracks so any library knows them."""

import json
from base64 import b64encode
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from segue.analysis.methods import QUICK_METHOD, method_named, unpack
from segue.collection.index.cache import IndexCache
from segue.collection.matcher import match_by_name
from segue.collection.recordings.clusters import copy_in_library
from segue.errors import InputError, NotAnalysedError
from segue.names import are_other_versions, likeness
from segue.selection.request import Request
from segue.store import Store
from segue.store.plays import StoredPlay
from segue.text import read_text
from segue.track import Track

if TYPE_CHECKING:
    from segue.radio.history_file import TrackRecord

FORMAT = "segue-history/1"
LARGEST_MEGABYTES = 1000

_TRACKS_AT_ONCE = 200

_PlaysByKey = dict[int, dict[float, StoredPlay]]
"""Plays by their track's id and their time."""


@dataclass
class Imported:
    """How many plays and bans were new, how many were there already, and what found no track."""

    added: int = 0
    known: int = 0
    unmatched: list[str] = field(default_factory=list)


def export_history(store: Store) -> str:
    with store.transaction(write=False):
        stations = {station.id: station for station in store.radios.stations()}
        never = set(store.plays.bans())
        plays = defaultdict(list)
        for track_id, time, verdict, judged, heard, radio_id in store.plays.all():
            name = stations[radio_id].name if radio_id in stations else None
            plays[track_id].append(
                {
                    "time": time,
                    "verdict": verdict,
                    "judged": judged,
                    "heard": heard,
                    "station": name,
                }
            )
        records = [
            {
                **_fingerprint(store, track),
                "never": track.id in never,
                "plays": plays[track.id],
            }
            for track in store.tracks.by_ids(sorted(never | set(plays)))
        ]
    settings = json.dumps({station.name: station.settings for station in stations.values()})
    lines = ",\n".join(map(json.dumps, records))
    return f'{{"format": "{FORMAT}",\n"stations": {settings},\n"tracks": [\n{lines}\n]}}\n'


def _fingerprint(store: Store, track: Track) -> dict[str, Any]:
    identity = store.tracks.identity(track.id)
    descriptors = method_named(QUICK_METHOD).descriptors
    # The head is text, because many JSON tools round a number of 64 bits.
    marks = [sorted(some) for some in identity.marks]
    audio = {"head": str(identity.head), "duration": identity.duration, "marks": marks}
    audio["bitrate"] = track.bitrate
    if audio_hash := store.tracks.audio_hash(track.id):
        audio["hash"] = audio_hash.hex()
    for summary in store.descriptions.summaries(descriptors, [track.id]):
        audio |= {"descriptors": descriptors, "summary": b64encode(summary).decode()}
    return {"name": track.name, "path": str(track.path), "audio": audio}


def import_history(indexes: IndexCache, path: Path) -> Imported:
    """Add all that the library lacks, or nothing if the file is damaged. Nothing is removed.

    Tracks are stored a few at a time, so that others can write meanwhile. An import that was
    stopped can be run again.
    """
    document = _document(path)
    # After the text is freed, so that pydantic adds nothing to the peak of memory.
    from segue.radio.history_file import read_history

    store, result = indexes.store, Imported()
    stations, records = read_history(path, document)
    station_ids = {station.name: station.id for station in store.radios.stations()}
    named = set(station_ids.values())

    def station_id(name: str | None) -> int | None:
        if name is not None and name not in station_ids:
            found = store.radios.find(name)
            station_ids[name] = found.id if found else _create(store, name, *stations[name])
        return None if name is None else station_ids[name]

    def merge(record: "TrackRecord", track_id: int, unsaved: _PlaysByKey) -> list[bool]:
        """Store a track's ban, and put its new plays in `unsaved`. Return whether each was new."""
        changes = [not store.plays.is_banned(track_id)] if record.never else []
        if any(changes):
            store.plays.set_banned(track_id, True)
        known = {play.time: play for play in store.plays.of_recording(track_id)}
        for copy_id in store.recordings.with_copies([track_id]):  # Two records may be one song.
            known |= unsaved.get(copy_id, {})
        for play, station in record.plays:
            old = known.get(play.time)
            latest = old if old and (old.judged or 0) >= (play.judged or 0) else play
            radio_id = old and old.radio_id
            if radio_id not in named:
                radio_id = station_id(station) or radio_id
            known[play.time] = latest._replace(
                track_id=old.track_id if old else track_id, radio_id=radio_id
            )
            changes.append((new := known[play.time]) != old)
            if new != old:
                unsaved.setdefault(new.track_id, {})[new.time] = new
        return changes

    for start in range(0, len(records), _TRACKS_AT_ONCE):
        some = records[start : start + _TRACKS_AT_ONCE]
        found = [(record, _recognise(indexes, record)) for record in some]
        result.unmatched += [record.label for record, track_id in found if not track_id]
        with store.transaction():
            unsaved: _PlaysByKey = {}
            changes = [new for record, id in found if id for new in merge(record, id, unsaved)]
            store.plays.save(play for plays in unsaved.values() for play in plays.values())
        result.added += sum(changes)
        result.known += len(changes) - sum(changes)
    return result


def _document(path: Path) -> dict[str, Any]:
    text = read_text(path, megabytes=LARGEST_MEGABYTES)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: it is not whole JSON ({error}).") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} was not written by this version of: segue history export")
    return document


def _recognise(indexes: IndexCache, wanted: "TrackRecord") -> int | None:
    """Return the track with the same audio, or else a copy by its sound, or else by its name."""
    store = indexes.store
    hashes = store.tracks.matching(wanted.identity)
    same = [
        track
        for track in store.tracks.by_ids(hashes)
        if len({hashes[track.id], wanted.audio_hash} - {None}) < 2
        and not are_other_versions(track, wanted.track)
    ]
    if len(same) == 1:  # To compare names is most of an import's time.
        return same[0].id
    if same:
        return max(
            same, key=lambda t: (t.bitrate == wanted.track.bitrate, likeness(t, wanted.track))
        ).id
    found = _by_sound(indexes, wanted) or match_by_name(store, wanted.track)
    return found.id if found else None


def _by_sound(indexes: IndexCache, wanted: "TrackRecord") -> Track | None:
    with suppress(NotAnalysedError):
        index = indexes.get(QUICK_METHOD)
        [usual] = indexes.store.descriptions.summaries(index.descriptors, [int(index.ids[0])])
        if (wanted.descriptors, len(wanted.summary)) == (index.descriptors, len(usual)):
            summary = unpack(index.method, wanted.summary).summary
            if np.isfinite(summary).all() and not index.is_outdated:
                point = index.method.project(index.fit, summary[None])[0]
                return copy_in_library(indexes.store, index, wanted.track, summary, point)
    return None


def _create(store: Store, name: str, request: Request, rewound: float) -> int:
    radio_id = store.radios.save(name, request.stored())
    store.radios.rewind(radio_id, rewound)
    return radio_id
