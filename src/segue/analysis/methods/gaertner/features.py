"""Section 2.3: from sound to the frames of every feature, before any transform."""

import numpy as np

from segue.analysis.dsp.bands import BandShapes, band_shapes
from segue.analysis.dsp.pcm import ROUNDING_POWER, to_16_bits
from segue.analysis.dsp.spectrum import constant, magnitudes, mel_filters
from segue.analysis.methods.contract import Floats, Sound
from segue.errors import AudioError

RATE = 16000
SECONDS = 30
WINDOW = constant(np.hamming(256))
HOP = 160
MEL_BANDS = 40
SUB_BANDS = 16

SIZES = {"mel": MEL_BANDS} | dict.fromkeys(BandShapes._fields, SUB_BANDS)
"""The width of each kind of frame, in the order in which they are stored."""


def middle(sound: Sound) -> Floats:
    """Return the middle 30 s, or all of a shorter track, in 16 bits.

    If that is mostly digital silence, the first 30 s of sound take its place.
    """
    samples = _read(sound, (sound.duration - SECONDS) / 2)
    if len(samples) < RATE:
        raise AudioError("it holds less than a second of audio")
    if np.count_nonzero(samples) < len(samples) / 2 and sound.duration > SECONDS:
        samples = max(samples, _read(sound, _first_sound(sound)), key=np.count_nonzero)
    if not samples.any():
        raise AudioError("it is silent")
    return samples


def _read(sound: Sound, start: float) -> Floats:
    return to_16_bits(sound.read(max(0, start), SECONDS, RATE))


def _first_sound(sound: Sound) -> float:
    played = 0
    for samples in map(to_16_bits, sound.stream(RATE)):
        if samples.any():
            return (played + int(np.flatnonzero(samples)[0])) / RATE
        played += len(samples)
    return 0


def feature_frames(samples: Floats) -> dict[str, Floats]:
    """Return the log mel spectrum and the eight side features, each as (frames, size)."""
    # Digital silence counts as the noise of rounding, so every logarithm and ratio is finite.
    power = magnitudes(samples, WINDOW, HOP) ** 2 + ROUNDING_POWER * (WINDOW @ WINDOW)
    mel = np.log(power @ mel_filters(RATE, len(WINDOW), MEL_BANDS, 0, RATE / 2))
    return {"mel": mel} | band_shapes(power[:, 1:], bands=SUB_BANDS)._asdict()
