"""Harmony: which notes and intervals sound, and how fast they change, whatever the key."""

from functools import cache

import numpy as np

from segue.analysis.dsp.linear import unit
from segue.analysis.dsp.series import change, deviation, mean, mean_product
from segue.analysis.dsp.spectrum import constant
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.facets.spectra import Spectra


def chroma_statistics(spectra: Spectra) -> list[Floats]:
    """How clear and how steady the pitch classes are, with quiet notes brought forward."""
    return _key_invariants(_chroma(np.sqrt(spectra.notes)), (1, 2, 4, 8, 16))


def register_chroma_statistics(spectra: Spectra) -> list[Floats]:
    """The same for the bass, the middle and the treble apart."""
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
