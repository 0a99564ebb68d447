"""A table of labels, as people and spreadsheets save it."""

import math
import os
import re
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from segue.errors import InputError
from segue.radio.evaluation.labels import Label
from segue.tables import TableError, rows
from segue.text import read_text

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

_COLUMNS = {"path": ("file", "filename", "filepath"), "genre": (), "artist": ()}


def read_labels(path: Path) -> dict[Path, Label]:
    """Return each file's label. Relative paths start from the table's folder."""
    labels: dict[Path, Label] = {}
    try:
        text = read_text(path, megabytes=LARGEST_MEGABYTES)
        if not (table := rows(text, _COLUMNS, {"path", "genre"}.issubset)):
            raise TableError('no row names the columns "path" and "genre"')
        for line, row in table:
            if not row["path"] or not row["genre"]:
                continue
            named = os.path.expanduser(row["path"])
            if not os.path.exists(path.parent / named):
                named = named.replace("\\", "/")
            mood = [_number(row[name], line) for name in EMOTIONS if name in row]
            label = Label(row["genre"], row.get("artist") or None, _complete(mood))
            file = Path(os.path.abspath(path.parent / named))
            if labels.setdefault(file, label) != label:
                raise TableError(f"line {line} gives {row['path']} a second, different label")
    except TableError as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    return labels


def _number(cell: str, line: int) -> float | None:
    if re.fullmatch(r"|-|n/?a|#n/a|nan|null|none", cell, re.IGNORECASE):
        return None
    with suppress(ValueError):
        value = float(normalize("NFKC", cell).removesuffix("%").replace(",", "."))
        if math.isfinite(value):
            return value / 100 if cell.endswith("%") else value
    raise TableError(f"line {line} has {cell!r} where an emotion's rating should be")


def _complete(mood: list[float | None]) -> tuple[float, ...] | None:
    ratings = tuple(rating for rating in mood if rating is not None)
    return ratings if len(ratings) == len(mood) > 0 else None
