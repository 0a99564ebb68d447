"""Clocks and floors. Every speed is reported as a ratio to a floor from the same run."""

import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np

SEGUE = [sys.executable, "-m", "segue"]

# Linux counts a parent's memory into its child's peak, so a small process starts the command.
_LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest single process."""


def run(*command):
    """Return what a command costs, with all the processes that it starts."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(os.fspath, command)]
    # An installed Segue has its bytecode, so a checkout must be allowed to keep it too.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(launch, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SystemExit(done.stderr)
    wall, cpu, peak = map(float, done.stdout.split())
    return Cost(wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3))


def seconds(work, clock=time.perf_counter):
    began = clock()
    work()
    return clock() - began


def side_by_side(*works, rounds):
    """Return each one's median time. They take turns, so that all meet the same conditions."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def decode_floor(path):
    """Open a file, seek to its middle and decode 30 s, doing nothing with the samples."""
    import av

    with av.open(os.fspath(path)) as file:
        stream = file.streams.audio[0]
        file.seek(max(0, file.duration // 2 - 15 * av.time_base))
        wanted = 30 * stream.rate
        for frame in file.decode(stream):
            wanted -= frame.samples
            if wanted <= 0:
                break


def query_floor(tracks):
    """Return a function that takes a product over 128 floats a track and picks the top 20."""
    vectors = np.random.default_rng(0).standard_normal((tracks, 128), np.float32)
    return lambda: np.argpartition(vectors @ vectors[0], -20)[-20:]


def print_row(*cells):
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
