"""Music for the tests: songs in a few styles, made from a seed, and written in any format."""

import struct
from pathlib import Path

import av
import numpy as np
import soxr

RATE = 44100

# Beats a second, lowest note in Hz, harmonics, decay per second, loudness of the drums.
STYLES = {
    "organ": (0.7, 220, 3, 0.2, 0.0),
    "plucked": (4.0, 330, 8, 9.0, 0.0),
    "dance": (2.1, 55, 12, 3.0, 1.0),
}


def song(style="plucked", seed=0, seconds=12.0, rate=RATE):
    """Return mono samples. Songs of one style sound alike, and no two seeds sound the same."""
    rng = np.random.default_rng([list(STYLES).index(style), seed])
    tempo, lowest, harmonics, decay, drums = STYLES[style]
    time = np.arange(int(RATE / (tempo * rng.uniform(0.85, 1.15))), dtype=np.float32) / RATE
    partials = np.arange(1, harmonics + 1, dtype=np.float32)
    weights = (rng.uniform(0.2, 1, harmonics) / partials).astype(np.float32)
    pitches = lowest * 2 ** (rng.choice(18, 5, replace=False) / 12)
    envelope = np.exp(-decay * time) * np.minimum(1, 200 * np.minimum(time, time[::-1]))
    notes = [
        envelope * (weights @ np.sin(np.outer(partials, 2 * np.pi * float(pitch) * time)))
        for pitch in pitches
    ]
    length = int(seconds * RATE)
    melody = np.concatenate([notes[i] for i in rng.integers(5, size=length // len(time) + 1)])
    noise = rng.standard_normal(length, np.float32)
    samples = melody[:length] + noise * (0.01 + drums * np.resize(np.exp(-30 * time), length))
    samples *= 0.5 / np.abs(samples).max()
    return samples if rate == RATE else soxr.resample(samples, RATE, rate)


class Samples:
    """A sound held in memory."""

    def __init__(self, samples, rate=RATE):
        self.samples, self.rate = np.asarray(samples, np.float32), rate
        self.duration = len(self.samples) / rate

    def read(self, start, seconds, rate):
        stretch = self.samples[round(start * self.rate) : round((start + seconds) * self.rate)]
        return soxr.resample(stretch, self.rate, rate) if rate != self.rate else stretch.copy()

    def stream(self, rate):
        whole = self.read(0, self.duration, rate)
        for start in range(0, len(whole), 5 * rate):
            yield whole[start : start + 5 * rate]


CODECS = {
    ".flac": "flac",
    ".mp3": "libmp3lame",
    ".m4a": "aac",
    ".opus": "libopus",
    ".wav": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".wma": "wmav2",
    ".wv": "wavpack",
}


def write(path, samples, rate=RATE, *, codec=None, format=None, options=None, **tags):
    """Encode samples, of shape (n,) or (channels, n), and return the path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = np.atleast_2d(np.asarray(samples, np.float32))
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(samples)]
    codec = codec or CODECS[path.suffix.lower()]
    with av.open(f"file:{path}", "w", format=format, container_options=options or {}) as file:
        file.metadata.update(tags)
        stream = file.add_stream(codec, 48000 if codec == "libopus" else rate, layout=layout)
        stream.bit_rate = 96000
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


def with_cue_block(path, tracks, seconds):
    """Insert FLAC's CUESHEET block. A track is its start and its indexes, in seconds."""
    block = bytes(128) + struct.pack(">QB258xB", 88200, 128, len(tracks) + 1)
    for number, (start, indexes) in [*enumerate(tracks, 1), (170, (seconds, {}))]:
        block += struct.pack(">QB26xB", start * RATE, number, len(indexes))
        block += b"".join(struct.pack(">QB3x", at * RATE, index) for index, at in indexes.items())
    data = path.read_bytes()
    path.write_bytes(data[:42] + b"\5" + len(block).to_bytes(3) + block + data[42:])
    return path
