"""A track as a playlist file has it."""

from dataclasses import dataclass, fields
from typing import Any

from segue.track import Track


@dataclass(frozen=True, kw_only=True)
class Entry(Track):
    """One that names no audio that Segue can find has the id 0, and is `missing`.

    If it is a stream or on another machine, its `path` is not absolute.
    """

    written: str
    """The path or address, as the playlist spells it."""

    comments: tuple[str, ...] = ()
    """The lines that came before it, such as #EXTINF."""

    closing: tuple[str, ...] = ()
    """On the last entry, the comments that end the file."""

    def track(self) -> Track:
        return Track(**{field.name: getattr(self, field.name) for field in fields(Track)})

    def as_dict(self) -> dict[str, Any]:
        return self.track().as_dict()
