"""A name that the owner would recognise, from a kind's typical tracks. Tags only name it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from segue.names import credited, genre_words, is_numbering, lead_artist, plain
from segue.selection.families import genres_in
from segue.text import one_line
from segue.track import Track
from segue.vocabulary import GENRES

_MOST_ARTISTS = 3
_LONGEST_PART = 40
_ENERGIES = (
    (0.15, "quiet"),
    (0.3, "calm"),
    (0.5, "easy"),
    (0.7, "lively"),
    (0.85, "driving"),
    (1, "intense"),
)


def names_of(
    seeds: Mapping[int, Sequence[Track]], earlier: Mapping[int, str], roots: Collection[Path]
) -> dict[int, str]:
    """Return a different name for each kind. The parts of an earlier one stay while they fit."""
    names: dict[int, str] = {}
    for number, tracks in seeds.items():
        name = _name(tracks, earlier.get(number, ""), roots) or f"Mix {number}"
        is_taken = name.casefold() in map(str.casefold, names.values())
        names[number] = f"{name} ({number})" if is_taken else name
    return names


def _name(tracks: Sequence[Track], earlier: str, roots: Collection[Path]) -> str:
    """Such as "Chill Jazz: Bill Evans, Chet Baker", or with nothing known, "Calm, 70-90 bpm"."""

    def common(
        values: Callable[[Track], Iterable[str]], share: float, key: Callable[[str], str] = plain
    ) -> list[str]:
        return _commonest([list(values(track)) for track in tracks], share, key, earlier)

    genres = common(lambda track: genres_in(track.genre), 0.25, genre_words) or common(
        lambda track: (word.title() for word in track.words if word in GENRES), 0.25
    )
    qualities = common(lambda t: (w.title() for w in t.words if w not in GENRES), 0.5)
    sound = " & ".join(genres[:2])
    if quality := next((each for each in qualities if "Vocals" not in each), None):
        sound = f"{quality} {sound}".strip()
    who = common(_artists, 0) or common(lambda track: _folders(track, roots), 0.15)
    parts = sound or _pace(tracks), ", ".join(who[:_MOST_ARTISTS])
    return ": ".join(filter(None, parts))


def _commonest(
    values: Sequence[Sequence[str]], share: float, key: Callable[[str], str], earlier: str
) -> list[str]:
    """Return the values that a share of the tracks has, in their commonest spellings."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value in chain.from_iterable(values):
        spellings[key(value)][one_line(value).strip()[:_LONGEST_PART]] += 1
    ranked = []
    for counts in spellings.values():
        text = counts.most_common(1)[0][0]
        place = earlier.find(text)
        if counts.total() >= share * len(values) / (1 if place < 0 else 2):
            ranked.append((len(earlier) if place < 0 else place, -counts.total(), text))
    return [text for *_, text in sorted(ranked)]


def _artists(track: Track) -> list[str]:
    return (track.artists or credited(track.artist))[:1] if lead_artist(track.artist) else []


def _folders(track: Track, roots: Collection[Path]) -> list[str]:
    """The first folder within one that was added is mostly named for an artist or a genre."""
    root = next((folder for folder in track.path.parents if folder in roots), track.path.parent)
    folders = track.path.parent.relative_to(root).parts
    return [name for name in folders if not is_numbering(name.lower())][:1]


def _pace(tracks: Sequence[Track]) -> str:
    energies = [track.energy for track in tracks if track.energy is not None]
    tempos = [track.tempo for track in tracks if track.tempo]
    parts = []
    if energies:
        parts.append(next(word for most, word in _ENERGIES if np.median(energies) <= most))
    if 2 * len(tempos) > len(tracks):
        quartiles = np.percentile(tempos, [25, 75]).round(-1)
        parts.append("-".join(dict.fromkeys(f"{tempo:.0f}" for tempo in quartiles)) + " bpm")
    return ", ".join(parts).capitalize()
