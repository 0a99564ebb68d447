"""What the views look at: each excerpt's spectrograms in a few bands, and how partials move."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from segue.analysis.dsp.series import (
    autocorrelation,
    averages,
    change,
    lagged_product,
    mean_product,
    pooled,
)
from segue.analysis.dsp.spectrum import (
    constant,
    dct_matrix,
    hann,
    magnitudes,
    mel_filters,
    triangles,
)
from segue.analysis.facets.excerpts import RATE
from segue.analysis.methods import Floats

BRIEF, SHORT, LONG = 256, 768, 3072
"""Frame sizes: 16, 48 and 192 ms."""

BRIEF_HOP, SHORT_HOP, LONG_HOP = 160, 512, 2048

ONSET_RATE, MEL_RATE, PITCH_RATE = RATE / BRIEF_HOP, RATE / SHORT_HOP, RATE / LONG_HOP
"""Frames a second."""

ONSET_LAGS = 420
"""A little over four beats at 60 a minute."""

NOISE_FLOOR = 1e-3
"""The share of white noise laid under every excerpt, so that its own noise counts for less."""

SEMITONE_FLOOR = 0.2
"""The same for the magnitude of a semitone, where that of a mean mel band is 1."""

PEAK_HALF_WIDTH = 3
"""How many bins from a steady partial its peak has died away."""

SEMITONES, NOTES = range(22, 118), range(34, 106)
"""MIDI note numbers: 8 octaves from 29 Hz, and the middle 6 of them."""

PARTIAL_BINS = slice(2, 162)
"""From 40 to 3,350 Hz, in frames of 48 ms. Every codec, and a telephone, keeps most of these."""

PARTIAL_FLOOR = 2e-3
"""The power laid under each bin, where that of a mean bin is 1."""

LEAST_SLOPE = 0.7
"""Changes of less than 3 dB count for little, since codecs make as much."""

REGISTERS = (0, 10, 20, 32, 48, 72, 104, 156)


class Partials(NamedTuple):
    """How partials move: a voice glides, a piano holds still, and noise has none to follow.

    Each array is (excerpts, bands, frames). All but the first have a band for each register.
    """

    ripple: Floats
    """How far each bin's log power stands above that of the bins two away."""

    sharpness: Floats
    """The mean square of the spectrogram's slope along frequency."""

    unrest: Floats
    """The same along time."""

    glide: Floats
    """The correlation of the two slopes: toward −1 where partials rise, and 1 where they fall."""

    def hold(self) -> float:
        """Return how well the ripple matches that of the next frame: 0 for noise, 1 for a chord."""
        power = mean_product(self.ripple, self.ripple).mean()
        return float(lagged_product(self.ripple, 1).mean() / (power + 1e-3))


class Spectra(NamedTuple):
    """Each array is (excerpts, bands, frames), and does not depend on the volume."""

    mel: Floats
    """The log power of 48 mel bands, MEL_RATE times a second."""

    mfcc: Floats
    """Its first 20 cosine coefficients."""

    semitones: Floats
    """The log magnitude of the SEMITONES, PITCH_RATE times a second."""

    pitch_cepstrum: Floats
    """The cosine coefficients of those that are NOTES."""

    notes: Floats
    """The magnitude of spectral peaks alone in the NOTES, PITCH_RATE times a second."""

    partials: Partials
    """How the partials move, MEL_RATE times a second."""

    onsets: Floats
    """The rise in loudness of four registers, ONSET_RATE times a second: spectral flux."""

    periodicity: Floats
    """Their autocorrelation, with ONSET_LAGS in place of frames."""

    def first(self, count: int) -> "Spectra":
        """Return the spectra of only the first excerpts."""
        return Spectra._make(
            part[:count] if isinstance(part, np.ndarray) else Partials(*(p[:count] for p in part))
            for part in self
        )


def analyse(excerpts: list[Floats], cutoff: float) -> Spectra:
    """Return the excerpts' spectra, and then the first's again, low-passed at `cutoff` Hz."""
    filters, centres, floor = _mel_bands(SHORT, 48)
    bins = [_power(samples, SHORT, SHORT_HOP) for samples in excerpts]
    mel = _with_low_passed([(part @ filters).T for part in bins], centres, cutoff)
    pitches = _hz([*SEMITONES, *NOTES])
    pitched = _with_low_passed([_pitched(samples) for samples in excerpts], pitches, cutoff)

    power = mel.mean(axis=(1, 2), keepdims=True) + 1e-20
    mel = np.log(mel / power + floor)
    semitones, notes = np.split(pitched / np.sqrt(power), [len(SEMITONES)], axis=1)
    semitones = np.log(semitones + SEMITONE_FLOOR)
    pitch_cepstrum = dct_matrix(72, 72).T @ semitones[:, 12:-12]
    # The partials lie below every cutoff, so the low-passed copy has those of its original.
    width = filters.sum() / 48
    partials = _partials(
        np.array([part[:, PARTIAL_BINS].T for part in bins]) * (width / power[:-1])
    )
    partials = Partials(*(np.concatenate([series, series[:1]]) for series in partials))
    onsets = _onsets(excerpts, cutoff)
    periodicity = autocorrelation(onsets, averages(0, 1, 2, 3, 4), ONSET_LAGS)
    mfcc = dct_matrix(48, 20).T @ mel
    return Spectra(mel, mfcc, semitones, pitch_cepstrum, notes, partials, onsets, periodicity)


