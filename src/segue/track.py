"""The types that every layer shares."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Tags:
    """What a file says about itself. None where it says nothing."""

    artist: str | None = None
    title: str | None = None
    album: str | None = None
    album_artist: str | None = None
    genre: str | None = None
    year: int | None = None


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

    @property
    def name(self) -> str:
        """The track as a player shows it: "Artist - Title", as far as the tags allow."""
        title = self.title or self.path.stem
        return f"{self.artist} - {title}" if self.artist else title


@dataclass(frozen=True)
class Match:
    """A track and how much it sounds like the seed, from 0 to 1: overall, and by facet."""

    track: Track
    similarity: float
    facets: dict[str, float]
