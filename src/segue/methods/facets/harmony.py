"""Harmony: which intervals and chords sound, and how fast they change, whatever the key."""

from functools import cache

import numpy as np

from segue.dsp.linear import unit
from segue.dsp.series import centred, deviation, mean, mean_product
from segue.dsp.spectrum import constant
from segue.methods.contract import Floats
from segue.methods.facets.spectra import Spectra

CHORDS = (
    (0,),
    (0, 7),
    (0, 4, 7),
    (0, 3, 7),
    (0, 3, 6),
    (0, 4, 7, 10),
    (0, 3, 7, 10),
    (0, 2, 7),
    (0, 1, 2),
    (0, 2, 4, 7, 9),
    (0, 2, 4, 5, 7, 9, 11),
)
"""Semitones above the root: a note, a fifth, common chords, a cluster and two scales."""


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
    return [together.reshape(len(notes), -1) @ _diagonals()]


def chord_template_scores(spectra: Spectra) -> list[Floats]:
    """How well each chord template (Fujishima 1999) fits on its best root: by frame, and in all."""
    chroma = _chroma(spectra.notes)
    chroma = np.concatenate([chroma, mean(chroma)[..., None]], axis=-1)
    fits = (_templates() @ unit(centred(chroma.mT)).mT[:, None]).max(axis=2)
    return [mean(fits[..., :-1]), deviation(fits[..., :-1]), fits[..., -1]]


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
def _diagonals() -> Floats:
    """Return the matrix that sums the first diagonals of a flattened matrix of note pairs."""
    return constant((np.arange(72) - np.arange(72)[:, None]).reshape(-1, 1) == np.arange(25))


@cache
def _templates() -> Floats:
    """Return (chords, roots, pitch classes), so that a product with one is a correlation."""
    steps = (np.arange(12) - np.arange(12)[:, None]) % 12
    return constant(unit(centred(constant([np.isin(steps, chord) for chord in CHORDS]))))
