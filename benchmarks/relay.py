"""Measure the relay before a real supysonic: skips, a stream's speed and memory, twenty listeners.

It needs supysonic-cli and supysonic-server on the path.
"""

import argparse
import os
import re
import shutil
import signal
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from unittest import mock

import httpx
import numpy as np
import psutil
from measure import SEGUE, print_header, print_row

import segue

sys.path.append(str(Path(__file__).parents[1]))

from tests.servers.real import USERS, Supysonic
from tests.servers.relay.apps import App, Front

ACCEPTED = 20
DAYS = 14
LISTENERS = 20
ENDLESS = {
    "Batches of 5, by artist (as Tempus asks)": {"name": "Tempus", "by": "artistId"},
    "Batches of 3 (an app that Segue does not know)": {"name": "app", "count": 50},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of clips with genre and artist tags")
    parser.add_argument("--keep", type=Path, help="keep the library here")
    parser.add_argument("--seeds", type=int, default=120)
    parser.add_argument("--only", nargs="+", default=["skips", "days", "stream", "crowd"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        with segue.Library(kept := options.keep or Path(scratch, "kept")) as library:
            library.add(options.corpus)
        folder = shutil.copytree(kept, Path(scratch, "library"))
        with Supysonic(Path(scratch, "server"), options.corpus.absolute()) as server:
            with segue.Library(folder) as library:
                library.sync(
                    library.connect(server.url, *next(iter(USERS.items())), playlists=False)
                )
                print(f"Method: {library.default_method()}")
            songs = server.call("search3", query="", songCount=10**6)["searchResult3"]["song"]
            songs.sort(key=lambda song: song["path"])
            for part in (skips, days, stream, crowd):
                if part.__name__ in options.only:
                    part(folder, server, songs, options)


def skips(folder, server, songs, options):
    """A listener accepts the seed's genre. Each run has a library that knows nothing of them."""
    seeds = [songs[i] for i in np.random.default_rng(0).permutation(len(songs))[: options.seeds]]
    print_header("Queue", f"Skips on the way to {ACCEPTED} songs", "Median")
    for label, how in {**ENDLESS, "One long list": None}.items():
        runs = []
        for seed in seeds:
            with fresh(folder) as front:
                runs.append(count_skips(front, seed, how))
        error = statistics.stdev(runs) / len(runs) ** 0.5
        print_row(label, f"{statistics.mean(runs):.1f} ± {error:.1f}", statistics.median(runs))


def count_skips(front, seed, how):
    def likes(song):
        return song["genre"] == seed["genre"]

    if how:
        asking = {key: value for key, value in how.items() if key != "name"}
        heard = App(front, how["name"]).listen(seed, likes, **asking)
    else:
        heard = long_list(App(front), seed)
    accepted = skipped = 0
    for song in heard:
        accepted, skipped = accepted + likes(song), skipped + (not likes(song))
        if accepted == ACCEPTED:
            return skipped
    raise SystemExit("The queue ran dry.")


def long_list(app, seed):
    """Few listeners get to the end of the first hundred, which are the same in a longer list."""
    yield seed
    yield from app.similar(seed["id"], 100)
    yield from app.similar(seed["id"], 500)[100:]


def days(folder, server, songs, options):
    """One endless queue, heard for twenty accepted songs a day. The app keeps only its last few."""
    runs = []
    for seed in songs[:: len(songs) // 8]:
        with fresh(folder) as front, mock.patch("time.time", front.clock):
            app, queue, skipped = App(front, "Tempus"), [seed], np.zeros(DAYS)
            for day in range(DAYS):
                accepted = 0
                while accepted < ACCEPTED:
                    app.begin(song := queue.pop(0))
                    queue = queue or app.similar(song["artistId"], 25)
                    app.leave(song, is_liked := song["genre"] == seed["genre"])
                    accepted, skipped[day] = accepted + is_liked, skipped[day] + (not is_liked)
                app.wait(25 * 3600)
            runs.append(skipped)
    print_header("Day", *range(1, DAYS + 1))
    print_row("Skips", *(f"{mean:.1f}" for mean in np.mean(runs, axis=0)))


@contextmanager
def fresh(folder):
    """Yield a relay in this process, whose clock the apps set, on a copy of the library."""
    with tempfile.TemporaryDirectory() as scratch:
        library = segue.Library(shutil.copytree(folder, Path(scratch, "library")))
        with library, Front(library).listening() as front, front.http:
            yield front


@contextmanager
def serving(folder):
    """Yield a front for `segue serve --relay`, in a process of its own, and that process."""
    command = [*SEGUE, "--library", folder, "serve", "--port", "0", "--relay", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stdout if line.startswith("Relay")).split()[-1]
            with segue.Library(folder) as library, (front := Front(library)).http:
                front.url = url
                yield front, psutil.Process(process.pid)
        finally:
            process.send_signal(signal.SIGTERM)


def stream(folder, server, songs, options):
    """The corpus has no large file, so for the while one song's is a sparse one of 1 GB."""
    song, large = songs[0], server.folder / "large.opus"
    with large.open("wb") as file:
        file.truncate(10**9)
    path = os.path.join(server.music, song["path"])
    with sqlite3.connect(server.folder / "supysonic.db") as database:
        database.execute("UPDATE track SET path = ? WHERE path = ?", [str(large), path])
    try:
        with serving(folder) as (front, process):
            login = App(front).login | {"id": song["id"], "format": "raw"}
            target = httpx.URL("/rest/stream.view", params=login).raw_path
            fetch(front.url, target, 10**6)
            settle(process)
            before, rounds, cpu = process.memory_info().rss, [], sum(process.cpu_times()[:2])
            with watching(process) as peaks:
                for _ in range(3):
                    rounds.append([fetch(url, target) for url in (server.url, front.url)])
                cpu = sum(process.cpu_times()[:2]) - cpu
                fetch(front.url, target, 10**7, pause=0.02)
    finally:
        with sqlite3.connect(server.folder / "supysonic.db") as database:
            database.execute("UPDATE track SET path = ? WHERE path = ?", [path, str(large)])
    direct, relayed = map(statistics.median, zip(*rounds, strict=True))
    print_header("Direct, MB/s", "Relayed, MB/s", "MB a second of the relay's CPU", "MB grown")
    print_row(*(f"{n:.0f}" for n in (direct, relayed, 3000 / cpu, (max(peaks) - before) / 1e6)))


def settle(process):
    """Wait until it has loaded what the player needs."""
    while process.cpu_percent(1) > 2 or process.children():
        pass


def fetch(url, target, most=10**9, pause=0):
    """Return the megabytes a second. It reads a bare socket, so the reader is not what is timed."""
    port, buffer, got = httpx.URL(url).port, bytearray(65536 if pause else 2**20), 0
    with socket.create_connection(("127.0.0.1", port)) as connection:
        began = time.perf_counter()
        connection.sendall(b"GET %s HTTP/1.1\r\nHost: music\r\n\r\n" % target)
        assert re.match(rb"HTTP/1.1 200", connection.recv(12))
        while got < most:
            if not (size := connection.recv_into(buffer)):
                raise SystemExit("The stream broke off.")
            got += size
            if pause:
                time.sleep(pause)
    return got / 1e6 / (time.perf_counter() - began)


@contextmanager
def watching(process):
    peaks, over = [], threading.Event()

    def watch():
        while not over.wait(0.05):
            peaks.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peaks
    finally:
        over.set()


def crowd(folder, server, songs, options):
    """Each user plays and streams thirty songs without a pause, all at once."""
    users = [f"listener{number}" for number in range(LISTENERS)]
    for user in users:
        server._cli("user", "add", user, "-p", user)

    def listen(user, seed):
        app, errors = App(front, "Tempus", user, password=user), 0
        radio = app.listen(seed, lambda song: song["genre"] == seed["genre"], by="artistId")
        heard = []
        for song in islice(radio, 30):
            heard.append(song)
            errors += len(app.get("stream", id=song["id"], format="raw").content) != song["size"]
        stored = [title for title, _ in front.plays(user)]
        return len(heard), errors + 30 - len(heard), stored == [song["title"] for song in heard]

    pool = ThreadPoolExecutor(LISTENERS)
    with serving(folder) as (front, process), watching(process) as peaks, pool:
        results = list(pool.map(listen, users, songs[:: len(songs) // LISTENERS]))
    print_header("Listeners", "Songs", "Errors", "Histories that are right", "Peak MB")
    print_row(LISTENERS, *map(sum, zip(*results, strict=True)), f"{max(peaks) / 1e6:.0f}")


if __name__ == "__main__":
    main()
