"""What a file says about itself. A value is None, or an empty list, where it says nothing."""

from dataclasses import dataclass, field, fields
from typing import Any

MAIN_TAGS = "artist", "title", "album", "genre", "year"


@dataclass(frozen=True, kw_only=True)
class Tags:
    """The tags that every track carries. `artist` and `genre` are text that holds all values."""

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
