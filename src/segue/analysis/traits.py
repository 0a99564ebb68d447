"""Tempo, energy and speech, from stated features of the excerpts that `facets` hears."""

import numpy as np

from segue.analysis.dsp.series import (
    autocorrelation,
    averages,
    change,
    deviation,
    pooled,
    recurrence,
)
from segue.analysis.dsp.spectrum import frames, hann
from segue.analysis.facets.excerpts import EXCERPTS, RATE, SECONDS, excerpts
from segue.analysis.facets.spectra import ONSET_LAGS, ONSET_RATE, Spectra, analyse
from segue.analysis.facets.views import tempo_of
from segue.analysis.methods import Floats, Sound
from segue.track import SPOKEN, Traits

FLUX, FLUX_STEP = 0.06, 0.012
HOLD, HOLD_STEP = 0.45, 0.3
"""What a middling song has of each cue of energy, and the change that counts as one step."""

HALF_BEATS = (0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4)

CHANCE = 0.06
"""The recurrence that onsets at random times seldom exceed, in three excerpts of SECONDS."""

FLUTTER = 0.007
"""Steady noise varies the onsets less than this."""

CHORD_HOLD = 0.85
"""Above this hold lie chords, whose partials beat together and so flutter half as much again."""

SPEECH_EVIDENCE = 1.5
"""The evidence for a speech score of one half. No cue gives over 1, so none decides alone."""


def hear_traits(sound: Sound) -> Traits:
    """Return the same traits as `facets` does. Raise AudioError if there is nothing to hear."""
    return traits_of(analyse(excerpts(sound), cutoff=RATE))


def traits_of(spectra: Spectra) -> Traits:
    """Return the traits of a track's spectra, which may end in a low-passed copy."""
    heard = spectra.first(EXCERPTS)
    active, clarity = _activity(heard), _pulse_clarity(heard)
    spoken = round(_speech(heard, clarity), 3)
    has_beat = active > 1 and clarity > 1 and spoken < SPOKEN
    tempo = round(tempo_of(heard), 1) if has_beat else None
    return Traits(tempo, round(_energy(heard, active), 3), spoken)


def _energy(spectra: Spectra, activity: float) -> float:
    """Return how intense a track sounds at any volume, from 0 to 1.

    Music is intense where much begins all the time, and where noise drowns the held notes.
    """
    flux = (spectra.onsets.mean() - FLUX) / FLUX_STEP
    noisiness = (HOLD - spectra.partials.hold()) / HOLD_STEP
    # Rain and hiss have both, but nothing happens in them.
    happening = np.clip(2 * activity - 1.5, 0, 1)
    return float(happening / (1 + np.exp(-flux - noisiness)))


def _activity(spectra: Spectra) -> float:
    """Return how much the onset strength varies at the pace of notes, in units of FLUTTER."""
    smoothed = frames(pooled(spectra.onsets, 1), 16, 2) @ hann(16) / hann(16).sum()
    flutter = 1.5 * FLUTTER if spectra.partials.hold() > CHORD_HOLD else FLUTTER
    # Changes within 160 ms, so that a slow swell does not count.
    return float(deviation(change(smoothed, 8)).mean() / np.sqrt(2) / flutter)


def _pulse_clarity(spectra: Spectra) -> float:
    """Return how well onsets recur at the best tempo (after Lartillot et al. 2008), over CHANCE."""
    onsets = pooled(spectra.onsets, 1)
    correlations = autocorrelation(onsets, averages(0, 1), ONSET_LAGS).mean(axis=(0, 1))
    by_tempo = recurrence(correlations, ONSET_RATE, HALF_BEATS)
    # A crescendo correlates at every tempo.
    best = by_tempo.max() - max(0, by_tempo.mean())
    # Chance correlations fall with the root of the time heard. The shortest excerpts overlap.
    length = onsets.shape[-1] / ONSET_RATE / SECONDS
    return float(best / CHANCE * min(length, np.sqrt(length)))


def _speech(spectra: Spectra, pulse_clarity: float) -> float:
    """Score from 0 to 1 whether someone is talking, by cues after Scheirer and Slaney (1997)."""
    evidence = sum(min(1, cue) for cue in _cues(spectra, pulse_clarity))
    return float(1 + np.tanh(evidence - SPEECH_EVIDENCE)) / 2


def _cues(spectra: Spectra, pulse_clarity: float) -> list[float]:
    """Return the evidence of each cue: above 0 for speech, and below for music."""
    power = np.exp(spectra.mel).mean(axis=1)
    return [
        # Speech has no beat, unlike rap.
        _steps(pulse_clarity, neutral=0.8, factor=0.6),
        # Each syllable has another spectrum.
        _steps(_articulation(spectra), neutral=6, factor=1.25),
        # Its pitch glides, unlike that of most instruments,
        _steps(_glide(spectra, power), neutral=0.17, factor=1.3),
        # and is not held, unlike that of song.
        (0.42 - spectra.partials.hold()) / 0.1,
        # It pauses. Noise or a compressor fills the pauses, so their lack says little.
        max(-1, _steps(_level_spread(power), neutral=14, factor=2)),
    ]


def _articulation(spectra: Spectra) -> float:
    """Return how far the outline of the spectrum moves in 128 ms, about half a syllable."""
    moves = np.linalg.norm(change(spectra.mfcc[:, 1:8], 4), axis=1)
    return float(np.median(moves.mean(axis=1)))


def _glide(spectra: Spectra, power: Floats) -> float:
    """Return the root mean square of the glide below 2.2 kHz, where there is sound."""
    glide = (averages(0, 6) @ spectra.partials.glide[:, :6])[:, 0]
    return float(np.sqrt(np.average(np.square(glide), weights=np.sqrt(power[:, 1:]))))


def _level_spread(power: Floats) -> float:
    """Return the decibels from the 15th percentile of the level to the 85th."""
    low, high = np.quantile(10 * np.log10(power), [0.15, 0.85], axis=1)
    return float(np.median(high - low))


def _steps(value: float, neutral: float, factor: float) -> float:
    """Return how many times the neutral value must be multiplied by the factor to give this one."""
    return float(np.log(max(value, 1e-6) / neutral) / np.log(factor))
