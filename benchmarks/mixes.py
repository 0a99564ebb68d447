"""Measure the daily mixes: on labelled music with its tags removed, and on a large library."""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import mutagen
import numpy as np
from measure import SEGUE, print_header, print_row, run
from model import has_model, lend_model

import segue
from segue.radio.evaluation.labels import read_labels

FIRST_DAY = date(2027, 1, 1)
MIXES = 4


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="*", help="CSVs, as `segue evaluate` takes them")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--large", type=Path, help="a library kept by scale.py, which gains mixes")
    parser.add_argument("--keep", type=Path, help="keep the untagged music and its analysis here")
    options = parser.parse_args()
    days = [FIRST_DAY + timedelta(number) for number in range(options.days)]
    with tempfile.TemporaryDirectory() as scratch:
        if options.labels:
            print_header(
                *("Music", "Method", "In one genre, %", "Worst day", "By chance", "Fewest genres"),
                *("New next day, %", "Least new", "Keeps its genre, %"),
            )
        for table in options.labels:
            work = (options.keep or Path(scratch)) / table.parent.name
            genres = untagged(table, work / "music")
            for method in ("facets", "neural") if has_model() else ("facets",):
                with segue.Library(work / method) as library:
                    if method == "neural":
                        lend_model(library.folder)
                    library.add(work / "music")
                with segue.Library(shutil.copytree(work / method, f"{scratch}/copy")) as library:
                    mixes = [library.mixes(MIXES, day) for day in days]
                print_row(table.parent.name, method, *quality(mixes, genres))
                shutil.rmtree(f"{scratch}/copy")
    if options.large:
        speed(options.large, days[:5])


def untagged(table, folder):
    """Copy the music to one folder, under numbers and with no tags. Return each copy's genre."""
    folder.mkdir(parents=True, exist_ok=True)
    genres = {}
    for number, (path, label) in enumerate(read_labels(table).items()):
        if not (copy := folder.absolute() / f"{number}{path.suffix}").exists():
            mutagen.File(shutil.copyfile(path, copy)).delete()
        genres[copy] = label.genre
    return genres


def quality(days, genres):
    def commonest(paths):
        genre, tracks = Counter(genres[path] for path in paths).most_common(1)[0]
        return genre, 100 * tracks / len(paths)

    tops = [[commonest([track.path for track in mix]) for mix in mixes] for mixes in days]
    purity = [statistics.mean(share for _, share in day) for day in tops]
    new = [
        100 * len(set(after) - set(before)) / len(after)
        for today, tomorrow in pairwise(days)
        for before, after in zip(today, tomorrow, strict=True)
    ]
    kept = [
        100 * Counter(genre for genre, _ in mix).most_common(1)[0][1] / len(days)
        for mix in zip(*tops, strict=True)
    ]
    rng = np.random.default_rng(0)
    chance = [commonest(rng.choice(list(genres), 20, replace=False))[1] for _ in range(200)]
    figures = [
        *(statistics.mean(purity), min(purity), statistics.mean(chance)),
        min(len({genre for genre, _ in day}) for day in tops),
        *(statistics.mean(new), min(new), statistics.mean(kept)),
    ]
    return [f"{figure:.0f}" for figure in figures]


def speed(folder, days):
    """Whole processes, by processor time. The first run also finds the kinds of music."""
    print_header("Run", "Times `import numpy`", "MB")
    run(
        *SEGUE, "--library", folder, "playlist", "id:1"
    )  # A fit that is due is not the mixes' cost.
    for number, day in enumerate([*days, days[-1]]):
        floor = statistics.median(run(sys.executable, "-c", "import numpy").cpu for _ in range(5))
        cost = run(*SEGUE, "--library", folder, "mixes", "--day", str(day), "--json")
        label = "First" if not number else "The same day" if number == len(days) else "A new day"
        print_row(label, f"{cost.cpu / floor:.1f}", f"{cost.megabytes:.0f}")


if __name__ == "__main__":
    main()
