"""Measure what a long history costs: starting a radio, resuming a station, and many radios."""

import argparse
import random
import shutil
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from measure import print_header, print_row
from synthetic import fill
from threadpoolctl import threadpool_limits

import segue
from segue.store import Store
from segue.store.plays import StoredPlay

PLAYS = 2_000, 200_000
RADIOS = 70
STATION = "Long"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the libraries here, and use them again")
    parser.add_argument("--steps", type=int, default=10, help="taken by each of the many radios")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [build(options.keep or Path(scratch), options.tracks, n) for n in PLAYS]
        titles = [f"{n:,} plays" for n in PLAYS]
        print_header("To the first track: ms of CPU, first and later; MB", *titles)
        for action in (start_a_radio, resume_a_station, resume_a_session):
            name = action.__name__.replace("_", " ").capitalize()
            print_row(name, *(in_new_process(cost, folder, action) for folder in folders))
        print_row("A step, ms", *(in_new_process(step_time, folder) for folder in folders))
        print_header(f"{RADIOS} radios", "MB added", f"After {options.steps} steps each")
        print_row(titles[-1], *in_new_process(many_radios, folders[-1], options.steps))


def build(home, tracks, plays):
    """Return a library whose whole history is one station's, with a play every 200 s."""
    empty, folder = home / "empty", home / str(plays)
    if folder.exists():
        return folder
    if not empty.exists():
        with segue.Library(empty) as library:
            fill(library, home / "music", tracks)
    with segue.Library(shutil.copytree(empty, folder)) as library:
        library.radio("id:5", station=STATION)
        [station] = library.stations()
    draw, began = random.Random(0), time.time() - 200 * plays
    verdicts = draw.choices(["accepted", "skipped", None], [6, 3, 1], k=plays)
    with closing(Store(folder)) as store, store.transaction():
        ids = store.tracks.ids()
        store.plays.save(
            StoredPlay(draw.choice(ids), at, verdict, verdict and at + 50, 50, station.id)
            for number, verdict in enumerate(verdicts)
            for at in [began + 200 * number]
        )
    return folder


def in_new_process(measure, folder, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_library, measure, folder, *arguments).result()


def _with_library(measure, folder, *arguments):
    with threadpool_limits(1), segue.Library(folder) as library:
        return measure(library, *arguments)


def start_a_radio(library):
    return lambda: library.listen("id:9").advance()


def resume_a_station(library):
    return lambda: library.listen(station=STATION, player="benchmark").advance()


def resume_a_session(library):
    def resume():
        with segue.Library(library.folder) as restarted:
            restarted.latest_session("benchmark").upcoming(1)

    return resume


def cpu_ms(action):
    began = time.process_time()
    action()
    return 1e3 * (time.process_time() - began)


def cost(library, prepare):
    """The first time includes loading the index. Memory is the peak that Python and NumPy take."""
    first, *later = (cpu_ms(prepare(library)) for _ in range(6))
    tracemalloc.start()
    prepare(library)()
    return f"{first:.0f}, {median(later):.0f}; {tracemalloc.get_traced_memory()[1] / 1e6:.1f}"


def step(session, number):
    """As the page takes one: look ahead both ways, then move on."""
    session.upcoming(4), session.upcoming(1, after_skip=True)
    session.move_on(session.advance(), None, skipped=number % 3 == 0)


def step_time(library):
    session = library.listen(station=STATION)
    return f"{median(cpu_ms(partial(step, session, number)) for number in range(15)):.1f}"


def many_radios(library, steps):
    library.radio("id:5").next()
    before, sessions = resident_mb(), []
    for number in range(RADIOS):
        sessions.append(library.listen(f"id:{10 + number}"))
        sessions[-1].advance()
    started = resident_mb()
    for session in sessions:
        for number in range(steps):
            step(session, number)
    return f"{started - before:.0f}", f"{resident_mb() - before:.0f}"


def resident_mb():
    """Return the memory of this process that is not mapped from files. This needs Linux."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["RssAnon"].split()[0]) / 1e3


if __name__ == "__main__":
    main()
