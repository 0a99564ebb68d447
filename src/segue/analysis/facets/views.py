"""The views: groups of features for timbre, texture, rhythm and harmony."""

from functools import cache
from itertools import pairwise

import numpy as np

from segue.analysis.dsp.linear import log_covariance, unit
from segue.analysis.dsp.series import (
    at_lags,
    autocorrelation,
    averages,
    change,
    deviation,
    lagged_product,
    likeliest_tempo,
    mean,
    mean_product,
    modulation,
    pooled,
)
from segue.analysis.dsp.spectrum import constant, dct_matrix, triangles
from segue.analysis.facets.excerpts import EXCERPTS
from segue.analysis.facets.spectra import (
    MEL_RATE,
    ONSET_LAGS,
    ONSET_RATE,
    PITCH_RATE,
    REGISTERS,
    Spectra,
)
from segue.analysis.methods import Floats

# Timbre: the shape of the spectrum, and the shapes that it moves between.

RIDGE = 1e-3


def mfcc_statistics(spectra: Spectra) -> list[Floats]:
    """The mean and spread of each MFCC (Davis and Mermelstein 1980)."""
    return [mean(spectra.mfcc), np.log(deviation(spectra.mfcc) + 0.01)]


def mfcc_log_covariance(spectra: Spectra) -> list[Floats]:
    """How the first 24 MFCCs vary together."""
    return [log_covariance(spectra.mel.mT @ dct_matrix(48, 24), RIDGE)]


def delta_log_covariance(spectra: Spectra) -> list[Floats]:
    """How the first 16 MFCCs change together from frame to frame (after Furui 1986)."""
    return [log_covariance(change(spectra.mfcc[:, :16], 1).mT, RIDGE)]


def register_log_covariance(spectra: Spectra) -> list[Floats]:
    """How level, attack and the motion of partials go together, within and across four registers.

    This is a region covariance (Tuzel et al. 2006). It tells a loud voice from a loud drum.
    """
    partials, registers = spectra.partials, averages(0, 2, 4, 6, 7)
    series = [
        pooled(spectra.mel, 4)[..., 1:],
        3 * pooled(change(spectra.mel, 1).clip(0, np.inf), 4),
        4 * np.abs(registers @ partials.glide),
        np.log(registers @ partials.sharpness),
        np.log(registers @ partials.unrest),
    ]
    # A wider ridge, since what little happens in an empty register is a codec's doing.
    return [log_covariance(np.concatenate(series, axis=1).mT, 30 * RIDGE)]


# Texture: how smooth, grainy, struck or sustained the sound is in each register.


def mel_modulation(spectra: Spectra) -> list[Floats]:
    """Spectro-temporal modulation of the low, middle and high mel bands."""
    loudness = np.exp(spectra.mel / 4)
    loudness /= loudness.mean(axis=(1, 2), keepdims=True)
    return [_spectrotemporal_modulation(loudness, (0, 1, 3, 8, 16), MEL_RATE, 7)]


def semitone_modulation(spectra: Spectra) -> list[Floats]:
    """Spectro-temporal modulation on the scale of notes, for each two octaves."""
    return [_spectrotemporal_modulation(spectra.semitones, (0, 1, 4, 9, 16, 24), PITCH_RATE, 5)]


def glide_statistics(spectra: Spectra) -> list[Floats]:
    """How far, how smoothly and how much in step partials glide, as in song and vibrato."""
    _, sharpness, unrest, glide = spectra.partials
    speed = unrest / sharpness
    power = mean_product(glide, glide) + 1e-3
    return [
        mean(glide),
        np.log(deviation(glide) + 0.01),
        np.log(deviation(glide * np.sqrt(speed)) + 0.01),
        np.log(mean(speed)),
        deviation(np.log(speed)),
        mean_product(glide[:, 1:], glide[:, :-1]) / power[:, 1:],
        *(lagged_product(glide, lag) / power for lag in (1, 2, 3, 5)),
    ]


def partial_persistence(spectra: Spectra) -> list[Floats]:
    """How far partials stand out, and how long they stay where they are."""
    ripple, registers = spectra.partials.ripple, averages(*REGISTERS).T
    power = mean_product(ripple, ripple) @ registers + 0.01
    return [
        np.log(power),
        np.log(np.square(mean(ripple)) @ registers / power + 0.01),
        *(lagged_product(ripple, lag) @ registers / power for lag in (1, 2, 4, 8, 16)),
    ]


def _spectrotemporal_modulation(
    bands: Floats, scales: tuple[int, ...], rate: float, rates: int
) -> Floats:
    """Return scale-rate power (after Chi et al. 2005), as (excerpts, registers, scales, rates)."""
    width = scales[-1]
    registers = bands.reshape(len(bands), -1, width, bands.shape[-1])
    power = modulation(dct_matrix(width, width).T @ registers, rate, rates)
    return np.log(averages(*scales) @ power + 2e-4)


# Rhythm: at which rates the music moves, and how exactly it repeats.

SPANS = (0.1, 0.25, 0.5, 1, 2, 4)
"""Lags in seconds, from the subdivisions of a beat to a bar or two."""

LAGS = int(SPANS[-1] * MEL_RATE)
PERIODS = triangles(np.arange(LAGS) / MEL_RATE, np.geomspace(0.1, 2.5, 26))

BEATS = constant([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4])


def fluctuation_pattern(spectra: Spectra) -> list[Floats]:
    """The modulation spectrum of the amplitude in each band (after Pampalk et al. 2002)."""
    amplitude = pooled(np.exp(spectra.mel / 2), 8)
    amplitude /= mean(amplitude)[..., None]
    return [np.log(modulation(amplitude, MEL_RATE, 10) + 2e-3)]


