"""What every criterion provides, the kinds that several share, and ranges as people type them."""

import math
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from segue.errors import InputError
from segue.names import did_you_mean, plain
from segue.store import Store
from segue.track import Seed, Track, TrackId, TrackIds

Value = Seed | int | float
Values = Value | Sequence[Value]

Roots = Collection[Path]
"""The library's music folders, from which a folder may be named."""

Bounds = tuple[float, float]
"""The lowest and the highest value, both included."""

_RANGE = r"(.*?)\s*(?:-|–|—|\.\.|\bto\b)\s*(.*)"
_CLOCK = r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d)"
_AGE = r"(\d{1,6}(?:\.\d+)?)\s*(h|d|w|mo|y|(?:hour|day|week|month|year)s?)"
_HOURS = {"h": 1, "d": 24, "w": 168, "m": 730, "y": 8766}
_WITH_UNIT = r"(\d{1,6}(?:\.\d+)?)\s*(h|m|min|s|sec)"

_MOST_OFFERED = 3
_MOST_COMMAS = 4
"""Within one name, as in "Dave Dee, Dozy, Beaky, Mick & Tich"."""


class Criterion(ABC):
    """One kind of filter with its values. A track matches if it has any one of them."""

    kind: ClassVar[Any] = list[str]
    """The type of its option."""

    metavar: ClassVar[str | None]
    about: ClassVar[str]
    """What follows "Keep to" and "Leave out" in the help."""

    needs_model: ClassVar[bool] = False
    """Whether only the neural network can hear it."""

    names_files: ClassVar[bool] = False
    """Whether a value may be a file to read."""

    def __init__(self, texts: list[str], roots: Roots) -> None:
        self.texts = texts

    @staticmethod
    def values(name: str, given: Values) -> list[Any]:
        """Return what was given as a list for the constructor, or raise InputError."""
        return texts_of(name, given)

    def shown(self) -> str:
        """Return the values as a message shows them."""
        return ", ".join(self.texts)

    @abstractmethod
    def matches(self, track: Track) -> bool: ...

    def touches(self, track: Track) -> bool:
        """Whether the criterion's opposite, its exclude- option, leaves a track out."""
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
    def parse(text: str) -> Bounds: ...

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
    """A criterion that is on or off, and has no values."""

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


class Named(Criterion):
    """A criterion whose values are names, which may be typed in part, or several in a row."""

    metavar = "NAME"

    @staticmethod
    @abstractmethod
    def is_known(store: Store, name: str) -> bool: ...

    @classmethod
    def completed(cls, store: Store, texts: list[str]) -> list[str]:
        parts = (part for text in texts for part in text.split(";"))
        return [cls.whole(store, name) for part in parts for name in cls._names_in(store, part)]

    @classmethod
    def whole(cls, store: Store, text: str) -> str:
        """Return the one name that text fits, or if none does, the text, to be refused later."""
        if cls.is_known(store, text):
            return text
        fitting = cls.suggestions(store, text, _MOST_OFFERED)
        if len(fitting) > 1:
            kind = cls.__name__.lower()
            raise InputError(f'More than one {kind} fits "{text}".{did_you_mean(fitting)}')
        return fitting[0] if fitting else text

    @classmethod
    def _names_in(cls, store: Store, text: str) -> list[str]:
        """Split text at its commas, except where the library has a name with one."""
        pieces, names = [piece for piece in text.split(",") if piece.strip()], []
        while pieces:
            lengths = range(min(len(pieces), _MOST_COMMAS + 1), 1, -1)
            length = next((n for n in lengths if cls._is_one(store, ",".join(pieces[:n]))), 1)
            names.append(",".join(pieces[:length]).strip())
            del pieces[:length]
        return names

    @classmethod
    def _is_one(cls, store: Store, text: str) -> bool:
        """Whether text begins a name, or is all of one in any order, as "Davis, Miles" is."""
        typed = plain(text)
        return any(
            ("," in name and plain(name).startswith(typed))
            or sorted(plain(name).split()) == sorted(typed.split())
            for name in cls.suggestions(store, text, _MOST_OFFERED)
        )


