"""Criteria that go by what was heard. A track that has not been heard for one does not match."""

import re
from collections.abc import Iterable
from typing import ClassVar, Self

from segue.errors import InputError, NoModelError, NotAnalysedError, needs_scan, with_hint
from segue.selection.criteria import base
from segue.selection.criteria.base import Criterion, Range, Roots, Switch
from segue.selection.genres import is_music
from segue.store import Store
from segue.text import one_line, words
from segue.track import SPOKEN, Track
from segue.vocabulary import GENRES, WORDS

# Without case, spaces or punctuation, so that "Hip Hop" and "hiphop" are "hip-hop".
_MEANINGS = {
    "".join(words(spelling)): name
    for name, word in WORDS.items()
    for spelling in (name, *word.synonyms)
}
_LONGEST_PHRASE = 3
_OPTIONS = {"instrumental": "instrumental", "vocal": "vocals", "vocals": "vocals"}

_MULTIPLES = {"half": 0.5, "double": 2}
_MULTIPLE = r"(?i)[\s,+]*(?:or\s+)?\b(half|double)\b(?:[ -]time)?"


class Tempo(Range):
    field, about = "tempo", 'these beats a minute, such as 160-175, or "160-175 or half"'

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._ranges += [
            (low * _MULTIPLES[word.lower()], high * _MULTIPLES[word.lower()])
            for text, (low, high) in zip(texts, self._ranges, strict=True)
            for word in re.findall(_MULTIPLE, text)
        ]

    @staticmethod
    def parse(text: str) -> base.Bounds:
        return base.tempos(re.sub(_MULTIPLE, "", text))

    def consult(self, store: Store) -> dict[str, list[str]]:
        return _require_scan(store)


class Energy(Range):
    field, about, decimals = "energy", "this energy from 0 to 1, such as 0-0.4 or 0.7-", 2
    parse = staticmethod(base.shares)

    def consult(self, store: Store) -> dict[str, list[str]]:
        return _require_scan(store)


class Speech(Switch):
    about = "speech"

    def matches(self, track: Track) -> bool:
        return track.is_speech and not is_music(track.genre)

    def shortlist(self, store: Store) -> list[int]:
        return store.tracks.ids_between("speech", SPOKEN, 1)

    def consult(self, store: Store) -> dict[str, list[str]]:
        return _require_scan(store)


class Vocals(Switch):
    about = "tracks with singing (needs the model)"
    needs_model = True
    is_sung: ClassVar[bool] = True

    def matches(self, track: Track) -> bool:
        return track.vocals is not None and (track.vocals >= 0.5) == self.is_sung

    def shortlist(self, store: Store) -> list[int]:
        return store.tracks.ids_between("vocals", *((0.5, 1) if self.is_sung else (0, 0.5)))

    def consult(self, store: Store) -> dict[str, list[str]]:
        return _require_model(store)


class Instrumental(Vocals):
    about, is_sung = "tracks with no singing (needs the model)", False


class Sounds(Criterion):
    """A track must have every word, but only one of the genres. Any word leaves it out."""

    metavar, about = "WORDS", f"these sounds (needs the model): {', '.join(WORDS)}"
    needs_model = True

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._words = set(parse_sounds(texts))
        self._genres, self._qualities = self._words & GENRES, self._words - GENRES

    def matches(self, track: Track) -> bool:
        return self._qualities.issubset(track.words) and not (
            self._genres and self._genres.isdisjoint(track.words)
        )

    def touches(self, track: Track) -> bool:
        return not self._words.isdisjoint(track.words)

    def overlaps(self, other: Self) -> bool:
        return bool(self._words & other._words)

    def shortlist(self, store: Store) -> list[int]:
        needed = sorted(self._qualities)[:1] or self._genres
        return [track_id for word in needed for track_id in store.tracks.ids_with_word(word)]

    def consult(self, store: Store) -> dict[str, list[str]]:
        return _require_model(store)

    @staticmethod
    def suggestions(store: Store, text: str, limit: int) -> list[str]:
        return [
            name
            for name, word in WORDS.items()
            if any(f" {text.lower()}" in f" {each}" for each in (name, *word.synonyms))
        ][:limit]


def _require_scan(store: Store) -> dict[str, list[str]]:
    if not store.tracks.has_trait("energy"):
        raise NotAnalysedError(
            needs_scan("No track has been heard for tempo, energy and speech yet.")
        )
    return {}


def _require_model(store: Store) -> dict[str, list[str]]:
    if store.tracks.has_trait("vocals"):
        return {}
    from segue.analysis.musicnn.installation import is_installed

    if is_installed(store.folder):
        raise NotAnalysedError(needs_scan("The model has not heard your music yet."))
    raise NoModelError


def parse_sounds(asked: str | Iterable[str]) -> tuple[str, ...]:
    """Return the vocabulary's words for text such as "calm, piano", each once."""
    text = asked if isinstance(asked, str) else ",".join(asked)
    found = [word for part in re.split("[,;]", text) for word in _meanings(words(part))]
    if not found:
        raise InputError(f"Name a sound. Choose from: {', '.join(WORDS)}.")
    return tuple(dict.fromkeys(found))


def _meanings(typed: list[str]) -> Iterable[str]:
    """Yield each phrase's word. The longest comes first, so "calm hip hop" needs no comma."""
    start = 0
    while start < len(typed):
        for end in range(min(start + _LONGEST_PHRASE, len(typed)), start, -1):
            if meaning := _MEANINGS.get("".join(typed[start:end])):
                yield meaning
                break
        else:
            if typed[start] != "and":
                raise _unknown(typed[start])
        start = end


def _unknown(typed: str) -> InputError:
    from difflib import get_close_matches

    typed = one_line(typed[:40])
    nearest = dict.fromkeys(_MEANINGS[key] for key in get_close_matches(typed, _MEANINGS))
    if typed in _OPTIONS:
        advice = with_hint("", f"Use --{_OPTIONS[typed]}.", "Choose it under Voice.")
    elif nearest:
        advice = f"Did you mean {' or '.join(nearest)}?"
    else:
        advice = f"Choose from: {', '.join(WORDS)}."
    return InputError(f'Segue cannot hear "{typed}". {advice}')
