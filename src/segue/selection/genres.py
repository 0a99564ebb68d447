"""Guessing a genre from the tagged tracks that sound alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, nearest
from segue.collection.index.points import point_of
from segue.errors import InputError, advised
from segue.names import genre_words
from segue.selection.families import Families, genres_in
from segue.store import Store
from segue.track import Track
from segue.vocabulary import GENRES

VOTERS = 15
_MODELS_VOTE = 0.5
"""As much as the two nearest tracks have."""

MOST_EXAMPLES = 10_000
"""So that a guess costs the same in a library of any size."""


class Guess(NamedTuple):
    genre: str
    confidence: float
    """The genre's share of the vote, from 0 to 1."""


def heard_genre(track: Track) -> str | None:
    return next((word for word in track.words if word in GENRES), None)


def vote(tags: list[str], heard: str | None, families: Families) -> Guess:
    """Return the genre that these tags, nearest first, agree on most.

    The genre that the model has `heard` votes too: for a relative among them, or for itself.
    """
    votes: dict[str, float] = defaultdict(float)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for rank, tag in enumerate(tags):
        for genre in (genres := genres_in(tag)):
            votes[genre_words(genre)] += 1 / (rank + 3) / len(genres)
            spellings[genre_words(genre)][genre] += 1
    if heard:
        kin = [genre for genre in votes if families.of(genre) == families.of(heard)]
        chosen = max(kin, key=votes.__getitem__, default=genre_words(heard))
        votes[chosen] += _MODELS_VOTE
        spellings[chosen][heard.title()] += 0
    winner = max(votes, key=votes.__getitem__)
    # Doubt counts as one more near voter, so that a few tagged tracks never give certainty.
    return Guess(
        spellings[winner].most_common(1)[0][0], votes[winner] / (sum(votes.values()) + 0.2)
    )


class GenreGuesser:
    """A k-nearest-neighbour classifier (Cover and Hart 1967), with votes weighted by rank."""

    def __init__(self, store: Store, index: EmbeddingIndex, families: Families) -> None:
        self._store, self._index, self._families = store, index, families

    def guess(self, track: Track) -> Guess:
        """Guess from sound alone. The track's own tag has no vote."""
        ids, points, tags = self._examples
        distances = self._index.distances(point_of(self._store, self._index, track), points)
        distances[ids == track.id] = np.inf
        voters = [tags[voter] for voter in nearest(distances, VOTERS)]
        if not (voters or heard_genre(track)):
            if track.vocals is not None:
                return Guess("Unknown", 0)
            raise InputError(
                advised(
                    "No other track has a genre tag to guess from.",
                    "Tag some, or: segue model install",
                    "Tag some, or install the model under Library.",
                )
            )
        return vote(voters, heard_genre(track), self._families)

    def guesses(self, tracks: Iterable[Track]) -> list[tuple[Track, Guess]]:
        """Guess for those tracks that have no genre, and that this method has analysed."""
        return [
            (track, self.guess(track))
            for track in tracks
            if not genres_in(track.genre) and self._index.row(track.id) is not None
        ]

    def families(self, track: Track) -> list[str]:
        """Return the families of a track's tag, or if it has none, of the guess."""
        return self._families.of(track.genre) or self._families.of(self.guess(track).genre)

    @cached_property
    def _examples(self) -> tuple[NDArray[np.int64], Floats, list[str]]:
        tags = self._store.genres.tags(MOST_EXAMPLES)
        real = {tag for tag in set(tags.values()) if genres_in(tag)}
        rows = self._index.rows(sorted(track_id for track_id, tag in tags.items() if tag in real))
        ids = self._index.ids[rows]
        return ids, self._index.points[rows], [tags[track_id] for track_id in ids.tolist()]
