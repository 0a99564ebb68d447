"""Sync with a server that has all of a library, at one size and at ten times that.

The servers are the tests' stand-ins. Only the process of `segue sync` is measured.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from random import Random

from measure import SEGUE, print_header, print_row, run

import segue

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.servers.catalogue import catalogue
from tests.servers.jellyfin import Jellyfin
from tests.servers.navidrome import Navidrome
from tests.servers.stand_in import MediaFile

CASES = {
    "Jellyfin, real paths": (Jellyfin, "{number:02} {title}.flac"),
    "Jellyfin, every file named 01 to 10": (Jellyfin, "{number:02}.flac"),
    "Navidrome, made-up paths": (Navidrome, "{number:02}.flac"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--songs", type=int, default=10_000)
    sizes = [size := parser.parse_args().songs, 10 * size]
    start = run(*SEGUE, "sync", "--help")
    print(f"Starting takes {start.cpu:.2f} s and {start.megabytes:.0f} MB. Growth leaves that out.")
    print_header("CPU seconds, peak MB", *(f"{n:,} songs" for n in sizes), "Growth")
    for name, case in CASES.items():
        small, large = (cost(*case, size) for size in sizes)
        time = (large.cpu - start.cpu) / (small.cpu - start.cpu)
        memory = (large.megabytes - start.megabytes) / (small.megabytes - start.megabytes)
        cells = (f"{each.cpu:.1f}, {each.megabytes:.0f}" for each in (small, large))
        print_row(name, *cells, f"{time:.1f}, {memory:.1f}")


def cost(kind, naming, size):
    files = list(collection(naming, size))
    with (
        tempfile.TemporaryDirectory() as folder,
        segue.Library(folder) as library,
        kind(files) as server,
    ):
        with library._store.transaction():
            track_ids = [stored(library, file) for file in files]
        connection = library.connect(server.url, server.user, server.password)
        spent = run(*SEGUE, "--library", folder, "sync")
        songs = library._store.server_songs.of_tracks(connection.id, track_ids)
    if [songs[each][0].song for each in track_ids] != [file.id for file in files]:
        raise SystemExit("Some songs were matched wrongly.")
    return spent


def collection(naming, size):
    """Albums of ten, four to an artist. A third of the songs have been played."""
    draw = Random(0)

    def name():
        return " ".join("".join(draw.choices("aeioubdklmnrst", k=6)).title() for _ in range(2))

    for index in range(size):
        if index % 40 == 0:
            artist = name()
        if index % 10 == 0:
            album = name()
        title, number = name(), index % 10 + 1
        path = f"/data/{artist}/{album}/{naming.format(number=number, title=title)}"
        length = {"size": draw.randrange(10**7, 4 * 10**7), "duration": draw.uniform(120, 420)}
        opinions = {"owner": {"plays": 3}} if index % 3 == 0 else {}
        yield MediaFile(path, title, artist, album, number, **length, opinions=opinions)


def stored(library, file):
    tags = {"artist": file.artist, "album": file.album, "title": file.title}
    path = file.path.replace("/data", "/srv/music", 1)
    return catalogue(library, path, file.size, file.duration, track_number=file.number, **tags)


if __name__ == "__main__":
    main()
