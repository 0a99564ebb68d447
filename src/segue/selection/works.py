"""The movements of one work, which must not be played out of order."""

import re
from collections import defaultdict
from collections.abc import Sequence

from segue.names import album_key, plain
from segue.track import Track

# As in "Sonata, Op. 27, No. 2: II. Allegretto", "Trio: 2. Adagio" and "Symphony 5 - II Andante".
_BREAK = r"(?::|\s[-–—])\s*"
_NUMBERED = [
    re.compile(rf"(.+?){pattern}\s+\D.*")
    for pattern in (
        rf"(?:{_BREAK}|,\s*|(?<=\d)\s+)([IVX]{{1,6}})\.",
        rf"{_BREAK}(\d\d?)\.",
        rf"(?<=\d){_BREAK}([IVX]{{1,6}})",
    )
]
_ROMAN = {"I": 1, "V": 5, "X": 10}

MEMORY = 100
"""After so many other tracks, a radio may begin a work again."""

_Order = tuple[int, int]
"""Sorts the movements of a work: by their numbers, or else by disc and track."""

_LAST = 10**6, 0


def movement(track: Track) -> tuple[str, _Order] | None:
    """Return what tells one performance of a work from all others, and a track's place in it."""
    numbered = next(filter(None, (form.fullmatch(track.title or "") for form in _NUMBERED)), None)
    if not (work := track.work or (numbered and numbered[1])):
        return None
    number = track.movement_number or (numbered and _value(numbered[2]))
    place = (0, number) if number else (track.disc_number or 1, track.track_number or 0)
    return f"{plain(work)}\0{album_key(track) or plain(track.artist or '')}", place


def in_order(tracks: Sequence[Track]) -> list[Track]:
    """Let the movements of each work trade places until they are in order."""
    works, result = defaultdict(list), list(tracks)
    for position, track in enumerate(tracks):
        if found := movement(track):
            works[found[0]].append((found[1], position))
    for movements in works.values():
        for (_, position), (_, source) in zip(movements, sorted(movements), strict=True):
            result[position] = tracks[source]
    return result


class WorkOrder:
    """Keeps movements in order where tracks play as they are chosen, and cannot trade places."""

    def __init__(self) -> None:
        self._played = 0
        self._reached: dict[str, tuple[_Order, int]] = {}

    def note(self, track: Track) -> None:
        self._played += 1
        if found := movement(track):
            self._reached[found[0]] = found[1], self._played

    def close(self, track: Track) -> None:
        """Let no other movement of a track's work come."""
        if found := movement(track):
            self._reached[found[0]] = _LAST, self._played

    def is_too_late(self, track: Track) -> bool:
        """Whether a later movement of a track's work has played lately."""
        if not (self._reached and (found := movement(track)) and found[0] in self._reached):
            return False
        place, when = self._reached[found[0]]
        return found[1] < place and self._played - when < MEMORY


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    digits = [_ROMAN[letter] for letter in number]
    return sum(-a if a < b else a for a, b in zip(digits, [*digits[1:], 0], strict=True))
