"""Ranges of numbers, as people type them."""

import math
import re
from collections.abc import Callable

from segue.errors import InputError

Bounds = tuple[float, float]
"""The lowest and the highest value, both included."""

_RANGE = r"(.*?)\s*(?:-|–|—|\.\.|\bto\b)\s*(.*)"
_CLOCK = r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d)"
_AGE = r"(\d{1,6}(?:\.\d+)?)\s*(h|d|w|mo|y|(?:hour|day|week|month|year)s?)"
_HOURS = {"h": 1, "d": 24, "w": 168, "m": 730, "y": 8766}
_WITH_UNIT = r"(\d{1,6}(?:\.\d+)?)\s*(h|m|min|s|sec)"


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
