"""What every criterion provides, and the kinds that several share."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from segue.errors import InputError
from segue.selection.criteria import ranges
from segue.store import Store
from segue.track import Track

Value = str | int | float | os.PathLike[str] | Track
Values = Value | Sequence[Value]

Roots = Collection[Path]
"""The library's music folders, from which a folder may be named."""


class Criterion(ABC):
    """One kind of filter with its values. A track matches if it has any one of them."""

    kind: ClassVar[Any] = list[str]
    """The type of its option."""

    metavar: ClassVar[str | None]
    about: ClassVar[str]
    """What follows "Keep to" and "Leave out" in the help."""

    def __init__(self, texts: list[str], roots: Roots) -> None:
        self.texts = texts

    @abstractmethod
    def matches(self, track: Track) -> bool: ...

    def touches(self, track: Track) -> bool:
        """Whether its opposite leaves a track out."""
        return self.matches(track)

    @abstractmethod
    def overlaps(self, other: Self) -> bool:
        """Whether this names a value that the other has too."""

    @abstractmethod
    def shortlist(self, store: Store) -> list[int]:
        """Return the ids of all tracks that may match, far faster than by judging each."""

    def consult(self, store: Store) -> dict[str, list[str]]:
        """Learn what the values mean in a library. Return unknown ones, with near names."""
        return {}

    def stored(self) -> list[str] | bool:
        """Return values that mean the same from any working folder."""
        return self.texts

    @staticmethod
    def suggestions(store: Store, text: str, limit: int) -> list[str]:
        """Return values that fit what someone has begun to type."""
        return []

    @classmethod
    def completed(cls, store: Store, texts: list[str]) -> list[str]:
        """Return the values that someone means, who may have typed only a part of one."""
        return texts


class Range(Criterion):
    """Ranges of one of a track's numbers. A track that lacks the number is in none."""

    metavar = "RANGE"
    field: ClassVar[str]
    decimals: ClassVar[int] = 0
    """The number is rounded to these, as it is shown."""

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._ranges = list(map(self.parse, texts))

    @staticmethod
    @abstractmethod
    def parse(text: str) -> ranges.Bounds: ...

    def matches(self, track: Track) -> bool:
        value = getattr(track, self.field)
        return value is not None and self._has(round(value, self.decimals))

    def overlaps(self, other: Self) -> bool:
        return any(other._has(end) for ends in self._ranges for end in ends if 0 < end < math.inf)

    def shortlist(self, store: Store) -> list[int]:
        lows, highs = zip(*self._ranges, strict=True)
        rounding = 10.0**-self.decimals / 2
        return store.tracks.ids_between(self.field, min(lows) - rounding, max(highs) + rounding)

    def _has(self, value: float) -> bool:
        return any(low <= value <= high for low, high in self._ranges)


class Switch(Criterion):
    """One that is on or off, and has no values."""

    kind, metavar = bool, None

    def __init__(self, texts: list[str], roots: Roots) -> None:
        if [text.lower() for text in texts] != ["true"]:
            raise InputError(
                f'Give {type(self).__name__.lower()} as true or false, not "{texts[0]}".'
            )
        super().__init__([], roots)

    def overlaps(self, other: Self) -> bool:
        return True

    def stored(self) -> bool:
        return True


def texts_of(name: str, values: Values) -> list[str]:
    if values is False:
        return []
    listed = values if isinstance(values, list | tuple) else [values]
    if not all(isinstance(value, str | int | float | os.PathLike | Track) for value in listed):
        raise InputError(f"Give the {name} as text, or as a list of texts.")
    texts = [f"id:{value.id}" if isinstance(value, Track) else str(value) for value in listed]
    if not all(text.strip() and "\0" not in text for text in texts):
        raise InputError(f"The {name} to filter by is empty.")
    return texts
