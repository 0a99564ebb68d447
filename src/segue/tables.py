"""A table as people and spreadsheets save it: its rows, and columns of ratings, counts and times.

A column is read whole, since one cell may not show its scale or its order of day and month.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import islice
from typing import Any
from unicodedata import normalize

from dateutil.parser import parser, parserinfo

from segue.text import words

Row = dict[str, str]
Cells = Sequence[tuple[int, str]]
"""The texts of a column, each with its line."""

_LINES_BEFORE_HEADER = 100

_NOTHING = re.compile(r"(?i)|[-–—?]|n/?a|#n/a|nan|null|none|never|unrated|0+|-1(?:[.,]0+)?|\$\w+")
_NUMBER = r"\d*[.,]?\d+"
_SCALES = 1, 5, 10, 100, 255
_NUMERIC_DATE = re.compile(r"(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})\b")
_CLOCK = re.compile(
    r"(?i)(?:,? |,|(?<=\d)T)(\d\d?):(\d\d?)(?::(\d\d?))?(?: ?([ap])m)?"
    r"(?: ?(?:(Z|UTC|GMT)|([+-]\d\d:?\d\d)))?$"
)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class TableError(Exception):
    """What is unclear, to follow the file's name."""


def rows(
    text: str, columns: Mapping[str, Collection[str]], is_header: Callable[[set[str]], bool]
) -> Iterator[tuple[int, Row]] | None:
    """Return the rows under the header with their lines, or None if there is no header.

    The header is found by trying each separator. `columns` has each column's headings.
    """
    lines = io.StringIO(text, newline="").readlines()
    for separator in ",;\t|":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # With the wrong separator, quotes can swallow the file.
            for cells in islice(reader, _LINES_BEFORE_HEADER):
                if is_header(set(header := [column(cell, columns) for cell in cells])):
                    return _under(header, reader, lines, columns)
    return None


def column(heading: str, columns: Mapping[str, Collection[str]]) -> str:
    name = "".join(words(heading))
    return next((own for own, others in columns.items() if name in others), name)