def pitch_modulation(spectra: Spectra) -> list[Floats]:
    """The modulation spectrum of the pitch cepstrum, from whole registers down to semitones."""
    power = modulation(spectra.pitch_cepstrum, PITCH_RATE, 5)
    return [np.log(averages(0, 2, 5, 10, 16, 24, 34, 46, 58, 72) @ power + 2e-4)]


def onset_autocorrelation(spectra: Spectra) -> list[Floats]:
    """The periodicity of the onset strength in each band, which is spectral flux (Ellis 2007)."""
    onsets = pooled(change(spectra.mel, 1).clip(0, np.inf), 4)
    correlations = autocorrelation(onsets, averages(0, 1, 2, 3, 4), LAGS)
    return [*_peaks(correlations, MEL_RATE), correlations.mean(axis=1) @ PERIODS]


def metrical_profile(spectra: Spectra) -> list[Floats]:
    """How the onsets of each register recur at parts and multiples of the beat, whatever the tempo.

    It tells straight time from swing, and three from four (after Peeters 2011).
    """
    beat = 60 * ONSET_RATE / tempo_of(spectra)
    return [spectra.periodicity @ at_lags(ONSET_LAGS, beat * BEATS)]


def tempo_of(spectra: Spectra) -> float:
    """Return the tempo that suits all the excerpts best, whether or not they have a beat."""
    return likeliest_tempo(spectra.periodicity[:EXCERPTS].mean(axis=(0, 1)), ONSET_RATE)


def self_similarity(spectra: Spectra) -> list[Floats]:
    """How exactly the timbre and the notes come round again: loops do, players do not.

    This is self-similarity by lag, as in the beat spectrum (Foote and Uchihashi 2001).
    """
    timbre = autocorrelation(spectra.mfcc, averages(0, 1, 4, 10, 20), LAGS)
    notes = autocorrelation(
        spectra.pitch_cepstrum, averages(0, 8, 24, 72), int(SPANS[-1] * PITCH_RATE)
    )
    return _peaks(timbre, MEL_RATE) + _peaks(notes, PITCH_RATE)


def _peaks(correlations: Floats, rate: float) -> list[Floats]:
    spans = [correlations[..., round(a * rate) : round(b * rate) + 1] for a, b in pairwise(SPANS)]
    return [extreme(axis=-1) for span in spans for extreme in (span.max, span.min)]


# Harmony: which notes and intervals sound, and how fast they change, whatever the key.


def chroma_statistics(spectra: Spectra) -> list[Floats]:
    """How clear and how steady the pitch classes are, with quiet notes brought forward."""
    return _key_invariants(_chroma(np.sqrt(spectra.notes)), (1, 2, 4, 8, 16))


def register_chroma_statistics(spectra: Spectra) -> list[Floats]:
    """How clear and how steady the pitch classes of the bass, the middle and the treble are."""
    registers = spectra.notes.reshape(len(spectra.notes), 3, 24, -1)
    return _key_invariants(_chroma(registers), (1, 4, 16))


def interval_cooccurrence(spectra: Spectra) -> list[Floats]:
    """How often notes sound together at each distance up to two octaves."""
    notes = unit(np.sqrt(spectra.notes).mT).mT
    notes = notes - _neighbourhoods() @ notes
    together = notes @ notes.mT / notes.shape[-1]
    return [together.reshape(len(notes), -1) @ _diagonals(0)]


def melodic_intervals(spectra: Spectra) -> list[Floats]:
    """How often a note begins at each step, up to an octave either way, from one just before."""
    steps = change(np.sqrt(spectra.notes), 1)
    begun, ended = (unit(part.clip(0, np.inf).mT).mT for part in (steps, -steps))
    pairs = [(begun, ended), *((begun[..., lag:], begun[..., :-lag]) for lag in (1, 2, 4))]
    counts = [(a @ b.mT).reshape(len(a), -1) @ _diagonals(-12) for a, b in pairs]
    return [np.log(count / (mean(count)[:, None] + 1e-6) + 0.01) for count in counts]


def _chroma(notes: Floats) -> Floats:
    """Fold (..., semitones, frames) into pitch class profiles (Fujishima 1999) that sum to 1."""
    classes = notes.reshape(*notes.shape[:-2], -1, 12, notes.shape[-1]).sum(axis=-3) + 1e-3
    shares: Floats = classes / classes.sum(axis=-2, keepdims=True)
    return shares


def _key_invariants(chroma: Floats, lags: tuple[int, ...]) -> list[Floats]:
    # A change of key only turns the phases of the transform across pitch classes.
    coefficients = np.fft.rfft(chroma, axis=-2, norm="ortho")[..., 1:, :]
    sizes = np.abs(coefficients)
    values = [mean(sizes), deviation(sizes), np.abs(coefficients.mean(axis=-1))]
    shapes = unit(chroma.mT).mT
    for lag in np.minimum(lags, chroma.shape[-1] - 1):
        cosines = mean_product(shapes[..., lag:], shapes[..., :-lag]).sum(axis=-1)
        values.append(np.log(1.001 - cosines))
    return values


@cache
def _neighbourhoods() -> Floats:
    """Return the matrix that averages each semitone with three on either side."""
    near = np.abs(np.arange(72)[:, None] - np.arange(72)) <= 3
    return constant(near / near.sum(axis=1, keepdims=True))


@cache
def _diagonals(first: int) -> Floats:
    """Return the matrix that sums 25 diagonals of a flattened matrix of note pairs."""
    steps = np.arange(72) - np.arange(72)[:, None]
    return constant(steps.reshape(-1, 1) == first + np.arange(25))
