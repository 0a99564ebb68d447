"""Measure playlists, paths, genre guesses and the recognition of copies on real music."""

import argparse
import sys
import tempfile
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
from measure import SEGUE, print_header, print_row, run, seconds
from scipy.signal import correlate
from transcodes import CODECS, REISSUE, transcode

import segue
from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.collection.index.embedding import nearest
from segue.selection.genres import VOTERS, Families, heard_genre, vote
from segue.selection.selector import separation_keys

LENGTH = 20
PAIRS = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of clips with genre and artist tags")
    parser.add_argument("--full", type=Path, help="a folder of full-length tracks, to transcode")
    parser.add_argument("--large", type=Path, help="a library kept by scale.py, to time")
    parser.add_argument("--keep", type=Path, help="keep libraries and transcodes here")
    parser.add_argument("--only", nargs="+", default=["flow", "paths", "genres", "copies"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        with segue.Library(work / "corpus") as library:
            library.add(options.corpus)
            for part in (flow, paths, genres):
                if part.__name__ in options.only:
                    part(Corpus(library))
            clips = [track.path for track in library.tracks()]
        if "copies" in options.only:
            copies(work, clips, options.full)
        if options.large:
            speed(options.large, Path(scratch))


class Corpus:
    def __init__(self, library):
        self.library, self.index = library, library._indexes.get("facets")
        self.tracks = library.tracks_by_id(self.index.ids)
        distances = np.array([self.index.distances(point) for point in self.index.points])
        self.gaps = 1 - self.index.method.similarity(distances)

    def rows(self, tracks):
        return self.index.rows([track.id for track in tracks])

    def steps(self, rows):
        return self.gaps[rows[:-1], rows[1:]]

    def crowded(self, rows):
        """Return the share of tracks with their artist or album among the three before."""
        links = [separation_keys(self.tracks[row]) for row in rows]
        return np.mean([any(own & old for old in links[:i][-3:]) for i, own in enumerate(links)])


def flow(corpus):
    library = corpus.library
    ways = {
        "Plain ranking": lambda s: [s, *(match.track for match in library.similar(s, LENGTH - 1))],
        "Flow, `--spacing 0`": lambda seed: library.playlist(seed, LENGTH, spacing=0),
        "Ranking, `--spacing 3`": lambda s: library.playlist(s, LENGTH, order="rank", spacing=3),
        "Flow, the default": lambda seed: library.playlist(seed, LENGTH),
    }
    print_header(
        "List", "Mean step", "Worst step", "Similarity to seed", "Crowded, %", "Seed's genre, %"
    )
    plain = None
    for name, make in ways.items():
        figures = []
        for seed in corpus.tracks:
            rows = corpus.rows(tracks := make(seed))
            steps, near = corpus.steps(rows), 1 - corpus.gaps[rows[0], rows[1:]].mean()
            alike = np.mean([track.genre == seed.genre for track in tracks[1:]])
            figures.append([steps.mean(), steps.max(), near, corpus.crowded(rows), alike])
        means = np.mean(figures, axis=0)
        plain = means if plain is None else plain
        cells = [
            f"{mean:.3f} ({mean / old:.2f})" for mean, old in zip(means[:3], plain, strict=False)
        ]
        print_row(name, *cells, *(f"{100 * mean:.1f}" for mean in means[3:]))


def paths(corpus):
    rng, points = np.random.default_rng(0), corpus.index.points
    pairs = [rng.choice(len(points), 2, replace=False) for _ in range(PAIRS)]

    def along(a, b, n, weights, order):
        """Take the nearest unused track to each of n points, visiting the points in some order."""
        rows = {0: a, n - 1: b}
        for stop in order:
            first, second = weights(stop / (n - 1), np.arccos(points[a] @ points[b]))
            costs = -(points @ (first * points[a] + second * points[b]))
            costs[list(rows.values())] = np.inf
            rows[stop] = costs.argmin()
        return np.array([rows[stop] for stop in range(n)])

    def baseline(a, b, n):
        """For each pair, whichever of these has the smallest largest step."""
        lines = [
            lambda t, angle: (1 - t, t),
            lambda t, angle: (np.sin((1 - t) * angle), np.sin(t * angle)),
        ]
        stops = range(1, n - 1)
        orders = [stops, stops[::-1], sorted(stops, key=lambda stop: abs(2 * stop - n + 1))]
        tried = [along(a, b, n, line, order) for line in lines for order in orders]
        return min(tried, key=lambda rows: corpus.steps(rows).max())

    def own(a, b, n, **options):
        return corpus.rows(corpus.library.path(corpus.tracks[a], corpus.tracks[b], n, **options))

    def off_pace(rows):
        lead = corpus.gaps[rows[0], rows] - corpus.gaps[rows[-1], rows]
        return np.abs(0.5 + lead / (2 * lead[-1]) - np.linspace(0, 1, len(rows))).mean()

    ways = {
        "best straight line": baseline,
        "`segue path --spacing 0`": lambda *pair: own(*pair, spacing=0),
        "`segue path`": own,
    }
    print_header("Path", "Largest step", "Pairs won", "Mean step", "Off pace", "Crowded, %")
    for n in (10, LENGTH):
        made = {name: [make(a, b, n) for a, b in pairs] for name, make in ways.items()}
        line = np.array([corpus.steps(rows).max() for rows in made["best straight line"]])
        for name, routes in made.items():
            largest = np.array([corpus.steps(rows).max() for rows in routes])
            print_row(
                f"{n} tracks, {name}",
                f"{largest.mean():.3f} ({largest.mean() / line.mean():.2f})",
                (largest < line).sum(),
                f"{np.mean([corpus.steps(rows).mean() for rows in routes]):.3f}",
                f"{np.mean([off_pace(rows) for rows in routes]):.3f}",
                f"{100 * np.mean([corpus.crowded(rows) for rows in routes]):.1f}",
            )


def genres(corpus):
    artists = np.array([track.artist for track in corpus.tracks])
    right, confidence = np.zeros((2, len(artists)))
    for row, track in enumerate(corpus.tracks):
        voters = nearest(np.where(artists == track.artist, np.inf, corpus.gaps[row]), VOTERS)
        guess = vote([corpus.tracks[v].genre for v in voters], heard_genre(track), Families({}))
        right[row], confidence[row] = guess.genre == track.genre, guess.confidence
    print_header("Confidence", "Guesses", "Right, %")
    for low, high in [(0, 1), *pairwise([0, 0.5, 0.7, 1])]:
        chosen = right[(low <= confidence) & (confidence <= high)]
        print_row(f"{low:.0%} to {high:.0%}", len(chosen), f"{100 * chosen.mean():.1f}")


def copies(work, clips, folder):
    full = sorted(folder.rglob("*.ogg")) if folder else []
    full = [path for path in full if path.is_file() and path.stat().st_size > 400_000]
    sets = {
        "Clips, transcoded": transcode(clips[::2], work / "clips", CODECS),
        "Full tracks, transcoded": transcode(full, work / "full", CODECS),
        "Full tracks, as another edition": transcode(full, work / "reissues", REISSUE),
    }
    sources = {copy: source for made in sets.values() for copy, source in made.items()}
    with segue.Library(work / "copies") as library:
        library.add([*clips, *full, *sources])
        groups = [[track.path for track in group] for group in library.duplicates()]
        group_of = {path: group for group in groups for path in group}
        print_header("Untagged copies", "Made", "Listed by `duplicates`", "Left out of a playlist")
        for name, made in sets.items():
            listed = sum(source in group_of.get(copy, []) for copy, source in made.items())
            left_out = sum(
                copy not in [track.path for track in library.playlist(source, 5, order="rank")]
                for copy, source in made.items()
            )
            print_row(name, len(made), listed, left_out)
        total = len(library.tracks())
    merged = [
        pair
        for group in groups
        for pair in combinations(sorted({sources.get(path, path) for path in group}), 2)
    ]
    print(f"\nOriginals merged among {total} tracks. A waveform match near 1 means one recording.")
    print_header("One", "The other", "Waveform match")
    for a, b in merged:
        print_row(a.name, b.name, f"{waveform_match(a, b):.2f}")


def waveform_match(*paths):
    """Return the highest correlation of two files' samples, at any shift."""
    waves = []
    for path in paths:
        with open_audio(path) as decoder:
            waves.append(DecodedSound(decoder).read(0, 30, 8000))
    return np.abs(correlate(*waves)).max() / np.prod([np.linalg.norm(wave) for wave in waves])


def speed(folder, scratch):
    with segue.Library(folder) as library:
        index = library._indexes.get("facets")
        tracks = library.tracks_by_id(np.random.default_rng(0).permutation(index.ids)[:1000])
        library.export(tracks, scratch / "thousand.m3u")
        longest = seconds(lambda: library.playlist(tracks[0], 10_000))
        listing = seconds(library.duplicates)
    seed, other = tracks[:2]
    (scratch / "rules.toml").write_text('[exclude]\ngenre = ["Genre 3"]\nduration = "0-2:30"\n')
    commands = {
        "playlist SEED": ["playlist", seed.path],
        "playlist SEED, with a rules file": [
            "playlist",
            seed.path,
            "--rules",
            scratch / "rules.toml",
        ],
        "playlist SEED --stay-in-genre": ["playlist", seed.path, "--stay-in-genre"],
        "playlist SEED --artist OTHER": ["playlist", seed.path, "--artist", other.artist],
        "playlist FOLDER": ["playlist", seed.path.parent],
        "playlist --genre GENRE --minutes 45": [
            "playlist",
            "--genre",
            seed.genre,
            "--minutes",
            "45",
        ],
        "playlist --energy 0-0.4": ["playlist", "--energy", "0-0.4"],
        "similar artist:NAME": ["similar", f"artist:{seed.artist}"],
        "similar album:NAME": ["similar", f"album:{seed.album}"],
        "path FROM TO": ["path", seed.path, other.path],
        "sort, 1,000 tracks": ["sort", scratch / "thousand.m3u"],
    }
    # Not CPU time: on several cores, NumPy's idle threads would add to the floor.
    print_header(f"At {len(index):,} tracks", "Seconds", "× `import numpy`", "MB")
    for name, arguments in commands.items():
        costs = [
            (
                run(sys.executable, "-c", "import numpy"),
                run(*SEGUE, "--library", folder, *arguments),
            )
            for _ in range(3 if name.startswith("sort") else 9)
        ]
        (floor, _, _), (wall, _, megabytes) = np.median(costs, axis=0)
        print_row(f"`{name}`", f"{wall:.2f}", f"{wall / floor:.1f}", f"{megabytes:.0f}")
    print_row("A playlist of 10,000, in Python", f"{longest:.1f}", "", "")
    print_row("`duplicates`, in Python", f"{listing:.1f}", "", "")


if __name__ == "__main__":
    main()
