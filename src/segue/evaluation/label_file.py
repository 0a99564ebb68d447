"""A table of labels, as people and spreadsheets save it."""

import csv
import io
import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from segue.errors import InputError
from segue.evaluation.labels import Label
from segue.text import read_text, words

LARGEST_MEGABYTES = 100

EMOTIONS = (
    "amazement",
    "solemnity",
    "tenderness",
    "nostalgia",
    "calmness",
    "power",
    "joyfulactivation",
    "tension",
    "sadness",
)
"""The Geneva Emotional Music Scale. Whichever of these columns are there make up the mood."""

_PATH_NAMES = {"path", "file", "filename", "filepath"}
_LINES_BEFORE_HEADER = 100


def read_labels(path: Path) -> dict[Path, Label]:
    """Return each file's label. Relative paths start from the table's folder."""
    labels: dict[Path, Label] = {}
    try:
        for line, row in _rows(read_text(path, megabytes=LARGEST_MEGABYTES)):
            if not row["path"] or not row["genre"]:
                continue
            named = os.path.expanduser(row["path"])
            if not os.path.exists(path.parent / named):
                named = named.replace("\\", "/")
            mood = [_number(row[name], line) for name in EMOTIONS if name in row]
            label = Label(row["genre"], row.get("artist") or None, _complete(mood))
            file = Path(os.path.abspath(path.parent / named))
            if labels.setdefault(file, label) != label:
                raise _Unclear(f"line {line} gives {row['path']} a second, different label")
    except (_Unclear, csv.Error) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    return labels


class _Unclear(Exception):
    pass


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the rows under the header, found by trying each separator on the first lines."""
    for separator in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        if header := _header(reader):
            break
    else:
        raise _Unclear('no row names the columns "path" and "genre"')
    for name in ("path", "genre", "artist"):
        if header.count(name) > 1:
            raise _Unclear(f'it has more than one "{name}" column')
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise _Unclear(f"line {reader.line_num} has more cells than the header; quote them")
        row = dict(zip(header, cells + [""] * len(header), strict=False))
        if _column(row["path"]) != "path":  # Joined files repeat their header.
            yield reader.line_num, row


def _header(reader: Iterator[list[str]]) -> list[str] | None:
    with suppress(csv.Error):  # With the wrong separator, quotes can swallow the file.
        for cells in islice(reader, _LINES_BEFORE_HEADER):
            names = list(map(_column, cells))
            if {"path", "genre"} <= set(names):
                return names
    return None


def _column(heading: str) -> str:
    name = "".join(words(heading))
    return "path" if name in _PATH_NAMES else name


def _number(cell: str, line: int) -> float | None:
    if re.fullmatch(r"|-|n/?a|#n/a|nan|null|none", cell, re.IGNORECASE):
        return None
    with suppress(ValueError):
        value = float(normalize("NFKC", cell).removesuffix("%").replace(",", "."))
        if math.isfinite(value):
            return value / 100 if cell.endswith("%") else value
    raise _Unclear(f"line {line} has {cell!r} where an emotion's rating should be")


def _complete(mood: list[float | None]) -> tuple[float, ...] | None:
    ratings = tuple(rating for rating in mood if rating is not None)
    return ratings if len(ratings) == len(mood) > 0 else None