def _under(
    header: list[str], reader: Any, lines: list[str], columns: Mapping[str, Collection[str]]
) -> Iterator[tuple[int, Row]]:
    if twice := next((name for name in columns if header.count(name) > 1), None):
        raise TableError(f'it has more than one "{twice}" column')
    start = reader.line_num
    try:
        for cells in reader:
            if reader.line_num > start + 1:  # A stray quote would swallow the rows after it.
                list(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            start = reader.line_num
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise TableError(
                    f"line {reader.line_num} has more cells than the header; quote them"
                )
            # Joined files repeat their header.
            if [column(cell, columns) for cell in cells[:2]] != header[:2]:
                yield reader.line_num, dict(zip(header, cells + [""] * len(header), strict=False))
    except csv.Error as error:
        raise TableError(f"line {start + 1} has a quote that is not closed") from error


def ratings(cells: Cells, scale: float | None) -> tuple[list[float | None], float | None]:
    """Return stars, and the number that means five. Unless given, it is the least that fits."""
    read = [_rating(line, text) for line, text in _plain(cells)]
    bare = [value for value, top in read if value and not top]
    if scale is not None and not (scale > 0 and max(bare, default=0) <= scale):
        raise TableError(f"its ratings do not fit a scale of {scale:g}")
    if bare and not scale:
        if set(bare) == {1}:
            raise TableError("its ratings are all 1, which may be one star or five. Give --scale")
        if not (scale := next((top for top in _SCALES if max(bare) <= top), None)):
            raise TableError(f"it has a rating of {max(bare):g}. Give --scale")
    return [round(5 * value / (top or scale or 5), 2) or None for value, top in read], scale


def counts(cells: Cells) -> list[int | None]:
    return [_count(line, text) if text else None for line, text in _plain(cells)]


def times(cells: Cells) -> list[float | None]:
    """Return seconds since 1970, or None for never. A time with no zone is local."""
    cells = _plain(cells)
    day_first = _is_day_first(cells)
    read: dict[str, float | None] = {"": None}
    for line, text in cells:
        if text not in read:
            read[text] = _time(line, text, day_first)
    return [read[text] for _, text in cells]


def _plain(cells: Cells) -> Cells:
    texts = ((line, normalize("NFKC", text.replace("½", "+")).strip("' ")) for line, text in cells)
    return [(line, "" if _NOTHING.fullmatch(text) else text) for line, text in texts]


def _rating(line: int, text: str) -> tuple[float, float | None]:
    """Return a value, and the top of its scale if the cell shows that."""
    if re.fullmatch(r"[★⭐*☆\ufe0f +]*", text):
        value, top = len(re.findall("[★⭐*]", text)) + text.count("+") / 2, 5.0
    elif found := re.fullmatch(rf"(?i)({_NUMBER}) ?(?:(%)|(?:/|of) ?(\d+)|(stars?|★))?", text):
        value = float(found[1].replace(",", "."))
        top = 100 if found[2] else float(found[3] or 5 * bool(found[4]))
    else:
        value, top = 2, 1
    if top and value > top:
        raise TableError(f"line {line} has {text!r} where a rating should be")
    return value, top or None


def _count(line: int, text: str) -> int | None:
    if not (found := re.fullmatch(r"(\d{1,3}(?:[.,' ]\d{3}){1,2}|\d{1,9})(?:[.,]00?)?", text)):
        raise TableError(f"line {line} has {text!r} where a play count should be")
    return int(re.sub(r"\D", "", found[1])) or None


def _is_day_first(cells: Cells) -> bool:
    found = ((line, text, _NUMERIC_DATE.match(text)) for line, text in cells)
    dates = [(line, text, day) for line, text, day in found if day and len(day[1]) < 3]
    if any(int(day[1]) > 12 or day[2] == "." for *_, day in dates):
        return True
    unclear = [(line, text) for line, text, day in dates if int(day[1]) != int(day[3])]
    if unclear and not any(int(day[3]) > 12 for *_, day in dates):
        line, text = unclear[0]
        raise TableError(
            f"line {line} has {text!r}, whose day and month cannot be told apart."
            " Save the dates like 2026-01-31"
        )
    return False


def _time(line: int, text: str, day_first: bool) -> float | None:
    with suppress(ValueError, ArithmeticError, OSError):
        seconds = _seconds(text, day_first)
        if seconds < 2**32:
            return seconds if seconds > 24 * 3600 else None  # Some programs write 1970 for never.
    raise TableError(f"line {line} has {text!r} where a date should be")


def _seconds(text: str, day_first: bool) -> float:
    if re.fullmatch(_NUMBER, text) and not re.fullmatch(r"(19|20)\d{6}", text):
        number = float(text.replace(",", "."))
        if 1 < number < 10**5:
            return (_SPREADSHEET_EPOCH + timedelta(number)).timestamp()
        return number / 1000 if number > 10**11 else number
    with suppress(ValueError):
        return datetime.fromisoformat(text.removesuffix(" UTC")).timestamp()
    clock = _CLOCK.search(text := " ".join(text.split()))
    day = _day(text[: clock.start()] if clock else text, day_first)
    return datetime.combine(day, _time_of_day(clock) if clock else time()).timestamp()


def _time_of_day(clock: re.Match[str]) -> time:
    """Read it without dateutil, which is slow for so many, and turns the sign of "GMT+3"."""
    hour, minute, second, half, utc, offset = clock.groups("")
    if half and 0 < int(hour) <= 12:
        hour = str(int(hour) % 12 + 12 * (half in "pP"))
    elif half:
        raise ValueError(hour)
    return time.fromisoformat(f"{hour:0>2}:{minute:0>2}:{second:0>2}{'Z' if utc else offset}")


class _PosixYears(parserinfo):
    """Keeps 12/31/69 and 1/1/70, which programs write for never, out of the future."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified or year > 99 else year + (1900 if year >= 69 else 2000)


_YEARS = _PosixYears()
_PARSER = parser(_YEARS)


@lru_cache(16384)  # dateutil is slow, and a column has few days.
def _day(text: str, day_first: bool) -> date:
    numbers = _NUMERIC_DATE.fullmatch(text)
    day = _day_in_numbers(numbers, day_first) if numbers else _day_in_words(text)
    if day.year < 1000:  # A digit is missing.
        raise ValueError(text)
    return day


def _day_in_numbers(numbers: re.Match[str], day_first: bool) -> date:
    """Read a date in its column's order. dateutil would try others until one fits."""
    first, second, last = map(int, numbers.group(1, 3, 4))
    if len(numbers[1]) > 2:
        return date(first, second, last)
    year = _YEARS.convertyear(last, century_specified=len(numbers[4]) != 2)
    return date(year, second, first) if day_first else date(year, first, second)


def _day_in_words(text: str) -> date:
    """Read a date with dateutil, twice. If the readings differ, a part or the order was a guess."""
    one = _PARSER.parse(text, datetime(1, 1, 1), ignoretz=True, dayfirst=False)
    other = _PARSER.parse(text, datetime(4, 3, 20), ignoretz=True, dayfirst=True)
    if one != other or one.time() != time() or ":" in text:  # Or a time that `_CLOCK` refused.
        raise ValueError(text)
    return one.date()
