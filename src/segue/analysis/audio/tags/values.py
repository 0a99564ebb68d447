"""The values of one tag, as clean text and as numbers. No value, however odd, is an error."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from segue.analysis.audio.tags.names import KNOWN, NAMES, plain
from segue.tags import values_in
from segue.text import encoding_of, one_line

LONGEST_TAG = 1000
MOST_VALUES = 100

Pairs: TypeAlias = Iterable[tuple[str, str]]
"""Names and text as a file holds them. A name may come several times.

Bytes in no stated encoding, or not in the stated one, come as surrogates.
"""

_BYTE = re.compile("[\udc80-\udcff]")
_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+))\s*(?:dB|BPM|AUDIO|(?:/|of).*)?", re.I)


class Values:
    """Look-ups take a key of `NAMES`, and try each of its names in turn."""

    def __init__(self, pairs: Pairs, code_page: str = "") -> None:
        known = [
            (name, text[:LONGEST_TAG])
            for spelling, texts in pairs
            if (name := plain(spelling)) in KNOWN
            for text in texts.split("\0", MOST_VALUES)
        ]
        texts = recoded([text for _, text in known], code_page)
        self._texts: dict[str, list[str]] = {}
        for (name, _), text in zip(known, texts, strict=True):
            self._texts.setdefault(name, []).append(text)

    def text(self, key: str) -> str | None:
        """Return all the values under the first name that has any. A title may have several."""
        return next(filter(None, self._joined(key)), None)

    def several(self, key: str) -> list[str]:
        """Return the people or genres under the first name that has any."""
        return next(filter(None, map(split, self._joined(key))), [])

    def number(self, key: str, least: float, most: float) -> float | None:
        """Return the first number within bounds. It may have a unit or a total, as in 3/12."""
        matches = filter(None, map(_NUMBER.fullmatch, self._each(key)))
        numbers = (float(match[1].replace(",", ".")) for match in matches)
        return next((number for number in numbers if least <= number <= most), None)

    def search(self, key: str, pattern: str) -> str | None:
        """Return the first match of a pattern, in lower case."""
        matches = (re.search(pattern, text.lower()) for text in self._each(key))
        return next((match[0] for match in matches if match), None)

    def _joined(self, key: str) -> Iterator[str | None]:
        return (joined(map(_clean, texts)) for texts in self._under(key))

    def _each(self, key: str) -> Iterator[str]:
        return (_clean(text) for texts in self._under(key) for text in texts)

    def _under(self, key: str) -> Iterator[list[str]]:
        return (self._texts[name][:MOST_VALUES] for name in NAMES[key] if name in self._texts)


def joined(values: Iterable[str]) -> str | None:
    """Return one text that holds each value once."""
    return "; ".join(dict.fromkeys(filter(None, values)))[:LONGEST_TAG].rstrip() or None


def split(text: str | None) -> list[str]:
    """Return as many values as `joined` has room for. Slashes and commas are part of a name."""
    values = values_in(text)[:MOST_VALUES]
    return [value for value in (joined(values) or "").rstrip(";").split("; ") if value]


def recoded(texts: list[str], code_page: str) -> list[str]:
    """Read the bytes that came as surrogates. Together they show their encoding better."""
    raw = {text: text.encode(errors="surrogateescape") for text in texts if _BYTE.search(text)}
    encoding = encoding_of(b"\n".join(raw.values()), code_page)
    # ID3v1 may end a text in the middle of a character.
    read = {text: data.decode(encoding, "replace").rstrip("\ufffd") for text, data in raw.items()}
    return [read.get(text, text) for text in texts]


def _clean(value: str) -> str:
    return one_line(value[:LONGEST_TAG]).replace("\ufeff", "").strip()
