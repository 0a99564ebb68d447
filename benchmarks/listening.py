"""Measure similar artists, large seeds, and stations and radios that a listener returns to."""

import argparse
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
from measure import print_header, print_row

import segue

DAY = 25 * 3600


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of clips with genre and artist tags")
    parser.add_argument("--keep", type=Path, help="keep the library here")
    parser.add_argument("--only", nargs="+", default=["artists", "sets", "stations", "returning"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        with segue.Library(folder := options.keep or Path(scratch)) as library:
            library.add(options.corpus)
        for part in (artists, sets, stations, returning):
            if part.__name__ in options.only:
                part(folder)


@contextmanager
def fresh(folder):
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "library"))
        with segue.Library(copy) as library:
            yield library


def by_genre(library):
    tracks = library.tracks()
    return {g: [t for t in tracks if t.genre == g] for g in sorted({t.genre for t in tracks})}


def artists(folder):
    with fresh(folder) as library:
        own = {}
        for track in library.tracks():
            own.setdefault(track.artist, []).append(track.genre)
        genre = {artist: max(sorted(genres), key=genres.count) for artist, genres in own.items()}
        found = {artist: library.similar(f"artist:{artist}", 5) for artist in own}
    shared = [genre.get(other.artist) == genre[artist] for artist in own for other in found[artist]]
    sizes = [len(own.get(other.artist, [])) for artist in own for other in found[artist]]
    print_header("The five nearest artists", "Share the genre, %", "Their tracks", "Any artist's")
    usual = np.mean(list(map(len, own.values())))
    print_row(len(own), f"{100 * np.mean(shared):.1f}", f"{np.mean(sizes):.1f}", f"{usual:.1f}")


def sets(folder):
    print_header("A playlist from all tracks of", "Of 20, in that genre")
    with fresh(folder) as library:
        for genre, tracks in by_genre(library).items():
            library.export(tracks, listing := library.folder / "all.m3u")
            print_row(genre, sum(track.genre == genre for track in library.playlist(listing)))


def stations(folder, seeds=5):
    print_header("Eight listens of 25", "In the seed's genre, the worst seed's", "New tracks")
    with fresh(folder) as library:
        genres = by_genre(library)
    for genre, tracks in genres.items():
        counts, heard = np.zeros((seeds, 8), int), []
        for number, seed in enumerate(tracks[:: len(tracks) // seeds][:seeds]):
            with fresh(folder) as library:
                library.radio(seed, station="Mine")
                for listen in range(8):
                    radio = library.radio(station="Mine", history=True)
                    for _ in range(25):
                        track = radio.next()
                        (radio.accept if track.genre == genre else radio.skip)(track)
                        counts[number, listen] += track.genre == genre
                heard.append(len(library.station_tracks("Mine")))
        print_row(genre, ", ".join(map(str, counts.min(axis=0))), f"{np.mean(heard):.0f}")


def returning(folder, listeners=12):
    """Each wants a genre, and dislikes one in five of its tracks whatever the day."""
    print_header("Skips a day, for 20 songs on ten days", "With no past", "Leaning on it", "Songs")
    for name, is_steady in [("The same genre each day", True), ("Another each day", False)]:
        with mock.patch("segue.radio.strategies.gaussian.LEANING", 0):
            before = np.mean([ten_days(folder, n, is_steady) for n in range(listeners)], axis=0)
        after = np.mean([ten_days(folder, n, is_steady) for n in range(listeners)], axis=0)
        print_row(name, f"{before[0]:.1f}", f"{after[0]:.1f}", f"{before[1]:.0f}, {after[1]:.0f}")


def ten_days(folder, number, is_steady):
    rng, now, skips, songs = np.random.default_rng(number), time.time, 0, set()
    with fresh(folder) as library:
        disliked = {track.id for track in library.tracks() if rng.random() < 0.2}
        genres = list(by_genre(library).values())
        for day in range(10):
            tracks = genres[number % len(genres) if is_steady else rng.integers(len(genres))]
            wanted = sorted({track.id for track in tracks} - disliked)
            with mock.patch("time.time", lambda days=day: now() + days * DAY):
                radio, liked = library.radio(f"id:{rng.choice(wanted)}", history=True), 0
                while liked < 20 and (track := radio.next()):
                    (radio.accept if track.id in wanted else radio.skip)(track)
                    liked, skips = liked + (track.id in wanted), skips + (track.id not in wanted)
                    songs |= {track.id} & set(wanted)
    return skips / 10, len(songs)


if __name__ == "__main__":
    main()