def values_of(name: str, given: Values) -> list[Seed]:
    """Return a filter's values as a list. Tracks and ids stay as they are, and the rest is text."""
    if given is False:
        return []
    values: list[Seed] = []
    for value in given if isinstance(given, list | tuple) else [given]:
        if isinstance(value, Track | TrackId | TrackIds):
            values.append(value)
        elif not isinstance(value, str | int | float | os.PathLike):
            raise _not_text(name)
        elif not (text := str(value)).strip() or "\0" in text:
            raise InputError(f"The {name} to filter by is empty.")
        else:
            values.append(text)
    return values


def texts_of(name: str, given: Values) -> list[str]:
    """Return the values of a filter that takes only text."""
    values = values_of(name, given)
    if len(texts := [value for value in values if isinstance(value, str)]) < len(values):
        raise _not_text(name)
    return texts


def _not_text(name: str) -> InputError:
    return InputError(f"Give the {name} as text, or as a list of texts.")


# Ranges of numbers, as people type them


def years(text: str) -> Bounds:
    if decade := re.fullmatch(r"(\d{3}0)'?s", text.strip().lower()):
        return int(decade[1]), int(decade[1]) + 9
    if re.fullmatch(r"\d{4}", text.strip()):
        return int(text), int(text)
    advice = "years like 1994, 1990s, 1990-1999 or 2010-"
    return _range(text, lambda year: int(year) if re.fullmatch(r"\d{4}", year) else None, advice)


def durations(text: str) -> Bounds:
    return _range(text, _seconds, "lengths like 2:00-8:00, 90s-8m, 20:00- or 0-5:00")


def tempos(text: str) -> Bounds:
    text = re.sub(r"(?i)\s*bpm", "", text)
    if tempo := _number(text.strip()):  # Nobody means 120 to the beat.
        return round(tempo * 0.97), round(tempo * 1.03)
    return _range(text, _number, "beats a minute like 120, 160-175, 140- or -90")


def shares(text: str) -> Bounds:
    def share(typed: str) -> float | None:
        value = _number(typed.removesuffix("%"))
        value = value and value / (100 if "%" in text else 1)
        return value if value is not None and value <= 1 else None

    return _range(text, share, "a range between 0 and 1, like 0-0.4 or 0.7-")


def stars(text: str) -> Bounds:
    def rating(typed: str) -> float | None:
        value = _number(typed)
        return value if value is not None and value <= 5 else None

    text = re.sub(r"\+$", "-", text.strip())
    if exact := rating(text):
        return exact, exact
    return _range(text, rating, "stars from 1 to 5, like 5, 4- or 1-2")


def ages(text: str) -> Bounds:
    """Return seconds ago. A single age means since then."""
    if age := _age(text.strip().lower()):
        return 0, age
    return _range(text, _age, "a time like 30d, 2w-6mo or 1y-, in h, d, w, mo or y")


def _age(text: str) -> float | None:
    if amount := re.fullmatch(_AGE, text):
        return float(amount[1]) * 3600 * _HOURS[amount[2][0]]
    return 0 if text == "0" else None


def _number(text: str) -> float | None:
    is_number = re.fullmatch(r"\d{1,3}(?:[.,]\d+)?|[.,]\d+", text)
    return float(text.replace(",", ".")) if is_number else None


def _seconds(text: str) -> float | None:
    if clock := re.fullmatch(_CLOCK, text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    if amount := re.fullmatch(_WITH_UNIT, text):
        return float(amount[1]) * {"h": 3600, "m": 60, "s": 1}[amount[2][0]]
    # Any other bare number could be minutes or seconds.
    return 0 if text == "0" else None


def _range(text: str, read: Callable[[str], float | None], advice: str) -> Bounds:
    if (ends := re.fullmatch(_RANGE, text.strip().lower())) and any(ends.groups()):
        low = read(ends[1]) if ends[1] else 0
        high = read(ends[2]) if ends[2] else math.inf
        if low is not None and high is not None and low <= high:
            return low, high
    raise InputError(f'Cannot understand "{text}". Give {advice}.')
