"""From a sound to the raw values of each view."""

import numpy as np

from segue.dsp.linear import covariance, matrix_log, unit
from segue.dsp.spectrum import dct_matrix, hann, magnitudes, mel_filters, triangles
from segue.errors import AudioError
from segue.methods.contract import Description, Floats, Sound

RATE = 22050


def describe(sound: Sound) -> Description:
    """Describe three excerpts, and the track as their mean."""
    seconds = min(7, sound.duration / 3)
    centres = (1 / 6, 1 / 2, 5 / 6) if sound.duration < 40 else (0.25, 0.5, 0.75)
    heard = [sound.read(max(0, sound.duration * c - seconds / 2), seconds, RATE) for c in centres]
    heard = [samples for samples in heard if len(samples) > RATE / 3 and samples.std() > 1e-6]
    if not heard:
        raise AudioError("the audio is silent or too short")
    rows = np.stack([_views(heard[i % len(heard)]) for i in range(3)])
    return Description(rows.mean(0).astype(np.float16), rows.ravel().astype(np.float16))


def _views(samples: Floats) -> Floats:
    power = magnitudes(samples / samples.std(), hann(1024), 256) ** 2
    mel = power @ mel_filters(RATE, 1024, 48, 30, 10500)
    mel = np.log(mel + mel.mean() * 3e-5 + 1e-9)
    mfcc = mel @ dct_matrix(48, 20)
    bands = mel.reshape(-1, 16, 3).mean(2)
    edges = [1, 8, 16, 32, 64, 128, 256, 480]
    octaves = [power[:, edges[i] : edges[i + 1]] + 1e-3 for i in range(7)]
    flatness = np.stack([np.log(o).mean(1) - np.log(o.mean(1)) for o in octaves], 1)
    crest = np.stack([np.log(o.max(1) / o.mean(1)) for o in octaves], 1)
    wide = mel.reshape(-1, 12, 4).mean(2)
    swing = np.abs(np.fft.rfft(wide - wide.mean(0), 1024, axis=0)) ** 2 / len(wide)
    rates = triangles(np.fft.rfftfreq(1024, 256 / RATE), np.geomspace(0.2, 43, 14))
    classes = np.round(12 * np.log2(np.arange(12, 190) * RATE / 1024 / 440)) % 12
    chroma = unit(power[:, 12:190] @ (classes[:, None] == np.arange(12)).astype(np.float32))
    views = [
        mfcc.mean(0),
        np.log(mfcc.std(0) + 0.01),
        matrix_log(covariance(mfcc), 1e-3)[np.triu_indices(20)],
        matrix_log(covariance(mfcc[2:, :14] - mfcc[:-2, :14]), 1e-3)[np.triu_indices(14)],
        np.percentile(bands, [5, 25, 50, 75, 95], axis=0),
        np.percentile(np.hstack([flatness, crest]), [10, 50, 90], axis=0),
        np.log(abs(np.percentile(bands[2:] - bands[:-2], [2, 10, 25, 75, 90, 98], axis=0)) + 0.02),
        np.log(swing.T @ rates + 1e-3),
        np.abs(np.fft.rfft(chroma)).mean(0),
        np.array([np.abs(chroma[lag:] - chroma[:-lag]).mean() for lag in (1, 2, 4, 8, 16)]),
    ]
    return np.concatenate([view.ravel() for view in views], dtype=np.float32)
