"""What tracks can be filtered by.

A new filter is a class here and a line in CRITERIA. The command line, Python, the HTTP API and
rules.toml then have it, with its opposite.
"""

import fnmatch
import math
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Self

from segue.errors import InputError
from segue.lookup.folders import folders_named, near_folders, spellings
from segue.names import genre_words, has_phrase, near_names, performers, plain
from segue.selection import ranges
from segue.store import Store
from segue.tags import values_in
from segue.track import Track

Value = str | int | float | os.PathLike[str]
Values = Value | Sequence[Value]

Roots = Collection[Path]
"""The library's music folders, from which a folder may be named."""


class Criterion(ABC):
    """One kind of filter with its values. A track matches if it has any one of them."""

    metavar: ClassVar[str]
    about: ClassVar[str]
    """What follows "Keep to" and "Leave out" in the help."""

    def __init__(self, texts: list[str], roots: Roots) -> None:
        self.texts = texts

    @abstractmethod
    def matches(self, track: Track) -> bool: ...

    @abstractmethod
    def overlaps(self, other: Self) -> bool:
        """Whether this names a value that the other has too."""

    @abstractmethod
    def shortlist(self, store: Store) -> list[int]:
        """Return the ids of all tracks that may match, far faster than by judging each."""

    def consult(self, store: Store) -> dict[str, list[str]]:
        """Learn what the values mean in a library. Return unknown ones, with near names."""
        return {}

    def stored(self) -> list[str]:
        """Return values that mean the same from any working folder."""
        return self.texts


class Genre(Criterion):
    metavar, about = "NAME", "this genre; rock also means Hard Rock"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        names = [name for text in texts for name in re.split("[,;]", text.strip(",; "))]
        self.names = [name.strip() for name in _texts("genre", names)]
        self._genres = list(map(genre_words, self.names))

    def matches(self, track: Track) -> bool:
        return any(map(self._has, values_in(track.genre)))

    def overlaps(self, other: Self) -> bool:
        return any(map(other._has, self._genres))

    def shortlist(self, store: Store) -> list[int]:
        return store.genres.track_ids(self._has)

    def consult(self, store: Store) -> dict[str, list[str]]:
        known = store.genres.names()
        return {
            name: near_names(genre, known)
            for name, genre in zip(self.names, self._genres, strict=True)
            if not any(has_phrase(key, genre) for key in known)
        }

    def _has(self, name: str) -> bool:
        return any(has_phrase(genre_words(name), genre) for genre in self._genres)


class Artist(Criterion):
    metavar, about = "NAME", "this artist or composer"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._artists = set(map(plain, texts))

    def matches(self, track: Track) -> bool:
        tags = track.artist, *track.artists, track.album_artist, track.composer
        return any(self._artists & performers(tag) for tag in tags)

    def overlaps(self, other: Self) -> bool:
        return bool(self._artists & other._artists)

    def shortlist(self, store: Store) -> list[int]:
        return store.artists.track_ids(self._artists)

    def consult(self, store: Store) -> dict[str, list[str]]:
        found = {text: store.artists.keys(text) for text in self.texts}
        self._artists.update(*found.values())
        unknown = [text for text in self.texts if not found[text]]
        known = store.artists.names() if unknown else {}
        return {text: near_names(plain(text), known) for text in unknown}


class Folder(Criterion):
    metavar, about = "FOLDER", "this folder"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._roots = roots
        self._folders = {folder for text in texts for folder in spellings(text, roots)}
        self._prefixes = tuple(os.path.join(folder, "") for folder in self._folders)

    def matches(self, track: Track) -> bool:
        return os.path.join(track.path, "").startswith(self._prefixes)

    def overlaps(self, other: Self) -> bool:
        return bool(self._folders & other._folders)

    def shortlist(self, store: Store) -> list[int]:
        return [i for folder in self._folders for i in store.tracks.ids_within(Path(folder))]

    def consult(self, store: Store) -> dict[str, list[str]]:
        return {
            text: near_folders(text, self._roots)
            for text in self.texts
            if not any(store.files.holds(Path(each)) for each in spellings(text, self._roots))
        }

    def stored(self) -> list[str]:
        return sorted({each for text in self.texts for each in folders_named(text, self._roots)})


class Pattern(Criterion):
    """It may match anywhere in a path. Brackets are plain text, as in "[Live]"."""

    metavar, about = "TEXT", "paths that hold this text, where * stands for anything"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        patterns = (_folded(os.path.expanduser(text)).replace("[", "[[]") for text in texts)
        self._expressions = [re.compile(fnmatch.translate(f"*{each}*")) for each in patterns]

    def matches(self, track: Track) -> bool:
        return self._has(str(track.path))

    def overlaps(self, other: Self) -> bool:
        return any(map(other._has, self.texts))

    def shortlist(self, store: Store) -> list[int]:
        return [track_id for track_id, path in store.tracks.paths() if self._has(path)]

    def consult(self, store: Store) -> dict[str, list[str]]:
        return {
            text: []
            for text, expression in zip(self.texts, self._expressions, strict=True)
            if not any(
                expression.match(_folded(path))
                for _, path in store.tracks.paths(os.path.expanduser(text))
            )
        }

    def _has(self, path: str) -> bool:
        folded = _folded(path)
        return any(expression.match(folded) for expression in self._expressions)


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


class Year(Range):
    field, about = "year", "these years, such as 1994, 1990s or 2010-"
    parse = staticmethod(ranges.years)


class Duration(Range):
    field, about = "duration", "these lengths, such as 2:00-8:00 or 20:00-"
    parse = staticmethod(ranges.durations)


CRITERIA: dict[str, type[Criterion]] = {
    "genre": Genre,
    "artist": Artist,
    "folder": Folder,
    "pattern": Pattern,
    "year": Year,
    "duration": Duration,
}


def criteria(values: Mapping[str, Values], roots: Roots = ()) -> dict[str, Criterion]:
    """Return a criterion for each name that has values. Refuse any that is unclear."""
    texts = {name: _texts(name, given) for name, given in values.items()}
    return {name: CRITERIA[name](texts[name], roots) for name in texts if texts[name]}


def _texts(name: str, values: Values) -> list[str]:
    listed = values if isinstance(values, list | tuple) else [values]
    if not all(isinstance(value, str | int | float | os.PathLike) for value in listed):
        raise InputError(f"Give the {name} as text, or as a list of texts.")
    texts = [str(value) for value in listed]
    if not all(text.strip() and "\0" not in text for text in texts):
        raise InputError(f"The {name} to filter by is empty.")
    return texts


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
