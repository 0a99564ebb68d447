"""Naming a mix so that its owner recognises it: from tags, folders or what can be heard."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segue.names import credited, is_numbering, lead_artist, plain
from segue.selection.genres import genres_in
from segue.text import one_line
from segue.track import Track
from segue.vocabulary import GENRES, WORDS

_MOST_ARTISTS = 3
_LONGEST_PART = 40
_QUALITIES = {word for word in WORDS.keys() - GENRES if "vocals" not in word}
_ENERGIES = (
    (0.15, "quiet"),
    (0.3, "calm"),
    (0.5, "easy"),
    (0.7, "lively"),
    (0.85, "driving"),
    (1, "intense"),
)


class MixName(NamedTuple):
    """Such as "Chill Jazz: Bill Evans, Chet Baker", or with no tags, "Calm, 70-90 bpm"."""

    text: str
    artists: list[str]


def name_of(
    seeds: Sequence[Track], sample: Sequence[Track], earlier: str, roots: Collection[Path]
) -> MixName:
    """Name a mix by its seeds' sound and its sample's artists, keeping what fits of `earlier`."""
    artists = _commonest(sample, _artists, 0, earlier)[:_MOST_ARTISTS]
    who = artists or _commonest(sample, partial(_folders, roots), 0.15, earlier)[:_MOST_ARTISTS]
    parts = _sound(seeds, earlier) or _pace(seeds), ", ".join(who)
    return MixName(": ".join(filter(None, parts)), artists)


def distinct(name: str, number: int, taken: Iterable[str]) -> str:
    if name.casefold() in map(str.casefold, taken):
        return f"{name} ({number})"
    return name or f"Mix {number}"


def _sound(tracks: Sequence[Track], earlier: str) -> str:
    tagged = _commonest(tracks, lambda track: genres_in(track.genre), 0.25, earlier)
    genres = tagged or _commonest(tracks, partial(_words, GENRES), 0.25, earlier)
    qualities = _commonest(tracks, partial(_words, _QUALITIES), 0.5, earlier)
    return " ".join(filter(None, [*qualities[:1], " & ".join(genres[:2])]))


def _commonest(
    tracks: Sequence[Track], values: Callable[[Track], Iterable[str]], share: float, earlier: str
) -> list[str]:
    """Return the values that a share of the tracks has, in their commonest spellings.

    Those in the earlier name come first, and need only half the share.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value in chain.from_iterable(map(values, tracks)):
        spellings[plain(value)][one_line(value).strip()[:_LONGEST_PART]] += 1
    ranked = []
    for counts in spellings.values():
        text = counts.most_common(1)[0][0]
        place = earlier.find(text)
        if counts.total() >= share * len(tracks) / (1 if place < 0 else 2):
            ranked.append((len(earlier) if place < 0 else place, -counts.total(), text))
    return [text for *_, text in sorted(ranked)]


def _artists(track: Track) -> list[str]:
    return (track.artists or credited(track.artist))[:1] if lead_artist(track.artist) else []


def _words(among: Collection[str], track: Track) -> list[str]:
    return [word.title() for word in track.words if word in among]


def _folders(roots: Collection[Path], track: Track) -> list[str]:
    """Return the top folder within the music, which is mostly named for an artist or a genre."""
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
