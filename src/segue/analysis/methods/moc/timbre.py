"""Section 2.2: from sound to MFCCs, in one pass over the track."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from segue.analysis.dsp.pcm import to_16_bits
from segue.analysis.dsp.replaygain import RATE, ReplayGain
from segue.analysis.dsp.slaney import c0_shift, mfccs
from segue.analysis.methods.contract import Floats, Sound
from segue.errors import AudioError

WINDOW = 2048
HOP = WINDOW // 2
COEFFICIENTS = 8
LONGEST_PAUSE = 10 * RATE
FEWEST_FRAMES = (RATE - WINDOW) // HOP + 1
"""As many as there are in one second."""


class Timbre(NamedTuple):
    frames: Floats
    """MFCCs at the level of the recording, as (frames, coefficients)."""

    gain: float
    """ReplayGain in dB."""

    def normalised(self) -> Floats:
        """Return the MFCCs that the track has once its gain is applied."""
        frames = self.frames.copy()
        frames[:, 0] += c0_shift(self.gain)
        return frames


def listen(sound: Sound) -> Timbre:
    """Hear the whole track. The gain is known only at its end, and only moves c0."""
    meter, audible = ReplayGain(), False

    def pieces() -> Iterator[Floats]:
        nonlocal audible
        for samples in _without_long_silences(map(to_16_bits, sound.stream(RATE))):
            meter.add(samples)
            audible = audible or bool(samples.any())
            yield samples

    parts = list(mfccs(pieces(), rate=RATE, size=WINDOW, hop=HOP, kept=COEFFICIENTS))
    if not audible and sound.duration >= 1:
        raise AudioError("it is silent")
    if sum(map(len, parts)) < FEWEST_FRAMES:
        raise AudioError("it holds less than a second of audio")
    return Timbre(np.concatenate(parts), meter.gain())


def _without_long_silences(pieces: Iterable[Floats]) -> Iterator[Floats]:
    """Minutes of digital silence, as before a hidden track, would take over a whole model."""
    zeros = 0
    for samples in pieces:
        sounding = samples != 0
        if not sounding.any():
            zeros += len(samples)
            continue
        first, end = int(sounding.argmax()), len(samples) - int(sounding[::-1].argmax())
        pause = zeros + first if zeros + first <= LONGEST_PAUSE else 0
        yield np.concatenate([np.zeros(pause, np.float32), samples[first:end]])
        zeros = len(samples) - end
    if 0 < zeros <= LONGEST_PAUSE:
        yield np.zeros(zeros, np.float32)
