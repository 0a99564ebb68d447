"""The truth that methods are scored against. No method ever sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import InputError
from segue.text import words

MOST_TRACKS = 10_000
"""Evaluation compares every pair, so a larger collection is scored on a sample of this size."""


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
    """Hip-Hop and hip hop are one genre."""
    return "".join(words(name)) or name.strip()
