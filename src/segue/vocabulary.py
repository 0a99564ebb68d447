"""The words that a track can be said to sound like, and how its scores for them are kept.

`Traits.words` holds one byte for each word, in the order of WORDS. A word fits from THRESHOLD up,
so SQL can ask: substr(words, position + 1, 1) >= x'80'. New words therefore go at the end.
"""

from typing import NamedTuple

THRESHOLD = 128


class Word(NamedTuple):
    is_genre: bool
    synonyms: tuple[str, ...]


def _genre(*synonyms: str) -> Word:
    return Word(True, synonyms)


def _quality(*synonyms: str) -> Word:
    return Word(False, synonyms)


WORDS = {
    "ambient": _genre("atmospheric"),
    "blues": _genre("bluesy"),
    "classical": _genre(),
    "country": _genre(),
    "dance": _genre("club", "edm", "house", "party", "techno"),
    "electronic": _genre("electro", "electronica"),
    "folk": _genre("folky"),
    "hip-hop": _genre("rap"),
    "jazz": _genre("jazzy"),
    "metal": _genre("heavy metal"),
    "pop": _genre(),
    "punk": _genre("punk rock"),
    "rock": _genre(),
    "soul": _genre("r&b", "rnb", "soulful"),
    "chill": _quality(
        "calm", "chilled", "chillout", "gentle", "mellow", "peaceful", "relaxed", "relaxing", "soft"
    ),
    "energetic": _quality("fast", "intense", "lively", "loud", "upbeat"),
    "slow": _quality(),
    "acoustic": _quality("unplugged"),
    "guitar": _quality("guitars"),
    "piano": _quality(),
    "strings": _quality("violin", "violins"),
    "synth": _quality("synths", "synthesiser", "synthesizer"),
    "female vocals": _quality("female", "female singer", "female vocalist", "female voice"),
    "male vocals": _quality("male", "male singer", "male vocalist", "male voice"),
}

GENRES = frozenset(name for name, word in WORDS.items() if word.is_genre)


def position(word: str) -> int:
    """Return which byte holds a word's score, from 0."""
    return list(WORDS).index(word)


def words_in(scores: bytes | None) -> list[str]:
    """Return the words that fit a track, the strongest first."""
    pairs = sorted(zip(scores or b"", WORDS, strict=False), key=lambda pair: -pair[0])
    return [word for score, word in pairs if score >= THRESHOLD]
