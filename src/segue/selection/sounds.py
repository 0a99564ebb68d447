"""From what a user says that music should sound like, to words of the vocabulary."""

import re
from collections.abc import Iterable

from segue.errors import InputError, advised
from segue.text import one_line, words
from segue.vocabulary import WORDS

# Without case, spaces or punctuation, so that "Hip Hop" and "hiphop" are "hip-hop".
_MEANINGS = {
    "".join(words(spelling)): name
    for name, word in WORDS.items()
    for spelling in (name, *word.synonyms)
}
_LONGEST_PHRASE = 3
_OPTIONS = {"instrumental": "instrumental", "vocal": "vocals", "vocals": "vocals"}


def parse_sounds(asked: str | Iterable[str]) -> tuple[str, ...]:
    """Return the vocabulary's words for text such as "calm, piano", each once."""
    text = asked if isinstance(asked, str) else ",".join(asked)
    found = [word for part in re.split("[,;]", text) for word in _meanings(words(part))]
    if not found:
        raise InputError(f"Name a sound. Choose from: {', '.join(WORDS)}.")
    return tuple(dict.fromkeys(found))


def _meanings(typed: list[str]) -> Iterable[str]:
    """Read the longest phrases first, so that "calm hip hop" needs no comma."""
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
        advice = advised("", f"Use --{_OPTIONS[typed]}.", "Choose it under Voice.")
    elif nearest:
        advice = f"Did you mean {' or '.join(nearest)}?"
    else:
        advice = f"Choose from: {', '.join(WORDS)}."
    return InputError(f'Segue cannot hear "{typed}". {advice}')
