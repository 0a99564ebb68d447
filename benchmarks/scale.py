"""Build libraries of synthetic tracks, and measure queries, rescans and disk against floors."""

import argparse
import os
import sys
import tempfile
import time
import wave
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np
from measure import SEGUE, print_header, print_row, query_floor, run, seconds, side_by_side
from synthetic import Tune, fill

import segue

BARE_WALK = """
import os, sys
folders = [sys.argv[1]]
while folders:
    for entry in os.scandir(folders.pop()):
        folders.append(entry.path) if entry.is_dir() else entry.stat()
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="leave the library here, to measure again"
    )
    options = parser.parse_args()
    if min(options.tracks) < 100:
        parser.error("--tracks must be at least 100")
    if options.keep and len(options.tracks) > 1:
        parser.error("--keep needs a single --tracks")
    columns = []
    for tracks in options.tracks:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch, "library")).absolute()
            columns.append(dict(figures(folder, Path(scratch), tracks)))
    print_header("Tracks", *(f"{tracks:,}" for tracks in options.tracks))
    for name in columns[-1]:
        print_row(name, *(column.get(name, "") for column in columns))


def figures(folder, scratch, tracks):
    music = folder / "music"
    with segue.Library(folder) as library:
        if not library.folders():
            built = seconds(lambda: fill(library, music, tracks), time.process_time)
            yield "Storing and fitting, CPU µs a track", f"{1e6 * built / tracks:.0f}"
        elif list(library.folders()) != [music] or library.count() != tracks:
            raise SystemExit(f"{folder} holds another library.")
    size = sum(file.stat().st_size for file in folder.iterdir() if file.is_file())
    yield "Disk, kB a track", f"{size / tracks / 1000:.2f}"

    with segue.Library(folder) as library:
        seeds = library.tracks_by_id(range(1, tracks, tracks // 50))
        yield from queries(library, seeds, tracks)
    command = [*SEGUE, "--library", folder]
    playlist, numpy = [*command, "playlist", seeds[0].path], [sys.executable, "-c", "import numpy"]
    yield from processes("`segue playlist`", "`import numpy`", playlist, numpy, rounds=15)
    walk = [sys.executable, "-c", BARE_WALK, music]
    yield from processes("A rescan", "a bare walk", [*command, "add"], walk, rounds=3)

    album = write_album(scratch / "album")
    pairs = []
    for number in range(5):
        empty = scratch / f"empty {number}"
        pairs.append((run(*command, "add", album), run(*SEGUE, "--library", empty, "add", album)))
        run(*command, "forget", album)
        run(*playlist)  # To forget rewrites the index, which the next round should not pay for.
    name = "Adding an album, over adding it to an empty library"
    yield name, ratio(*(median(cost.wall for cost in costs) for costs in zip(*pairs, strict=True)))


def queries(library, seeds, tracks):
    floor, seed = query_floor(tracks), cycle(seeds)
    query, bare = side_by_side(lambda: library.similar(next(seed), 20), floor, rounds=101)
    yield "A query, over the floor", ratio(query, bare)

    # A station stores every play, so it is the dearest kind of radio.
    radio, rng = library.radio(seeds[0], station="Benchmark"), np.random.default_rng(0)
    playing = [radio.next()]

    def step():
        (radio.accept if rng.random() < 0.7 else radio.skip)(playing.pop())
        playing.append(radio.next())

    yield "A station's first steps, over the floor", ratio(*side_by_side(step, floor, rounds=41))
    if tracks > 2000:
        for _ in range(1000):
            step()
        yield "The same after 1,000 verdicts", ratio(*side_by_side(step, floor, rounds=101))
    library.delete_station("Benchmark")
    library._store._database.rows("DELETE FROM plays")


def processes(name, floor_name, command, floor, rounds):
    pairs = [(run(*command), run(*floor)) for _ in range(rounds)]
    ours, bare = (median(cost.wall for cost in costs) for costs in zip(*pairs, strict=True))
    yield f"{name}, over {floor_name}", ratio(ours, bare)
    yield f"{name}, peak MB", f"{max(cost.megabytes for cost, _ in pairs):.0f}"


def ratio(ours, floor):
    return f"{ours / floor:.2f} ({1000 * ours:,.1f} ms)"


def write_album(folder):
    folder.mkdir()
    for number in range(10):
        with wave.open(os.fspath(folder / f"{number}.wav"), "wb") as file:
            file.setparams((1, 2, 22050, 0, "NONE", ""))
            samples = Tune(1000 + number).read(0, 30, 22050).clip(-1, 1)
            file.writeframes((samples * 32767).astype(np.int16).tobytes())
    return folder


if __name__ == "__main__":
    main()
