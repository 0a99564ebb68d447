"""What collections hold besides songs, made in memory: books, drum hits, drones and the like."""

import numpy as np
import soxr
from scipy.signal import fftconvolve, lfilter

RATE = 16000


class Samples:
    """A sound of RATE Hz."""

    def __init__(self, samples):
        self._samples = (samples * (0.5 / np.abs(samples).max())).astype(np.float32)
        self.duration = len(samples) / RATE

    def read(self, start, seconds, rate):
        return soxr.resample(self._samples[int(start * RATE) :][: int(seconds * RATE)], RATE, rate)

    def stream(self, rate):
        yield self.read(0, self.duration, rate)


def _time(seconds):
    return np.arange(int(seconds * RATE), dtype=np.float32) / RATE


def chapter(rng, voice):
    """Return the same words from another place on, so that other ones are heard."""
    return np.roll(voice, rng.integers(len(voice)))


def drum_hit(rng, seconds=1.2):
    time, pitch = _time(seconds), 70 * 2 ** rng.uniform(-1, 2)
    body = np.sin(2 * np.pi * pitch * time) * np.exp(-time * rng.uniform(2, 6))
    rattle = rng.standard_normal(len(time), np.float32) * np.exp(-time * rng.uniform(4, 40))
    hiss = rng.standard_normal(len(time), np.float32) * 1e-3
    return body + rattle * rng.uniform(0.02, 1) + hiss


def drum_loop(rng):
    return np.resize(drum_hit(rng, 60 / rng.uniform(70, 180)), 21 * RATE)


def noise(rng, seconds=45):
    """Return noise of a colour between white and brown."""
    return lfilter([1], [1, -rng.uniform(0, 0.99)], rng.standard_normal(int(seconds * RATE)))


def drone(rng):
    time = _time(21)
    notes = rng.integers(24) + np.array([0, 7, 12, 16, 19])[: rng.integers(1, 6)]
    partials = [(55 * 2 ** (n / 12) * k, k) for n in notes.tolist() for k in range(1, 6)]
    return sum(np.sin(2 * np.pi * hz * time + rng.uniform(0, 6)) / k for hz, k in partials)


def free_piano(rng):
    time = _time(2)
    pitches = (220 * 2 ** (rng.integers(-7, 14, 12) / 12)).tolist()
    notes = [
        sum(np.sin(2 * np.pi * hz * k * time) * np.exp(-time * (2 + k)) / k for k in range(1, 8))
        for hz in pitches
    ]
    return _in_free_time(rng, notes)


def free_drums(rng):
    return _in_free_time(rng, [drum_hit(rng) for _ in range(5)])


def _in_free_time(rng, sounds):
    samples = np.zeros(47 * RATE)
    starts = np.cumsum(rng.gamma(4, 1 / 4 / rng.uniform(1, 6), 400))
    for start in (starts[starts < 45] * RATE).astype(int):
        sound = sounds[rng.integers(len(sounds))]
        samples[start : start + len(sound)] += sound * rng.uniform(0.4, 1)
    return samples[: 45 * RATE]


def with_noise(rng, voice, decibels):
    hiss = noise(rng, len(voice) / RATE + 1)[: len(voice)]
    return voice + hiss * (voice.std() / hiss.std() * 10 ** (-decibels / 20))


def in_room(rng, voice, seconds):
    """Add a reverberation as loud as the voice, which falls by 60 dB in so many seconds."""
    time = _time(seconds)
    response = rng.standard_normal(len(time)) * 10 ** (-3 * time / seconds)
    return voice + fftconvolve(voice, response / np.linalg.norm(response))[: len(voice)]


def compressed(rng, voice):
    """Compress by 4 to 1 from 20 dB below the mean level, as broadcasters do."""
    level = lfilter([0.002], [1, -0.998], np.square(voice / voice.std()))
    return voice * np.maximum(level, 0.01) ** (-3 / 8)
