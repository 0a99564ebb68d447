"""A library of any size, written through the scanner's own recorder, without analysing it all."""

from itertools import islice
from random import Random

import numpy as np

from segue.analysis.methods import Packed, describe, method_named, unpack
from segue.collection.scan.recorder import Recorder, ScanReport
from segue.collection.scan.walk import stamp_of
from segue.collection.scan.worker import Job, Outcome, Part
from segue.track import FileTags, Identity, Traits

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
    # Only to build it sooner. With a larger cache and log, a page is written out less often.
    for pragma in ("synchronous = OFF", "cache_size = -400000", "wal_autocheckpoint = 100000"):
        store._database.rows(f"PRAGMA {pragma}")
    recorder, results = Recorder(store, chosen, ScanReport()), _results(music, tracks, chosen)
    # As in a scan, few at a time: a large batch would leave the file full of free pages.
    while batch := list(islice(results, 250)):
        recorder.record(batch)
    store.prune()
    library._indexes.get(method)
    # Some blends pass for copies. Scans would settle that by hearing them, but the files are empty.
    store._database.rows("UPDATE tracks SET confirmed = 1 WHERE cluster NOT NULL")
    store.close()  # The next connection has the usual settings.


def _results(music, tracks, method):
    rng, draw = np.random.default_rng(0), Random(0)  # Python's is quicker for one number.
    styles = [describe(method, Tune(seed)) for seed in range(_STYLES)]
    summaries = np.array([unpack(method, *style).summary for style in styles], np.float32)

    def name(words):
        return " ".join("".join(draw.choices(_SYLLABLES, k=3)).title() for _ in range(words))

    for number in range(tracks):
        if number % 40 == 0:
            artist, style = name(2), int(rng.integers(_STYLES))
        if number % 10 == 0:
            album, year = name(2), int(rng.integers(1960, 2025))
            (folder := music / artist / album).mkdir(parents=True, exist_ok=True)
        title, genre = name(3), f"Genre {style % 20}"
        path = folder / f"{number % 10 + 1:02} {title}.mp3"
        path.touch()
        # A blend keeps a summary valid for its method, and makes clusters around the styles.
        blend = rng.dirichlet([6, 1, 1, 1]) @ summaries[[style, *draw.choices(range(_STYLES), k=3)]]
        marks = tuple(frozenset(draw.getrandbits(32) for _ in range(8)) for _ in range(2))
        part = Part(
            Identity(draw.getrandbits(64) - 2**63, draw.uniform(120, 420), marks),
            (None, None),
            FileTags(artist=artist, title=title, album=album, genre=genre, year=year),
            Packed(
                blend.astype(method.dtype).tobytes(), styles[style].detail, _traits(style, draw)
            ),
        )
        yield Job(path, stamp_of(path.stat()), changed=True), Outcome((part,))


def _traits(style, draw):
    """Each style has its usual tempo and energy. One in fifty is speech, and has no tempo."""
    energy = round(draw.triangular(0, 1, style * 37 % 100 / 100), 3)
    if style % 50 == 49:
        return Traits(None, energy / 3, round(draw.uniform(0.8, 1), 3))
    tempo = round(draw.gauss(75 + style * 13 % 90, 8), 1) if energy > 0.1 else None
    return Traits(tempo, energy, round(draw.uniform(0, 0.5) ** 3, 3))
