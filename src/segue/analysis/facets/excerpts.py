"""Which three stretches of a track are heard."""

from collections.abc import Iterable
from itertools import islice
from statistics import median_low

import numpy as np

from segue.analysis.methods import Floats, Sound
from segue.errors import AudioError

RATE = 16000
EXCERPTS = 3
SECONDS = 6
CENTRES = (1 / 4, 1 / 2, 3 / 4, 3 / 8, 5 / 8, 1 / 8, 7 / 8)
"""Where to listen, as shares of the track. The first three are used unless they are silent."""

# In seconds.
SHORTEST = 1
SHORT_TRACK = 40
LONGEST_EXCERPT = 10
LONGEST_GAP = 60
LONGEST_SEARCH = 4 * 3600

SILENCE = 3.5 / 2**15
"""Levels are from trough to peak. This is just above the dither of 16-bit audio."""

FAINT = 0.01
"""Below this, excerpts may be hiss: look further for something louder before taking them."""

RELATIVE_GATE = 10 ** (-50 / 20)
"""So far below the rest of a track lies the hiss of a pause, not music."""


def excerpts(sound: Sound) -> list[Floats]:
    """Return three excerpts of equal length at RATE Hz."""
    spread = _spread(sound) if sound.duration >= SHORT_TRACK else None
    return spread or _thirds(_gather(sound))


def _spread(sound: Sound) -> list[Floats] | None:
    """Seek to a few places. Return None if too few of them hold sound."""
    heard, levels, kept = [], [], []
    for centre in CENTRES:
        samples = sound.read(max(0, centre * sound.duration - SECONDS / 2), SECONDS, RATE)
        if len(samples) < 0.9 * SECONDS * RATE:
            continue
        heard.append(samples)
        levels.append(median_low(_level(part) for part in _seconds(samples)))
        kept = _audible(heard, levels)[:EXCERPTS]
        if len(kept) == EXCERPTS and max(levels) > FAINT:
            break
    return [samples[: min(map(len, kept))] for samples in kept] if len(kept) == EXCERPTS else None


def _gather(sound: Sound) -> Floats:
    """Play the track from its start, and join the first seconds that hold sound."""
    seconds = (part for block in sound.stream(RATE) for part in _seconds(block))
    heard, levels = _first_sound(islice(seconds, LONGEST_SEARCH), SILENCE)
    if sound.duration < SHORTEST:
        raise AudioError("it holds less than a second of audio")
    if not heard:
        raise AudioError("it is silent")
    if max(levels) <= FAINT:
        louder = _first_sound(islice(seconds, LONGEST_SEARCH), FAINT)
        if max(louder[1], default=0) > 10 * FAINT:  # So the first was hiss, not quiet music.
            heard, levels = louder
    samples = np.concatenate(_audible(heard, levels))
    # Silence around the music must not shift the excerpts.
    sounding = np.flatnonzero(np.abs(np.diff(samples)) > SILENCE / 4)
    samples = samples[sounding[0] : sounding[-1] + 2] if len(sounding) else samples
    if len(samples) < 0.9 * SHORTEST * RATE:
        raise AudioError("it is silent for all but a moment")
    return samples


def _first_sound(seconds: Iterable[Floats], above: float) -> tuple[list[Floats], list[float]]:
    """Return the parts louder than a level, with their levels, until there are enough."""
    heard, levels = [], []
    gathered = gap = 0
    for part in seconds:
        gap += len(part)
        if (level := _level(part)) > above:
            heard.append(part)
            levels.append(level)
            gathered, gap = gathered + len(part), 0
        if gathered >= SHORT_TRACK * RATE or (
            gathered > SECONDS * RATE and gap > LONGEST_GAP * RATE
        ):
            break
    return heard, levels


def _thirds(samples: Floats) -> list[Floats]:
    """Cut the middle out of each third. The excerpts of a jingle overlap, to hold its rhythm."""
    total = len(samples)
    length = min(max(total // EXCERPTS, 3 * RATE), LONGEST_EXCERPT * RATE, total * 9 // 10)
    margin = max(0, total // EXCERPTS - length) // 2
    starts = np.linspace(margin, total - length - margin, EXCERPTS, dtype=int)
    return [samples[start : start + length] for start in starts]


def _seconds(samples: Floats) -> list[Floats]:
    """Cut samples into equal parts of about a second."""
    return np.array_split(samples, max(1, round(len(samples) / RATE))) if len(samples) else []


def _level(samples: Floats) -> float:
    return float(np.ptp(samples))


def _audible(parts: list[Floats], levels: list[float]) -> list[Floats]:
    limit = max(SILENCE, RELATIVE_GATE * max(levels))
    return [part for part, level in zip(parts, levels, strict=True) if level > limit]
