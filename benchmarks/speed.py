"""Time `segue add` and the peers on full-length tracks, against the decode floor.

Needs the ffmpeg program, to make 4.5-minute stereo tracks in four formats from any music.
"""

import argparse
import os
import subprocess
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

import numpy as np
from measure import SEGUE, decode_floor, print_header, print_row, run, seconds
from peers import PEERS

import segue
from segue.analysis.audio.extensions import AUDIO, extension
from segue.collection.scan.worker import Examiner, Job

FORMATS = {
    "MP3 256k": (".mp3", "-b:a 256k -compression_level 9"),
    "FLAC": (".flac", "-sample_fmt s16"),
    "AAC 256k": (".m4a", "-c:a aac -aac_coder fast -b:a 256k"),
    "Vorbis": (".ogg", "-c:a libvorbis -q:a 5"),
}
SOURCES = 12
PEER_TRACKS = 6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path, help="a folder of real music")
    parser.add_argument("--tracks", type=int, default=240, help="for each format")
    parser.add_argument("--work", type=Path, help="keep the tracks here, for the next run")
    parser.add_argument("--against", type=Path, help="a checkout of another version of Segue")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        folders = make_tracks(options.music, work, options.tracks)
        columns = [dict(figures(folder, options.against)) for folder in folders]
        print_header("Cost of a track", *FORMATS)
        for name in columns[0]:
            print_row(name, *(column[name] for column in columns))

        one, two = (add(*folders, jobs=jobs) for jobs in (1, 2))
        print_header("All formats together", "")
        print_row("Speed-up on two cores", f"{one.wall / two.wall:.2f}")
        print_row("Tracks a minute on two cores", f"{60 * 4 * options.tracks / two.wall:,.0f}")
        print_row("Peak MB of any process", f"{two.megabytes:.0f}")
        if options.against:
            theirs = add(*folders, jobs=1, checkout=options.against)
            print_row("CPU, over the other version's", f"{one.cpu / theirs.cpu:.2f}")
        long = make_long_files(folders, work)
        print_row("The same on 2-hour files", f"{add(*long, jobs=1).megabytes:.0f}")


def figures(folder, other):
    paths = sorted(folder.iterdir())
    # The floor is taken before and after, since a shared machine's speed drifts.
    before, cost, after = cpu(decode_floor, paths), add(folder, jobs=1), cpu(decode_floor, paths)
    floor = mean([before, after])
    yield "Floor, ms", f"{1000 * floor:.1f}"
    yield "Segue, CPU", f"{cost.cpu / len(paths) / floor:.2f}"
    yield "Segue, wall", f"{cost.wall / len(paths) / floor:.2f}"
    if other:
        # Ours, theirs, theirs, ours: a steady drift cancels.
        theirs = sum(add(folder, jobs=1, checkout=other).cpu for _ in range(2))
        ours = cost.cpu + add(folder, jobs=1).cpu
        yield "Segue, CPU, over the other version's", f"{ours / theirs:.2f}"
    for peer in (make() for make in PEERS.values()):
        few = paths[:PEER_TRACKS]
        yield f"{peer.name}, CPU", f"{cpu(peer.analyse, few) / cpu(decode_floor, few):.1f}"
    yield "Share of each file that Segue reads", share_read(paths[:SOURCES])


def cpu(work, paths):
    return seconds(lambda: [work(path) for path in paths], time.process_time) / len(paths)


def add(*paths, jobs, checkout=None):
    """Return the cost of the whole command, from start-up to the fit, on a new library."""
    command = ["env", f"PYTHONPATH={checkout.absolute() / 'src'}", *SEGUE] if checkout else SEGUE
    with tempfile.TemporaryDirectory() as folder:
        cost = run(*command, "--library", folder, "add", "--jobs", str(jobs), *paths)
        with segue.Library(folder) as library:
            files = sum(len(list(path.iterdir())) if path.is_dir() else 1 for path in paths)
            if len(library.tracks()) != files:
                raise SystemExit(f"Not every file became a track: {library.failures()}")
    return cost


def share_read(paths):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    if not os.path.exists("/proc/self/io"):
        return "needs Linux"
    examine, shares = Examiner("facets", np.empty(0, np.int64)), []
    for path in [paths[0], *paths]:
        before = bytes_read()
        examine(Job(path, (0, 0), changed=True))
        shares.append((bytes_read() - before) / path.stat().st_size)
    return f"{max(shares[1:]):.2f}"  # The first also reads modules.


def make_tracks(music, work, tracks):
    """Encode a few long sources, and cut distinct tracks from them without encoding again."""
    files = [path for path in music.rglob("*") if extension(os.fsencode(path)) in AUDIO]
    sources = sorted(files, key=lambda path: -path.stat().st_size)[:SOURCES]
    if not sources:
        raise SystemExit(f"There is no music in {music}.")
    length = 271 + 2 * (tracks // len(sources))
    folders = []
    for suffix, encoding in FORMATS.values():
        folders.append(folder := work / f"{tracks}{suffix}")
        for number, source in enumerate(islice(cycle(sources), tracks)):
            turn, index = divmod(number, len(sources))
            whole = work / f"sources-{tracks}" / f"{index}{suffix}"
            ffmpeg("-stream_loop -1", source, f"-t {length} -ar 44100 -ac 2 {encoding}", whole)
            # FLAC's header must be written again to hold the new length.
            codec = "-compression_level 5" if suffix == ".flac" else "-c copy"
            ffmpeg(f"-ss {2 * turn}", whole, f"-t 270 {codec}", folder / f"{number:04}{suffix}")
    return folders


def make_long_files(folders, work):
    for source in (min(folder.iterdir()) for folder in folders):
        codec = "-compression_level 0" if source.suffix == ".flac" else "-c copy"
        ffmpeg("-stream_loop -1", source, f"-t 7200 {codec}", work / "long" / source.name)
    return [work / "long"]


def ffmpeg(before, source, after, target):
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        command = ["ffmpeg", "-nostdin", "-v", "error", *before.split(), "-i", source, "-vn"]
        subprocess.run([*command, *after.split(), target], check=True)


if __name__ == "__main__":
    main()
