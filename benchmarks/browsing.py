"""Measure what the player's pages ask of a large library, and skips while mixes are being made."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from measure import print_header, print_row, query_floor, seconds
from web import Client, large_library, serving

ROUNDS = 30


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=100_000)
    parser.add_argument("--library", type=Path, metavar="DIR", help="copy this, and build none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = large_library(scratch, options.tracks, options.library)
        with serving(folder) as link:
            ask = Client(link)
            tracks = [track for track in ask("suggestions?limit=500") if track["on_album"]]
            skips_beside_mixes(ask, tracks[0])
            pages(ask, tracks[:ROUNDS])


def skips_beside_mixes(ask, seed):
    radio = ask("radios", {"seeds": [seed["id"]]})

    def skip():
        radio.update(ask(f"radios/{radio['id']}/skip", {"track": radio["track"]["id"]}))

    def timed_skip():
        time.sleep(0.1)
        return seconds(skip)

    before, beside = [timed_skip() for _ in range(ROUNDS)], []
    while ask("mixes")["making"]:
        beside.append(timed_skip())
    if not beside:
        raise SystemExit("Today's mixes have been made already. Give another library.")
    print_header("A skip", "Median, ms", "Slowest, ms")
    for name, times in [("Alone", before), ("While the mixes are made", beside)]:
        print_row(name, f"{1e3 * statistics.median(times):.1f}", f"{1e3 * max(times):.0f}")


def pages(ask, tracks):
    size = ask("status")["tracks"]
    floor = query_floor(size)
    albums = {track["id"]: ask(f"tracks/{track['id']}/album")["id"] for track in tracks}

    def about(path, **query):
        return ask(f"{path}?{urlencode(query)}")

    works = {
        "An empty request": lambda _: ask("ping"),
        "The query floor": lambda _: floor(),
        "Today's mixes": lambda _: ask("mixes"),
        "Artists for one letter": lambda track: about("artists", q=track["artist"][0]),
        "Albums for one letter": lambda track: about("albums", q=track["album"][0]),
        "An artist": lambda track: about("artist", name=track["artist"]),
        "An album": lambda track: ask(f"albums/{albums[track['id']]}"),
        "Similar artists": lambda track: about("artist/similar", name=track["artist"]),
        "Similar albums": lambda track: ask(f"albums/{albums[track['id']]}/similar"),
    }
    times = [[seconds(lambda w=w, t=track: w(t)) for w in works.values()] for track in tracks]
    medians = [statistics.median(column) for column in zip(*times, strict=True)]
    print_header(f"{size:,} tracks", "Median, ms", "Median ÷ budget")
    for name, median in zip(works, medians, strict=True):
        print_row(name, f"{1e3 * median:.1f}", f"{median / (10 * medians[0] + medians[1]):.2f}")


if __name__ == "__main__":
    main()
