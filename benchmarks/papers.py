"""Measure the papers' methods: their speed against floors, and what the papers leave open."""

import argparse
import cProfile
import os
import time
from collections import defaultdict
from functools import cache, partial
from itertools import chain, cycle, islice
from pathlib import Path

import av
import numpy as np
from measure import decode_floor, print_header, print_row, seconds, side_by_side
from threadpoolctl import threadpool_limits

from segue.analysis.audio.extensions import AUDIO, extension
from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.dsp.spectrum import ROUNDING_POWER, magnitudes
from segue.analysis.gaertner import (
    DIMENSIONS,
    HOP,
    SIZES,
    SUB_BANDS,
    WINDOW,
    feature_frames,
    middle,
    summarise,
)
from segue.analysis.gaertner import unpack as gaussians_of
from segue.analysis.methods import Description, method_named, unpack
from segue.analysis.moc import PRIOR, SAMPLES, WIDTH, fit_mixture, listen
from segue.collection.index.embedding import EmbeddingIndex, nearest
from segue.collection.scan.worker import Examiner, Job
from segue.radio.evaluation import NEIGHBOURS, score_index
from segue.radio.evaluation.labels import Labels, read_labels
from segue.radio.evaluation.simulation import Simulation

cpu = partial(seconds, clock=time.process_time)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command, argument, about in [
        (speed, "MUSIC", "a folder of full-length tracks"),
        (mpeg, "MUSIC", "a folder of full-length MP3 files"),
        (variants, "LABELS", "a CSV, as `segue evaluate` takes it"),
        (dimensions, "MUSIC", "a folder of music"),
        (renyi, "LABELS", "a CSV, as `segue evaluate` takes it"),
    ]:
        options = commands.add_parser(command.__name__, help=command.__doc__)
        options.add_argument("source", type=Path, metavar=argument, help=about)
        options.set_defaults(command=command)
    chosen = parser.parse_args()
    import sklearn.mixture  # noqa: F401  Only libraries that are loaded can be limited.

    with threadpool_limits(1):
        chosen.command(chosen.source)


def speed(music):
    """Time analysis and queries, each against its floor or Musly."""
    formats, moc, gaertner = by_format(music), [], []
    print_header("Analysis, in CPU time", *formats)
    for name, floor, about, sample in [
        ("moc", decode_whole, "a bare decode of the whole file", moc),
        ("gaertner", decode_floor, "a bare decode of 30 s", gaertner),
    ]:
        cells = []
        for paths in formats.values():
            sample.append(analyse(name, paths[0]))  # This also pays for the imports.
            costs = [
                (cpu(partial(analyse, name, path)), cpu(partial(floor, path))) for path in paths
            ]
            cells.append(ratio(*np.mean(costs, axis=0)))
            sample += [analyse(name, path) for path in paths[1:3]]
        print_row(f"`{name}`, over {about}", *cells)

    print_header("Query", "Ratio")
    pair = query("moc", moc, 1700), moc_floor(1700)
    print_row("`moc`, 1,700 tracks, over bare NumPy", ratio(*side_by_side(*pair, rounds=15)))
    pair = query("gaertner", gaertner, 10_000), musly_query(max(formats.values(), key=len), 10_000)
    print_row("`gaertner`, 10,000 tracks, over Musly", ratio(*side_by_side(*pair, rounds=31)))


def by_format(music):
    formats = defaultdict(list)
    for path in sorted(music.rglob("*")):
        if extension(os.fsencode(path)) in AUDIO:
            formats[path.suffix.lower()].append(path)
    if not formats:
        raise SystemExit(f"There is no music in {music}.")
    return formats


def analyse(name, path):
    """Do all that a scan's worker does for a file."""
    outcome = Examiner(name, np.empty(0, np.int64))(Job(path, (0, 0), changed=True))
    if failure := outcome.failure or outcome.parts[0].failure:
        raise SystemExit(f"{path}: {failure}")
    return unpack(method_named(name), *outcome.parts[0].description)


def decode_whole(path):
    with av.open(os.fspath(path)) as file:
        for _ in file.decode(audio=0):
            pass


