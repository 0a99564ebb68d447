"""Conditions on a track's tags, path and length."""

import fnmatch
import math
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from segue.errors import InputError
from segue.selection.names import genre_words, has_phrase, performers, plain
from segue.store.candidates import Place
from segue.track import Track

FIELDS = ("genre", "artist", "folder", "pattern", "year", "duration")

Entry = Place | Track
Value = str | int | float | os.PathLike[str]
Values = Value | Sequence[Value]

_RANGE = r"(.*?)\s*(?:-|–|—|\.\.|\bto\b)\s*(.*)"
_CLOCK = r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d)"
_WITH_UNIT = r"(\d{1,6}(?:\.\d+)?)\s*(h|m|min|s|sec)"


class Criteria:
    """Some values for some fields. A field is met by any one of its values.

    `roots` are the library's music folders, from which a folder may be named.
    """

    def __init__(self, values: Mapping[str, Values], roots: Collection[Path] = ()) -> None:
        self._texts = texts = {field: _texts(field, values.get(field, ())) for field in FIELDS}
        self.genres = [genre_words(text) for text in texts["genre"]]
        self.artists = {plain(text) for text in texts["artist"]}
        self.folders = {each for text in texts["folder"] for each in _spellings(text, roots)}
        self.patterns = [_expression(text) for text in texts["pattern"]]
        self.years = [_years(text) for text in texts["year"]]
        self.durations = [_durations(text) for text in texts["duration"]]

        inside = tuple(os.path.join(folder, "") for folder in self.folders)
        tests: dict[str, Callable[[Entry], bool]] = {
            "genre": lambda entry: self.has_genre(entry.genre),
            "artist": lambda entry: any(map(self.has_artist, (entry.artist, entry.album_artist))),
            "folder": lambda entry: os.path.join(entry.path, "").startswith(inside),
            "pattern": lambda entry: self.has_pattern(entry.path),
            "year": lambda entry: self.has_year(entry.year),
            "duration": lambda entry: _within(round(entry.duration), self.durations),
        }
        self._tests = [tests[field] for field in FIELDS if texts[field]]

    def __bool__(self) -> bool:
        return bool(self._tests)

    def all_met(self, entry: Entry) -> bool:
        return all(test(entry) for test in self._tests)

    def any_met(self, entry: Entry) -> bool:
        return any(test(entry) for test in self._tests)

    def asks_for(self, kind: "Criteria") -> bool:
        """Whether these criteria name any of the other's values, or a bound within its ranges."""
        bounds = [end for ends in self.durations for end in ends if 0 < end < math.inf]
        return (
            any(map(kind.has_genre, self.genres))
            or any(_within(bound, kind.durations) for bound in bounds)
            or any(kind.has_year(year) for year, _ in self.years)
            or any(map(kind.has_pattern, self._texts["pattern"]))
            or not self.artists.isdisjoint(kind.artists)
            or not self.folders.isdisjoint(kind.folders)
        )

    def has_artist(self, tag: str | None) -> bool:
        return not self.artists.isdisjoint(performers(tag))

    def has_year(self, year: float | None) -> bool:
        return _within(year, self.years)

    def has_pattern(self, path: str | os.PathLike[str]) -> bool:
        folded = _composed(path).casefold()
        return any(pattern.match(folded) for pattern in self.patterns)

    def has_genre(self, tag: str | None) -> bool:
        return any(has_phrase(genre_words(tag or ""), genre) for genre in self.genres)


def _texts(field: str, values: Values) -> list[str]:
    listed = values if isinstance(values, list | tuple) else [values]
    if not all(isinstance(value, str | int | float | os.PathLike) for value in listed):
        raise InputError(f"Give the {field} as text, or as a list of texts.")
    texts = [str(value) for value in listed]
    if field == "genre":
        texts = [part for text in texts for part in text.strip(",; ").replace(";", ",").split(",")]
    if not all(text.strip() and "\0" not in text for text in texts):
        raise InputError(f"The {field} to filter by is empty.")
    return texts


def folders_named(text: str, roots: Collection[Path]) -> set[str]:
    """Return the folders that a name may mean: from here, and from each music folder."""
    from_here = text.split(os.sep, 1)[0] in (".", "..")
    bases = [Path(), *(() if from_here else roots)]
    return {os.path.abspath(base / os.path.expanduser(text)) for base in bases}


def _spellings(text: str, roots: Collection[Path]) -> set[str]:
    """Return what a folder may be called in the library, which keeps links unresolved."""
    named = folders_named(text, roots)
    named |= {_as_on_disk(folder) for folder in named}
    real = {Path(os.path.realpath(folder)) for folder in named}
    for root in roots:
        target = os.path.realpath(root)
        named |= {str(root / f.relative_to(target)) for f in real if f.is_relative_to(target)}
    named |= set(map(str, real))
    return named | {unicodedata.normalize(form, f) for f in named for form in ("NFC", "NFD")}


def _as_on_disk(folder: str) -> str:
    """Mend the letter case and the slashes of a folder that is not there as it was typed."""
    if os.path.exists(folder):
        return folder
    found = Path()
    for part in Path(folder.replace("\\", "/")).parts:
        if os.path.exists(found / part):
            found /= part
            continue
        try:
            found /= next(n for n in sorted(os.listdir(found)) if n.casefold() == part.casefold())
        except (OSError, StopIteration):
            return folder
    return str(found)


def _composed(path: str | os.PathLike[str]) -> str:
    return unicodedata.normalize("NFC", os.fspath(path))


def _expression(pattern: str) -> re.Pattern[str]:
    """A pattern may match anywhere in a path. Brackets are plain text, as in "[Live]"."""
    folded = _composed(os.path.expanduser(pattern)).casefold().replace("[", "[[]")
    return re.compile(fnmatch.translate(f"*{folded}*"))


def _within(value: float | None, ranges: list[tuple[float, float]]) -> bool:
    return value is not None and any(low <= value <= high for low, high in ranges)


def _years(text: str) -> tuple[float, float]:
    if decade := re.fullmatch(r"(\d{3}0)'?s", text.strip().lower()):
        return int(decade[1]), int(decade[1]) + 9
    if re.fullmatch(r"\d{4}", text.strip()):
        return int(text), int(text)
    advice = "years like 1994, 1990s, 1990-1999 or 2010-"
    return _range(text, lambda year: int(year) if re.fullmatch(r"\d{4}", year) else None, advice)


def _durations(text: str) -> tuple[float, float]:
    return _range(text, _seconds, "lengths like 2:00-8:00, 90s-8m, 20:00- or 0-5:00")


def _seconds(text: str) -> float | None:
    if clock := re.fullmatch(_CLOCK, text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    if amount := re.fullmatch(_WITH_UNIT, text):
        return float(amount[1]) * {"h": 3600, "m": 60, "s": 1}[amount[2][0]]
    # Any other bare number could be minutes or seconds.
    return 0 if text == "0" else None


def _range(text: str, read: Callable[[str], float | None], advice: str) -> tuple[float, float]:
    if (ends := re.fullmatch(_RANGE, text.strip().lower())) and any(ends.groups()):
        low = read(ends[1]) if ends[1] else 0
        high = read(ends[2]) if ends[2] else math.inf
        if low is not None and high is not None and low <= high:
            return low, high
    raise InputError(f'Cannot understand "{text}". Give {advice}.')
