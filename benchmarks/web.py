"""Measure the player's server during a scan of a large library, and the map on real music."""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import soundfile
from measure import SEGUE, print_header, print_row, query_floor, seconds
from synthetic import Tune, fill

import segue
from segue.maps.layout import lay_out

ROUNDS = 100
LISTENERS, SKIPS = 20, 10
FILES_TO_SCAN = 2000
ZOOMING = """async (frames) => {
    for (let i = 0; i < frames; i++) {
        const wheel = { deltaY: i % 2 ? 10 : -10, clientX: 600, clientY: 450 };
        document.getElementById("map").dispatchEvent(new WheelEvent("wheel", wheel));
        await new Promise(requestAnimationFrame);
    }
}"""


class Client:
    def __init__(self, link):
        parts = urlsplit(link)
        self._connection = HTTPConnection(parts.netloc, timeout=120)
        self._headers = {
            "authorization": f"Bearer {parts.query.removeprefix('token=')}",
            "content-type": "application/json",
        }

    def __call__(self, path, body=None):
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, f"/api/{path}", data, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 400:
            raise ConnectionError(f"{path}: {response.status} {answer}")
        return json.loads(answer or "null")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=100_000, help="0 leaves the server out")
    parser.add_argument("--library", type=Path, metavar="DIR", help="copy this, and build none")
    parser.add_argument("--map", type=Path, metavar="FOLDER", help="real music to map")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.map:
            map_quality(options.map, Path(scratch, "real"))
        if options.tracks:
            folder = large_library(scratch, options.tracks, options.library)
            with serving(folder) as link:
                under_scan(link, write_tunes(Path(scratch, "new")))
            map_cost(folder)
            if chromium := shutil.which("chromium"):
                with serving(folder) as link:
                    frame_cost(link, chromium)


def large_library(scratch, tracks, kept):
    folder = Path(scratch, "library")
    if kept:
        shutil.copytree(kept, folder, ignore=shutil.ignore_patterns("music"))
    else:
        with segue.Library(folder) as library:
            fill(library, Path(scratch, "music"), tracks)
    return folder


def map_quality(music, folder):
    from sklearn.decomposition import PCA
    from sklearn.manifold import trustworthiness

    with segue.Library(folder) as library:
        library.add([music])
        points = library._indexes.get("facets").points
        layouts = {"The map": library.browse.draw_map().positions}
    for name, share in [("Half", 2), ("A quarter", 4)]:
        name += " laid out, and the rest placed by their neighbours"
        layouts[name] = lay_out(points, len(points) // share)
    layouts["The first two principal components"] = PCA(2).fit_transform(points)
    print_header(f"{len(points):,} tracks", "Trustworthiness, k = 10")
    for name, positions in layouts.items():
        print_row(
            name, f"{trustworthiness(points, positions, n_neighbors=10, metric='cosine'):.3f}"
        )


def map_cost(folder):
    print_header("Map", "CPU seconds")
    with segue.Library(folder) as library:
        library._indexes.get("facets")
        for name, afresh in [("Laying out all", True), ("Checking for new tracks", False)]:
            cost = seconds(lambda a=afresh: library.browse.draw_map(afresh=a), time.process_time)
            print_row(name, f"{cost:.1f}")


def frame_cost(link, chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{link}#map")
        page.get_by_text("Pick one to play").wait_for(timeout=300_000)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        began = busy()
        page.evaluate(ZOOMING, ROUNDS)
        print_row("A frame of zooming in Chromium", f"{(busy() - began) / ROUNDS:.4f}")


def write_tunes(folder):
    folder.mkdir()
    for number in range(FILES_TO_SCAN):
        soundfile.write(folder / f"{number}.wav", Tune(1000 + number).read(0, 12, 8000), 8000)
    return folder


@contextmanager
def serving(folder):
    command = [*SEGUE, "--library", folder, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        link = server.stdout.readline().strip()
        try:
            yield link
        finally:
            Client(link)("quit", {})


def under_scan(link, music):
    ask = Client(link)
    size = ask("status")["tracks"]
    tracks = ask(f"suggestions?limit={ROUNDS}")
    ask("scan", {"paths": [str(music)]})
    while (scan := ask("status")["scan"])["running"] and scan["done"] < 20:
        time.sleep(0.2)
    latencies(ask, tracks, size)
    crowd(link, tracks[:LISTENERS])
    if not Client(link)("status")["scan"]["running"]:
        raise SystemExit("The scan ended before the measurements did. Raise FILES_TO_SCAN.")


def latencies(ask, tracks, size):
    radio = ask("radios", {"seeds": [tracks[0]["id"]]})

    def search(text):
        return ask(f"tracks?{urlencode({'q': text})}")

    def leave(action):
        radio.update(ask(f"radios/{radio['id']}/{action}", {"track": radio["track"]["id"]}))

    floor = query_floor(size)
    works = {
        "An empty request": lambda _: ask("ping"),
        "The query floor": lambda _: floor(),
        "A search for one letter": lambda track: search(track["title"][0]),
        "A search for two letters": lambda track: search(track["title"][:2]),
        "A search for an artist": lambda track: search(track["artist"] or track["title"]),
        # The page asks what comes next after every step, while the new track starts.
        "What comes next, and why, after a skip": lambda _: ask(f"radios/{radio['id']}"),
        "A yes": lambda _: leave("accept"),
        "What comes next, and why, after a yes": lambda _: ask(f"radios/{radio['id']}"),
        "A skip": lambda _: leave("skip"),
        "A second skip at once, with no look ahead": lambda _: leave("skip"),
    }
    times = np.array(
        [[seconds(lambda w=work, t=track: w(t)) for work in works.values()] for track in tracks]
    )
    medians, slow = np.percentile(times, [50, 95], axis=0)
    allowance = 10 * medians[0] + medians[1]
    ratio = "Median ÷ budget"
    print_header(f"{size:,} tracks", "Median, ms", "95th percentile, ms", ratio)
    for name, median, high in zip(works, medians, slow, strict=True):
        print_row(name, f"{1e3 * median:.1f}", f"{1e3 * high:.1f}", f"{median / allowance:.2f}")


def crowd(link, seeds):
    def listen(seed):
        """Return the time of each skip, and whether the trail holds just what was played here."""
        ask, played, times = Client(link), [], []
        radio = ask("radios", {"seeds": [seed["id"]]})
        for _ in range(SKIPS):
            played.append(radio["track"]["id"])
            began = time.perf_counter()
            radio = ask(f"radios/{radio['id']}/skip", {"track": played[-1]})
            times.append(time.perf_counter() - began)
            trail = ask(f"radios/{radio['id']}")["trail"]
        return times, [step["track"]["id"] for step in trail] == [*played, radio["track"]["id"]]

    with ThreadPoolExecutor(len(seeds)) as pool:
        futures = [pool.submit(listen, seed) for seed in seeds]
    results = [future.result() for future in futures if not future.exception()]
    print_header("Listeners at once", "With an error", "With another's track", "Median skip, ms")
    print_row(
        len(seeds),
        len(futures) - len(results),
        sum(not own for _, own in results),
        f"{1e3 * np.median([times for times, _ in results]):.0f}",
    )


if __name__ == "__main__":
    main()