def query(name, sample, tracks):
    method = method_named(name)
    fit = method.fit(sample)
    points = method.project(fit, np.stack([description.summary for description in sample]))
    points = np.resize(points, (tracks, points.shape[1]))
    return lambda: nearest(method.distances(fit, points[0], points), 20)


def moc_floor(tracks, batch=20):
    """Take equation 1's log densities, both ways, of samples that are ready and in the cache."""
    rng = np.random.default_rng(0)
    gaussians = rng.standard_normal((3, WIDTH), np.float32)
    powers = rng.standard_normal((WIDTH, batch * SAMPLES), np.float32)

    def work():
        for _ in range(2 * tracks // batch):
            logs = gaussians @ powers
            peaks = logs.max(axis=0)
            logs -= peaks
            peaks += np.log(np.exp(logs, out=logs).sum(axis=0))
            peaks.reshape(batch, SAMPLES).sum(axis=1)

    return work


def musly_query(paths, tracks):
    from peers import Musly

    musly = Musly()
    style = [musly.analyse(path) for path in paths]
    musly.jukebox.set_style(style)
    repeated = list(islice(cycle(style), tracks))
    known = list(zip(musly.jukebox.add_tracks(repeated), repeated, strict=True))
    return lambda: musly.jukebox.compute_similarity(known[0], known)


def ratio(cost, floor):
    return f"{cost / floor:.2f} ({1000 * cost:,.0f} ms)"


def mpeg(music):
    """Profile analysis, to bound what working on MPEG data directly could save."""
    paths = by_format(music)[".mp3"]
    if not paths:
        raise SystemExit(f"There are no MP3 files in {music}.")
    print_header("CPU ms a track", "Decoding and resampling", "Spectra", "The rest", "Most saved")
    for name in ("moc", "gaertner", "facets"):
        analyse(name, paths[0])
        total, samples, spectra = 1000 * np.mean([profile(name, path) for path in paths], axis=0)
        parts = (f"{part:.0f}" for part in (samples, spectra, total - samples - spectra))
        print_row(f"`{name}`", *parts, f"{(samples + spectra) / total:.0%}")


class Replay:
    """A sound that decodes each stretch only once, and keeps the time that this took."""

    def __init__(self, sound):
        self.duration, self.cost = sound.duration, 0.0
        self.read = cache(partial(self._timed, sound.read))
        self.stream = cache(partial(self._timed, lambda rate: list(sound.stream(rate))))

    def _timed(self, work, *arguments):
        began = time.process_time()
        result = work(*arguments)
        self.cost += time.process_time() - began
        return result


def profile(name, path):
    """Return the cost in all, of getting samples, and of their spectra.

    The profiler would inflate the decoder's many small calls, so it only sees a replay.
    """
    method, profiler = method_named(name), cProfile.Profile(time.process_time)
    with open_audio(path) as decoder:
        sound = Replay(DecodedSound(decoder))
        method.describe(sound)
        profiler.runcall(method.describe, sound)
    spectra = sum(
        call.totaltime for call in profiler.getstats() if call.code is magnitudes.__code__
    )
    return cpu(partial(analyse, name, path)), sound.cost, spectra


def variants(table):
    """Score MoC beside itself without ReplayGain, and with its Gaussians chosen by BIC."""
    given = read_labels(table)
    labels, timbres = Labels.of(list(given.values())), []
    for path in given:
        with open_audio(path) as decoder:
            timbres.append(listen(DecodedSound(decoder)))
    moc, auto = method_named("moc"), method_named("moc-auto")
    normalised = [timbre.normalised() for timbre in timbres]
    plain, _ = precisions(moc, normalised, labels)
    unscaled, _ = precisions(moc, [timbre.frames for timbre in timbres], labels)
    chosen, models = precisions(auto, normalised, labels)

    groups = {"All": np.ones(len(given), bool)}
    groups |= {name: labels.genres == genre for genre, name in enumerate(labels.genre_names)}
    groups |= {f"Half {half + 1} of the artists": labels.artists % 2 == half for half in (0, 1)}
    print_header("Precision at 10", "`moc`", "Change without ReplayGain", "Change with `moc-auto`")
    for name, rows in groups.items():
        changes = (change((it - plain)[rows], labels.artists[rows]) for it in (unscaled, chosen))
        print_row(name, f"{plain[rows].mean():.1f}", *changes)
    counts = np.bincount(np.count_nonzero(models[..., PRIOR], axis=1), minlength=auto.sizes.stop)
    print_header("Gaussians chosen", *auto.sizes)
    print_row("Tracks", *counts[auto.sizes])


def precisions(method, tracks, labels):
    """Return each track's precision by other artists, in percent, and the models."""
    models = np.stack([fit_mixture(frames, method.sizes) for frames in tracks])
    index = index_of(method, models.reshape(len(models), -1))
    return track_precisions(index, labels), models


def index_of(method, summaries):
    fit = method.fit([Description(summary) for summary in summaries])
    rows = np.arange(len(summaries))
    return EmbeddingIndex(method, fit, rows, method.project(fit, summaries), missing=rows[:0])


def track_precisions(index, labels):
    shares = []
    for point, artist, genre in zip(index.points, labels.artists, labels.genres, strict=True):
        distances = np.where(labels.artists == artist, np.inf, index.distances(point))
        shares.append(np.mean(labels.genres[nearest(distances, NEIGHBOURS)] == genre))
    return 100 * np.array(shares)


def change(differences, artists):
    """Return a mean and its standard error, taking each artist's tracks as one observation."""
    error = np.linalg.norm(np.bincount(artists, differences - differences.mean())) / len(artists)
    return f"{differences.mean():+.1f} ± {error:.1f}"


def dimensions(music):
    """Count the LDA eigenvalues above 1.1, which is how Gärtner et al. chose the dimensions."""
    paths = chain.from_iterable(by_format(music).values())
    summaries = np.stack([analyse("gaertner", path).summary for path in paths])
    side = [kind for kind in SIZES if kind in DIMENSIONS]
    ratios = [gaussians_of(summaries, kind).lda(SIZES[kind])[0] for kind in side]
    print_header("Eigenvalues above 1.1", *side)
    print_row("In the paper", *(DIMENSIONS[kind] for kind in side))
    print_row("On this music", *(np.count_nonzero(values > 1.1) for values in ratios))


def renyi(table):
    """Score Gärtner's method with the Rényi entropy of unscaled bands, and of scaled ones."""
    given, readings = read_labels(table), defaultdict(list)
    labels = Labels.of(list(given.values()))
    for path in given:
        with open_audio(path) as decoder:
            samples = middle(DecodedSound(decoder))
        frames = feature_frames(samples)
        power = magnitudes(samples, WINDOW, HOP)[:, 1:] ** 2 + ROUNDING_POWER * (WINDOW @ WINDOW)
        bands = power.reshape(len(power), SUB_BANDS, -1)
        for name, entropy in {
            "Unscaled magnitudes": frames["renyi"],
            "Magnitudes scaled to sum to 1": collision_entropy(np.sqrt(bands)),
            "Power scaled to sum to 1": collision_entropy(bands),
        }.items():
            readings[name].append(summarise(frames | {"renyi": entropy}))

    columns = "Eigenvalues above 1.1", "Precision at 10", "Change", "Reach", "S2's skips, ASM / MSM"
    print_header("Rényi entropy of", *columns)
    first = None
    for name, summaries in readings.items():
        ratios, _ = gaussians_of(np.stack(summaries), "renyi").lda(SUB_BANDS)
        index = index_of(method_named("gaertner"), np.stack(summaries))
        precision = track_precisions(index, labels)
        first = precision if first is None else first
        skips = Simulation(index, labels, other_artists=False).skips("s2")
        print_row(
            name,
            np.count_nonzero(ratios > 1.1),
            f"{precision.mean():.1f}",
            change(precision - first, labels.artists),
            f"{score_index(index, labels).reach:.1f}",
            f"{skips.asm:.1f} / {skips.msm:.1f}" if skips else "too few tracks",
        )


def collision_entropy(bands):
    return -np.log2(np.square(bands / bands.sum(axis=-1, keepdims=True)).sum(axis=-1))


if __name__ == "__main__":
    main()