def _partials(power: Floats) -> Partials:
    """Take the structure tensor (Bigün and Granlund 1987) of a spectrogram of the PARTIAL_BINS."""
    levels = np.log(power + PARTIAL_FLOOR)
    ripple = levels[:, 2:-2] - (levels[:, :-4] + levels[:, 4:]) * 0.5
    across = levels[:, 3:-1] - levels[:, 1:-3]
    across, along = across[..., 1:] + across[..., :-1], change(levels[:, 2:-2], 1)
    registers = averages(*REGISTERS)
    sharpness = registers @ np.square(across) + 4 * LEAST_SLOPE**2
    unrest = registers @ np.square(along) + LEAST_SLOPE**2
    glide = registers @ (across * along) / np.sqrt(sharpness * unrest)
    return Partials(ripple, sharpness, unrest, glide)


def _onsets(excerpts: list[Floats], cutoff: float) -> Floats:
    filters, centres, _ = _mel_bands(BRIEF, 24)
    # Frames this brief cannot tell a constant offset from the bass.
    bands = [(_power(part - part.mean(), BRIEF, BRIEF_HOP) @ filters).T for part in excerpts]
    power = _with_low_passed(bands, centres, cutoff)
    power /= power.mean(axis=(1, 2), keepdims=True) + 1e-20
    # Loudness grows about as the fourth root of power. A logarithm would magnify faint changes.
    loudness = np.sqrt(np.sqrt(power + NOISE_FLOOR))
    return pooled(change(loudness, 2).clip(0, np.inf), 4)


def _with_low_passed(bands: list[Floats], centres: Floats, cutoff: float) -> Floats:
    return np.array([*bands, bands[0] * (centres < cutoff)[:, None]])


def _power(samples: Floats, size: int, hop: int) -> Floats:
    sizes = magnitudes(samples, hann(size), hop)
    return np.square(sizes, out=sizes)


def _pitched(samples: Floats) -> Floats:
    """Return the SEMITONES and then the NOTES, as plain magnitudes."""
    sizes = magnitudes(samples, hann(LONG), LONG_HOP)
    parts = [sizes[:, bins] @ filters for bins, filters in _semitone_bands(SEMITONES)]
    for bins, filters in _semitone_bands(NOTES):
        below, above = (
            sizes[:, bins.start + step : bins.stop + step]
            for step in (-PEAK_HALF_WIDTH, PEAK_HALF_WIDTH)
        )
        parts.append((sizes[:, bins] - (below + above) * 0.5).clip(0, np.inf) @ filters)
    return np.hstack(parts).T


def _hz(notes: Sequence[int]) -> Floats:
    return constant(440 * 2 ** ((np.array(notes) - 69) / 12))


@cache
def _mel_bands(size: int, bands: int) -> tuple[Floats, Floats, Floats]:
    """Return the filters, their centres in Hz, and the level of NOISE_FLOOR in each."""
    # Lossy codecs and low sample rates change what lies higher.
    filters = mel_filters(RATE, size, bands, 30, 7300).copy()
    # A constant offset reaches the first two bins of a Hann frame, and no others.
    filters[np.fft.rfftfreq(size, 1 / RATE) < 30] = 0
    widths = filters.sum(axis=0)
    centres = np.fft.rfftfreq(size, 1 / RATE) @ filters / widths
    return (
        constant(filters),
        constant(centres),
        constant(NOISE_FLOOR * widths[:, None] / widths.mean()),
    )


@cache
def _semitone_bands(notes: range) -> list[tuple[slice, Floats]]:
    """Return filters in two parts, each over only the bins it covers, which saves most products."""
    corners = _hz(range(notes.start - 1, notes.stop + 1))
    parts = []
    for part in np.hsplit(triangles(np.fft.rfftfreq(LONG, 1 / RATE), corners), [-24]):
        used = np.flatnonzero(part.any(axis=1))
        bins = slice(used[0], used[-1] + 1)
        parts.append((bins, constant(part[bins])))
    return parts
