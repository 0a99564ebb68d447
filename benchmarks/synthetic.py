"""A library of any size, written through the scanner's own recorder, without analysing it all."""

from itertools import islice

import numpy as np

from segue.methods import method_named
from segue.methods.describing import Packed, describe, unpack
from segue.scan.jobs import Job, Outcome, Part
from segue.scan.recorder import Recorder, Report
from segue.scan.walk import stamp
from segue.tags import FileTags
from segue.track import Identity

_STYLES = 200
_SYLLABLES = [a + b for a in "bdfghklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "el")]


class Tune:
    """Random notes with a random timbre, tempo and beat."""

    duration = 12.0

    def __init__(self, seed):
        self._seed = seed

    def read(self, start, seconds, rate):
        rng = np.random.default_rng(self._seed)
        time = start + np.arange(int(seconds * rate)) / rate
        beat, within = np.divmod(time * rng.uniform(0.7, 5), 1)
        pitches = rng.uniform(50, 400) * 2 ** (rng.integers(18, size=64) / 12)
        wave = np.sin(2 * np.pi * pitches[beat.astype(int) % 64] * time)
        tone = np.tanh(rng.uniform(1, 9) * (wave + rng.uniform(0, 0.5)))
        drums = rng.standard_normal(len(time)) * (0.01 + rng.uniform() ** 3 * np.exp(-9 * within))
        return (0.2 * (tone * np.exp(-rng.uniform(0, 6) * within) + drums)).astype(np.float32)

    def stream(self, rate):
        yield self.read(0, self.duration, rate)


def fill(library, music, tracks, method="facets"):
    """Store tracks of ten an album. Their files are empty, so that a rescan has them to find."""
    store, chosen = library._store, method_named(method)
    store.files.remember_root(music, [])
    recorder, results = Recorder(store, chosen, Report()), _results(music, tracks, chosen)
    while batch := list(islice(results, 500)):
        recorder.record(batch)
    store.prune()
    library._indexes.get(method)


def _results(music, tracks, method):
    rng = np.random.default_rng(0)
    styles = [describe(method, Tune(seed)) for seed in range(_STYLES)]
    summaries = np.array([unpack(method, *style).summary for style in styles], np.float32)

    def name(words):
        picks = rng.integers(len(_SYLLABLES), size=(words, 3))
        return " ".join("".join(_SYLLABLES[i] for i in word).title() for word in picks)

    for number in range(tracks):
        if number % 40 == 0:
            artist, style = name(2), int(rng.integers(_STYLES))
        if number % 10 == 0:
            album, year = name(2), int(rng.integers(1960, 2025))
            (music / artist / album).mkdir(parents=True, exist_ok=True)
        title, genre = name(3), f"Genre {style % 20}"
        path = music / artist / album / f"{number % 10 + 1:02} {title}.mp3"
        path.touch()
        # A blend keeps a summary valid for its method, and makes clusters around the styles.
        blend = rng.dirichlet([6, 1, 1, 1]) @ summaries[[style, *rng.integers(_STYLES, size=3)]]
        marks = tuple(map(frozenset, rng.integers(2**32, size=(2, 8)).tolist()))
        part = Part(
            Identity(int(rng.integers(-(2**63), 2**63)), rng.uniform(120, 420), marks),
            (None, None),
            FileTags(artist=artist, title=title, album=album, genre=genre, year=year),
            Packed(blend.astype(method.dtype).tobytes(), styles[style].detail),
        )
        yield Job(path, stamp(path.stat()), changed=True), Outcome((part,))
