"""What the views look at: two spectrograms of each excerpt, reduced to a few bands."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from segue.dsp.spectrum import constant, dct_matrix, hann, magnitudes, mel_filters, triangles
from segue.methods.contract import Floats
from segue.methods.facets.excerpts import RATE

SHORT, LONG = 768, 3072
"""Frame sizes: 48 and 192 ms."""

SHORT_HOP, LONG_HOP = 512, 2048

MEL_RATE, PITCH_RATE = RATE / SHORT_HOP, RATE / LONG_HOP
"""Frames a second."""

NOISE_FLOOR = 1e-3
"""The share of white noise laid under every excerpt, so that its own noise counts for less."""

SEMITONE_FLOOR = 0.2
"""The same for the magnitude of a semitone, where that of a mean mel band is 1."""

PEAK_HALF_WIDTH = 3
"""How many bins from a steady partial its peak has died away."""

SEMITONES, NOTES = range(22, 118), range(34, 106)
"""MIDI note numbers: 8 octaves from 29 Hz, and the middle 6 of them."""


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


def analyse(excerpts: list[Floats], cutoff: float) -> Spectra:
    """Return the excerpts' spectra, and then the first's again, low-passed at `cutoff` Hz."""
    _, centres, floor = _mel_bands()
    mel = _with_low_passed([_mel(samples) for samples in excerpts], centres, cutoff)
    pitches = _hz([*SEMITONES, *NOTES])
    pitched = _with_low_passed([_pitched(samples) for samples in excerpts], pitches, cutoff)

    power = mel.mean(axis=(1, 2), keepdims=True) + 1e-20
    mel = np.log(mel / power + floor)
    semitones, notes = np.split(pitched / np.sqrt(power), [len(SEMITONES)], axis=1)
    semitones = np.log(semitones + SEMITONE_FLOOR)
    pitch_cepstrum = dct_matrix(72, 72).T @ semitones[:, 12:-12]
    return Spectra(mel, dct_matrix(48, 20).T @ mel, semitones, pitch_cepstrum, notes)


def _with_low_passed(bands: list[Floats], centres: Floats, cutoff: float) -> Floats:
    return np.array([*bands, bands[0] * (centres < cutoff)[:, None]])


def _mel(samples: Floats) -> Floats:
    sizes = magnitudes(samples, hann(SHORT), SHORT_HOP)
    return (np.square(sizes, out=sizes) @ _mel_bands()[0]).T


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
def _mel_bands() -> tuple[Floats, Floats, Floats]:
    """Return the filters, their centres in Hz, and the level of NOISE_FLOOR in each."""
    # Lossy codecs and low sample rates change what lies higher.
    filters = mel_filters(RATE, SHORT, 48, 30, 7300).copy()
    filters[:2] = 0  # A constant offset reaches these bins of a Hann frame, and no others.
    widths = filters.sum(axis=0)
    centres = np.fft.rfftfreq(SHORT, 1 / RATE) @ filters / widths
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
