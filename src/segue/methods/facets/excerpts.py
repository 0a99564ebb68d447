"""Which three stretches of a track are heard."""

from statistics import median_low

import numpy as np

from segue.errors import AudioError
from segue.methods.contract import Floats, Sound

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

HUSH = 10 ** (-50 / 20)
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
    heard, levels = [], []
    played = gathered = last_sound = 0
    for part in (part for block in sound.stream(RATE) for part in _seconds(block)):
        played += len(part)
        if (level := _level(part)) > SILENCE:
            heard.append(part)
            levels.append(level)
            gathered, last_sound = gathered + len(part), played
        ended = gathered > SECONDS * RATE and played - last_sound > LONGEST_GAP * RATE
        if ended or gathered >= SHORT_TRACK * RATE or played > LONGEST_SEARCH * RATE:
            break
    if played < SHORTEST * RATE:
        raise AudioError("it holds less than a second of audio")
    if not heard:
        raise AudioError("it is silent")
    samples = np.concatenate(_audible(heard, levels))
    if len(samples) < SHORTEST * RATE:
        raise AudioError("it is silent for all but a moment")
    return samples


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
    limit = max(SILENCE, HUSH * max(levels))
    return [part for part, level in zip(parts, levels, strict=True) if level > limit]
