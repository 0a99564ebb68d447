"""Which genres go together, and guessing a genre from the tracks that sound alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, nearest
from segue.collection.index.points import point_of
from segue.errors import InputError, with_hint
from segue.names import genre_words
from segue.store import Store
from segue.track import Track
from segue.vocabulary import GENRES

BUILT_IN = {
    "classical": "baroque, renaissance, medieval, opera, choral, chamber music, orchestral,"
    " symphony, sonata, early music, klassik, classique",
    "jazz": "swing, bebop, bop, big band, bossa nova, fusion, ragtime, dixieland",
    "blues": "boogie woogie",
    "rock": "alternative, indie, grunge, punk, emo, shoegaze, britpop, new wave, rockabilly",
    "metal": "metalcore, grindcore, deathcore, thrash, doom",
    "pop": "synthpop, electropop, kpop, jpop, schlager, chanson, easy listening, oldies, top 40",
    "electronic": "electronica, electro, dance, edm, house, techno, trance, drum and bass, dubstep,"
    " jungle, breakbeat, idm, trip hop, downtempo, synthwave, eurodance, industrial",
    "ambient": "new age, drone, meditation",
    "hip hop": "rap, trap, grime",
    "soul": "r&b, rhythm and blues, funk, disco, motown, gospel",
    "reggae": "dub, ska, dancehall, rocksteady",
    "folk": "country, bluegrass, americana, singer songwriter, celtic, acoustic",
    "latin": "salsa, samba, tango, cumbia, bachata, reggaeton, flamenco",
    "soundtrack": "score, film music, game music",
    "spoken": "audiobook, audiobooks, audio book, podcast, speech, spoken word, comedy",
}
"""A family's own name is one of its genres."""

_NO_GENRE = {"", "other", "unknown", "unknown genre", "genre", "misc", "none", "unclassifiable"}

VOTERS = 15
"""How many of the nearest tagged tracks vote on a guess."""

_MODELS_VOTE = 0.5
"""The weight of the genre that the model hears: as much as the two nearest tracks have."""

MOST_EXAMPLES = 10_000
"""At most so many tagged tracks are compared, so a guess costs the same in any library."""


def genres_in(tag: str | None) -> list[str]:
    """Return the genres that a tag lists, less such placeholders as "Other"."""
    parts = (part.strip() for part in re.split(r"[;,|]", tag or ""))
    return [part for part in parts if genre_words(part) not in _NO_GENRE]


@lru_cache(1024)
def is_music(tag: str | None) -> bool:
    """Whether a tag names a known genre of music."""
    return any(family in BUILT_IN and family != "spoken" for family in Families({}).of(tag))


class Families:
    """The families of genres. `changes` replace or add some, and take genres from the others."""

    def __init__(self, changes: Mapping[str, object]) -> None:
        self._changes = {name: _listed(name, genres) for name, genres in changes.items()}

    @cached_property
    def _family_of(self) -> dict[str, str]:
        kept = {name: genres for name, genres in BUILT_IN.items() if name not in self._changes}
        return {
            genre_words(genre): name
            for name, genres in (kept | self._changes).items()
            for genre in [name, *genres_in(genres)]
        }

    def of(self, tag: str | None) -> list[str]:
        """Return the family of each genre in a tag. One that the table lacks is its own family."""
        # "Singer/Songwriter" is one genre, and "Jazz/Funk" belongs to two families.
        names = [
            genre_words(name)
            for genre in genres_in(tag)
            for name in ([genre] if genre_words(genre) in self._family_of else genre.split("/"))
        ]
        return list(dict.fromkeys(map(self._family, filter(None, names))))

    def _family(self, genre: str) -> str:
        # The last words count most: Folk Rock is rock, and Indie Folk is folk.
        words = genre.split()[-8:]
        phrases = (" ".join(words[a:b]) for b in range(len(words), 0, -1) for a in range(b))
        return next(filter(None, map(self._family_of.get, phrases)), genre)


def _listed(name: str, genres: object) -> str:
    listed = genres if isinstance(genres, list) else [genres]
    if not all(isinstance(genre, str) for genre in listed):
        raise InputError(f'Give the family "{name}" as a list of genres.')
    return ",".join(map(str, listed))


class Guess(NamedTuple):
    genre: str
    confidence: float
    """The genre's share of the vote, from 0 to 1."""


def heard_genre(track: Track) -> str | None:
    """Return the genre that the model hears most strongly in a track, if any."""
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
        related = [genre for genre in votes if families.of(genre) == families.of(heard)]
        chosen = max(related, key=votes.__getitem__, default=genre_words(heard))
        votes[chosen] += _MODELS_VOTE
        spellings[chosen][heard.title()] += 0
    winner = max(votes, key=votes.__getitem__)
    # One more near voter abstains, so that a few tagged tracks never give certainty.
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
                with_hint(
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
