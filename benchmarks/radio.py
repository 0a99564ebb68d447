"""Time a radio's step over a large synthetic index against the query floor, and play it all day."""

import argparse
import time
import tracemalloc
from functools import partial
from statistics import median

import numpy as np
from measure import print_header, print_row, query_floor, seconds
from synthetic import Tune
from threadpoolctl import threadpool_limits

from segue.analysis.dsp.linear import unit
from segue.analysis.methods import method_named
from segue.collection.index.embedding import EmbeddingIndex
from segue.radio.evaluation.simulation import Mood, play
from segue.radio.strategies import strategy_named
from segue.selection.request import DEFAULT_STRATEGY

GENRES, STYLES = 10, 10
CHECKPOINTS = [50, 300, 1000, 3000]
ROUNDS = 40

cpu = partial(seconds, clock=time.process_time)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=100_000)
    parser.add_argument("--strategy", default=DEFAULT_STRATEGY, help="the one to time")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    index, styles = clustered(options.tracks)
    with threadpool_limits(1):
        print_header("After verdicts", "Step, ms", "Step, floors", "Resuming, floors", "MB held")
        time_steps(index, strategy_named(options.strategy), options.seeds)
        print_header("Skips in 100 accepted", "One genre", "One style", "A new genre every 25")
        for name in dict.fromkeys([options.strategy, "s2"]):
            print_row(f"`{name}`", *listen(index, styles, strategy_named(name)))


def clustered(tracks):
    """Return overlapping genres, each of styles, each of albums of ten, and each row's style."""
    method, rng = method_named("facets"), np.random.default_rng(0)
    sample = [method.describe(Tune(seed)) for seed in range(10)]
    fit = method.fit(sample)
    width = method.project(fit, sample[0].summary[None]).shape[1]
    rows = np.arange(tracks)
    styles = rows * GENRES * STYLES // tracks
    levels = [(styles // STYLES, 0.8), (styles, 0.6), (rows // 10, 1), (rows, 1)]
    points = sum(size * rng.normal(size=(of[-1] + 1, width))[of] for of, size in levels)
    # As in real music, a few directions hold most of the variance.
    points *= rng.permutation(width * 1.0 / np.arange(1, width + 1)) ** 0.5
    facets = zip(np.hsplit(points, len(method.features)), method.shares(fit), strict=True)
    points = np.hstack([unit(part) * share**0.5 for part, share in facets])
    return EmbeddingIndex(method, fit, rows, points.astype(np.float32), rows[:0]), styles


def time_steps(index, make, seeds):
    """A listener skips three tracks in ten, at random, so that every kind of memory fills."""
    rng, floor = np.random.default_rng(0), query_floor(len(index))
    played, strategy = np.zeros(len(index), bool), make(index, 0)
    verdicts = [(row, True, True) for row in rng.choice(len(index), seeds)]

    def replay(strategy):
        for row, liked, pinned in verdicts:
            strategy.rate(index.points[row], liked, pinned=pinned)
        return strategy.ranked(played, 50)[0]

    def step():
        nonlocal row
        played[row], liked = True, bool(rng.random() > 0.3)
        verdicts.append((row, liked, False))
        strategy.rate(index.points[row], liked)
        row = strategy.ranked(played, 50)[0]

    row = replay(strategy)
    for checkpoint in CHECKPOINTS:
        while len(verdicts) < checkpoint + seeds:
            step()
        times = [(cpu(step), cpu(floor)) for _ in range(ROUNDS)]
        step_time, floor_time = map(median, zip(*times, strict=True))
        resuming = cpu(lambda: replay(make(index, 0)))
        tracemalloc.start()
        replay(resumed := make(index, 0))
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        del resumed
        ratios = f"{step_time / floor_time:.2f}", f"{resuming / floor_time:.0f}"
        print_row(f"{checkpoint:,}", f"{1e3 * step_time:.1f}", *ratios, f"{held / 1e6:.0f}")


def listen(index, styles, make):
    """Yield the mean skips of three listeners, over ten seeds."""
    rows, genres = np.arange(len(index)), styles // STYLES
    seeds = np.random.default_rng(1).choice(rows, 10)
    for groups, moods in ((genres, 1), (styles, 1), (genres, 4)):
        skips = []
        for seed in seeds:
            wanted = [groups == (groups[seed] + i) % (groups[-1] + 1) for i in range(moods)]
            session = [Mood(tracks, tracks, 100 // moods) for tracks in wanted]
            skips.append(play(make(index, 0), seed, session, rows == seed))
        yield f"{np.mean(skips):.1f}"


if __name__ == "__main__":
    main()
