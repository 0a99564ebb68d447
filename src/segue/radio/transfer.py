"""Listening history as a JSON file, which names tracks so that any library knows them."""

import json
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, Self, TypeVar, get_args

import numpy as np

from segue.analysis.methods import QUICK_METHOD, method_named, unpack
from segue.collection.index.cache import IndexCache
from segue.collection.matcher import match_by_name
from segue.collection.recordings.clusters import copy_in_library
from segue.errors import InputError, NotAnalysedError
from segue.names import are_other_versions, likeness
from segue.selection.request import Request
from segue.store import Store
from segue.store.plays import StoredPlay, Verdict
from segue.text import read_text
from segue.track import Identity, Track

# How a history file names a track, so that another library knows it even in another format.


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
    found = _by_sound(indexes, wanted) or match_by_name(store, wanted.track)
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


# Listening history as a JSON file. It names tracks by their audio, so any library can read it.

FORMAT = "segue-history/1"
LARGEST_MEGABYTES = 1000

T = TypeVar("T")


@dataclass
class Imported:
    """How many plays and bans were new, how many were there already, and what found no track."""

    added: int = 0
    known: int = 0
    unmatched: list[str] = field(default_factory=list)


class _Record(NamedTuple):
    label: str
    track: Fingerprint
    never: bool
    plays: list[tuple[StoredPlay, str | None]]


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
                **fingerprint(store, track),
                "never": track.id in never,
                "plays": plays[track.id],
            }
            for track in store.tracks.by_ids(sorted(never | set(plays)))
        ]
    settings = json.dumps({station.name: station.settings for station in stations.values()})
    lines = ",\n".join(map(json.dumps, records))
    return f'{{"format": "{FORMAT}",\n"stations": {settings},\n"tracks": [\n{lines}\n]}}\n'


def import_history(indexes: IndexCache, path: Path) -> Imported:
    """Add all that the library lacks, or nothing if the file is damaged. Nothing is removed."""
    store, (stations, records) = indexes.store, _read(path)
    track_ids = [recognise(indexes, record.track) for record in records]
    result, station_ids = (
        Imported(),
        {station.name: station.id for station in store.radios.stations()},
    )

    def station_id(name: str | None) -> int | None:
        if name is not None and name not in station_ids:
            found = store.radios.find(name)
            station_ids[name] = found.id if found else _create(store, name, *stations[name])
        return None if name is None else station_ids[name]

    named = set(station_ids.values())
    with store.transaction():
        for record, track_id in zip(records, track_ids, strict=True):
            if track_id is None:
                result.unmatched.append(record.label)
                continue
            changes = [not store.plays.is_banned(track_id)] if record.never else []
            if any(changes):
                store.plays.set_banned(track_id, True)
            known = {play.time: play for play in store.plays.of_recording(track_id)}
            for play, station in record.plays:
                old = known.get(play.time)
                latest = old if old and (old.judged or 0) >= (play.judged or 0) else play
                radio_id = old and old.radio_id
                if radio_id not in named:
                    radio_id = station_id(station) or radio_id
                known[play.time] = latest._replace(
                    track_id=old.track_id if old else track_id, radio_id=radio_id
                )
                changes.append(known[play.time] != old)
            if any(changes):
                store.plays.save(known.values())
            result.added += sum(changes)
            result.known += len(changes) - sum(changes)
    return result


def _create(store: Store, name: str, request: Request, rewound: float) -> int:
    radio_id = store.radios.save(name, request.stored())
    store.radios.rewind(radio_id, rewound)
    return radio_id


def _read(path: Path) -> tuple[dict[str, tuple[Request, float]], list[_Record]]:
    text = read_text(path, megabytes=LARGEST_MEGABYTES)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: it is not whole JSON ({error}).") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} was not written by this version of: segue history export")
    part = "its list of stations"
    try:
        stations = {name: _settings(each) for name, each in _of(dict, document["stations"]).items()}
        part, records = "its list of tracks", []
        for number, each in enumerate(_of(list, document["tracks"]), 1):
            part = f"its track number {number}"
            records.append(_record(each, stations))
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot read {path}: {part} is damaged. Nothing was added.") from error
    return stations, records


def _settings(stored: dict[str, Any]) -> tuple[Request, float]:
    rewound = _time(_of(dict, stored).pop("rewound", 0))
    request = Request.from_stored(stored).updated()  # Without seeds, which are among the plays.
    _of(str, request.strategy)
    return request, rewound


def _record(record: dict[str, Any], stations: dict[str, Any]) -> _Record:
    plays = []
    for play in _of(list, record["plays"]):
        verdict, station = play["verdict"], play["station"]
        if verdict not in (None, *get_args(Verdict)) or not (
            station is None or station in stations
        ):
            raise ValueError(play)
        judged = _time(play["judged"]) if verdict else None
        heard = None if play.get("heard") is None else _time(play["heard"])
        plays.append((StoredPlay(0, _time(play["time"]), verdict, judged, heard), station))
    label = f"{record['name']}  {record['path']}"
    return _Record(label, Fingerprint.of(record), _of(bool, record["never"]), plays)


def _time(seconds: float) -> float:
    if not 0 <= seconds < 2**32:
        raise ValueError(seconds)
    return float(seconds)


def _of(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value
