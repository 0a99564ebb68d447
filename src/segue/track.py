"""The types that every layer shares: tags, tracks and lists of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

MAIN_TAGS = "artist", "title", "album", "genre", "year"

SPOKEN = 0.5
"""A track with at least this much of the trait `speech` is speech."""

LONGEST_CLIP = 20
"""A track of fewer seconds is a jingle or an effect."""


@dataclass(frozen=True, kw_only=True)
class Tags:
    """The tags that every track carries. A value is None, or empty, where the file has none.

    `artist` and `genre` are text that holds all values.
    """

    artist: str | None = None
    title: str | None = None
    album: str | None = None
    album_artist: str | None = None
    genre: str | None = None
    year: int | None = None
    artists: list[str] = field(default_factory=list, hash=False)
    genres: list[str] = field(default_factory=list, hash=False)
    composer: str | None = None
    track_number: int | None = None
    disc_number: int | None = None
    work: str | None = None
    movement_number: int | None = None

    @property
    def tagged(self) -> int:
        """How many of the tags that people go by are there."""
        return sum(getattr(self, name) is not None for name in MAIN_TAGS)


@dataclass(frozen=True, kw_only=True)
class FileTags(Tags):
    """All the tags that the library keeps."""

    movement: str | None = None
    artist_sort: str | None = None
    album_artist_sort: str | None = None
    compilation: bool | None = None
    musicbrainz_recording: str | None = None
    musicbrainz_album: str | None = None
    bpm: float | None = None
    stars: float | None = None
    """The rating, from 0 to 5."""

    track_gain: float | None = None
    album_gain: float | None = None
    """ReplayGain, in dB."""

    def of_track(self) -> dict[str, Any]:
        """Return the values that a Track takes."""
        return {each.name: getattr(self, each.name) for each in fields(Tags)}


def values_in(text: str | None) -> list[str]:
    """Return the values in a tag that holds them all, such as "Jazz; Soul"."""
    return [value for part in text.split(";") if (value := part.strip())] if text else []


@dataclass(frozen=True, kw_only=True)
class Track(Tags):
    """One piece of audio. Its id follows it through moves and retagging.

    A track from a cue sheet lies between `start` and `end`, in seconds, of the image at `path`.
    A seed from outside the library has the id 0.
    """

    id: int
    path: Path
    duration: float
    start: float | None = None
    end: float | None = None
    missing: bool = False
    codec: str | None = None
    bitrate: int | None = None
    """In bits a second."""

    size: int | None = None
    """Of the file, in bytes."""

    rating: float | None = None
    """In stars, from 0 to 5."""

    tempo: float | None = None
    """In beats a minute: the tag's, or else an estimate. The next three run from 0 to 1."""

    energy: float | None = None
    speech: float | None = None
    vocals: float | None = None
    words: list[str] = field(default_factory=list, hash=False)
    """What the model says that it sounds like, the strongest first."""

    @property
    def name(self) -> str:
        """The track as a player shows it: "Artist - Title", as far as the tags allow."""
        title = self.title or self.path.stem
        return f"{self.artist} - {title}" if self.artist else title

    @property
    def is_speech(self) -> bool:
        return (self.speech or 0) >= SPOKEN

    def as_dict(self) -> dict[str, Any]:
        """Return the fields as JSON holds them."""
        return {"id": self.id, "path": None} | vars(self) | {"path": str(self.path)}


@dataclass(frozen=True)
class TrackId:
    """A seed that names one track by its id."""

    id: int

    def __str__(self) -> str:
        """Return it as it is typed and stored."""
        return f"id:{self.id}"


@dataclass(frozen=True)
class TrackIds:
    """A seed that names a set of tracks by their ids. It may be empty."""

    ids: tuple[int, ...]
    name: str = field(default="", compare=False)
    """What a message calls the set, such as "your edits". By default it gives their number."""

    @classmethod
    def of(cls, ids: Iterable[int], name: str = "") -> Self:
        return cls(tuple(ids), name)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Read text such as "id:3,4", or "id:3," for a set of one. Other text gives None."""
        if not re.fullmatch(r"id:(?:\d{1,18},)+\d{0,18}", text.strip(), re.IGNORECASE):
            return None
        return cls.of(filter(None, map(int, re.findall(r"\d+", text))))

    def __str__(self) -> str:
        """Return it as it is typed and stored. No track has the id 0, so that spells none."""
        return f"id:{','.join(map(str, self.ids or [0]))},"


def parse_ids(text: str) -> TrackId | TrackIds | None:
    """Read "id:3" as one track, and "id:3,4" or "id:3," as a set. Other text gives None."""
    if one := re.fullmatch(r"id:(\d{1,18})", text.strip(), re.IGNORECASE):
        return TrackId(int(one[1]))
    return TrackIds.parse(text)


Seed = Track | TrackId | TrackIds | PathLike[str] | str
"""What names a track or a set of them: see `seeds.resolve`."""


class Playlist(list[Track]):
    """Tracks in playing order, with how they were asked for."""

    request: Any = None
    """The `Request` that the list answers."""

    random_seed: int | None = None
    """The random seed that gives the same list again, if chance had a part."""

    notice: str | None = None
    """What to tell the listener if it is not quite what was asked for."""

    def tell(self, *sentences: str) -> None:
        """Add to the notice."""
        self.notice = " ".join(filter(None, [self.notice, *sentences])) or None


@dataclass(frozen=True)
class Match:
    """A track and how much it sounds like the seed, from 0 to 1: overall, and by facet."""

    track: Track
    similarity: float
    facets: dict[str, float]


@dataclass(frozen=True)
class SetMatch:
    """An artist or an album, and how much it sounds like the seed, from 0 to 1."""

    artist: str | None
    album: str | None
    similarity: float
    id: int


class Traits(NamedTuple):
    """What can be heard in a track and named. A value is None where it is not known."""

    tempo: float | None = None
    """In beats a minute. The next three run from 0 to 1."""

    energy: float | None = None
    speech: float | None = None
    vocals: float | None = None
    words: bytes | None = None
    """A score for each word of the vocabulary."""


@dataclass(frozen=True)
class Identity:
    """Hashes of a track's encoded audio, which identify it through moves and retagging."""

    head: int
    """A hash of how the audio begins."""

    duration: float
    marks: tuple[frozenset[int], ...]
    """A few hashes from each of some later places, which tell apart tracks that begin alike."""

    def matches(self, other: "Identity") -> bool:
        """Whether both are the same audio. Lengths and seeks vary a little between containers."""
        return (
            self.head == other.head
            and abs(self.duration - other.duration) <= 0.5 + self.duration / 1000
            and all(a & b or not (a or b) for a, b in zip(self.marks, other.marks, strict=True))
        )


@dataclass(frozen=True)
class Failure:
    """A file or folder that could not be analysed, and why."""

    path: Path
    reason: str
