"""The labels that methods are scored against, and reading them from a table.

No method ever sees them.
"""

import math
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import InputError
from segue.tables import TableError, rows
from segue.text import read_text, words

MOST_TRACKS = 10_000
"""Evaluation compares every pair, so a larger collection is scored on a sample of this size."""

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


class Label(NamedTuple):
    genre: str
    artist: str | None = None
    mood: tuple[float, ...] | None = None


@dataclass(frozen=True, eq=False)
class Labels:
    """One entry for each row of an index."""

    genres: NDArray[np.intp]
    """Positions in `genre_names`."""

    artists: NDArray[np.intp]
    """Equal where the artist is the same. An unknown artist equals no other."""

    genre_names: list[str]
    moods: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, labels: Sequence[Label]) -> "Labels":
        genre_keys = [_key(label.genre) for label in labels]
        _, firsts, genres = np.unique(genre_keys, return_index=True, return_inverse=True)
        artist_keys = [_key(label.artist or "") or f"\n{i}" for i, label in enumerate(labels)]
        moods = [label.mood for label in labels]
        return cls(
            genres,
            np.unique(artist_keys, return_inverse=True)[1],
            [labels[first].genre for first in firsts],
            np.array(moods) if all(moods) else None,
        )


def labelled(index: EmbeddingIndex, labels: Mapping[int, Label]) -> tuple[EmbeddingIndex, Labels]:
    """Return the part of an index that has labels, which are given by track id."""
    rows = index.rows(sorted(labels))
    if len(rows) < 2:
        raise InputError(
            "Fewer than two analysed tracks have a genre. Tag the music, or give a labels CSV "
            "or a folder with one sub-folder for each genre."
        )
    if len(rows) > MOST_TRACKS:
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_TRACKS, replace=False))
    part = replace(index, ids=index.ids[rows], points=index.points[rows], missing=rows[:0])
    return part, Labels.of([labels[track_id] for track_id in part.ids.tolist()])


def _key(name: str) -> str:
    """Return a name without case or punctuation, so that Hip-Hop and hip hop are one genre."""
    return "".join(words(name)) or name.strip()


def read_labels(path: Path) -> dict[Path, Label]:
    """Return each file's label, from a table as people and spreadsheets save it.

    Relative paths start from the table's folder.
    """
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
