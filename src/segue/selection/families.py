"""Which genres go together."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache

from segue.errors import InputError
from segue.names import genre_words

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


def genres_in(tag: str | None) -> list[str]:
    """Return the genres that a tag lists, less such placeholders as "Other"."""
    parts = (part.strip() for part in re.split(r"[;,|]", tag or ""))
    return [part for part in parts if genre_words(part) not in _NO_GENRE]


@lru_cache(1024)
def is_music(tag: str | None) -> bool:
    """Whether a tag names a known genre of music."""
    return any(family in BUILT_IN and family != "spoken" for family in Families({}).of(tag))


class Families:
    """The built-in table. `changes` replace or add families, and take genres from the others."""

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
