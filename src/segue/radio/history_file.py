"""Checking what a history file holds. Only an import loads this, as pydantic is slow to load."""

from base64 import b64decode
from collections.abc import Container
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, Field, StrictBool, TypeAdapter

from segue.errors import InputError
from segue.selection.request import Request
from segue.store.plays import StoredPlay, Verdict
from segue.track import Identity, Track

_Seconds = Annotated[float, Field(strict=True, ge=0, lt=2**32)]


class _Play(BaseModel):
    time: _Seconds
    verdict: Verdict | None
    judged: _Seconds | None = None
    heard: _Seconds | None = None
    station: str | None


class _Audio(BaseModel):
    # As a number, it may have been rounded by a JSON tool.
    head: Annotated[int, Field(ge=-(2**63), lt=2**63), BeforeValidator(lambda it: str.strip(it))]
    duration: _Seconds
    marks: tuple[frozenset[int], frozenset[int]]
    bitrate: int | None = None
    hash: str = ""
    descriptors: str | None = None
    summary: str = ""


class _Track(BaseModel):
    name: str
    path: str
    audio: _Audio
    never: StrictBool
    plays: list[_Play]


class _Station(BaseModel):
    """The other fields are a stored request's, which checks them itself."""

    rewound: _Seconds = 0
    strategy: str = ""


class TrackRecord(NamedTuple):
    """A track as any library can recognise it, even in another format, with its history."""

    label: str
    track: Track
    identity: Identity
    audio_hash: bytes | None
    descriptors: str | None
    summary: bytes
    never: bool
    plays: list[tuple[StoredPlay, str | None]]
    """Each with its station's name."""


def read_history(
    path: Path, document: dict[str, Any]
) -> tuple[dict[str, tuple[Request, float]], list[TrackRecord]]:
    """Return each station's request and when it was rewound, and the tracks."""
    part = "its list of stations"
    try:
        stored = TypeAdapter(dict[str, dict[str, Any]]).validate_python(document.get("stations"))
        stations = {name: _station(each) for name, each in stored.items()}
        part = "its list of tracks"
        records = TypeAdapter(list[Any]).validate_python(document.pop("tracks", None))
        # In place and one at a time, so that a large file is never in memory twice.
        for place, each in enumerate(records):
            part = f"its track number {place + 1}"
            records[place] = _record(_Track.model_validate(each), stations)
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot read {path}: {part} is damaged. Nothing was added.") from error
    return stations, records


def _station(stored: dict[str, Any]) -> tuple[Request, float]:
    rewound = _Station.model_validate(stored).rewound
    stored.pop("rewound", None)
    return Request.from_stored(stored).updated(), rewound  # Its seeds are among the plays.


def _record(read: _Track, stations: Container[str]) -> TrackRecord:
    plays = []
    for play in read.plays:
        is_undated = play.verdict and play.judged is None
        if is_undated or not (play.station is None or play.station in stations):
            raise ValueError(play)
        judged = play.judged if play.verdict else None
        plays.append((StoredPlay(0, play.time, play.verdict, judged, play.heard), play.station))
    audio, path = read.audio, Path(PureWindowsPath(read.path).as_posix())
    *artist, title = read.name.split(" - ", 1)
    is_tagged = read.name != path.stem
    track = Track(
        id=0,
        path=path,
        duration=audio.duration,
        bitrate=audio.bitrate,
        artist=("".join(artist) or None) if is_tagged else None,
        title=title if is_tagged else None,
    )
    return TrackRecord(
        f"{read.name}  {read.path}",
        track,
        Identity(audio.head, audio.duration, audio.marks),
        bytes.fromhex(audio.hash) or None,
        audio.descriptors,
        b64decode(audio.summary, validate=True),
        read.never,
        plays,
    )
