"""A library with albums, discs, covers and awkward titles. Import its fixtures to use them."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

import segue
from tests.conftest import scan_in_process
from tests.music import song, write
from tests.pictures import picture
from tests.sharing import built_once
from tests.web.listener import CRAWL
from tests.web.site import Site

RATE = 11025
KEYS = ["C major", "A minor", "G major", "E minor", "D major", "B minor", "A major"]
PRELUDES = [f"Chopin: 24 Préludes, Op. 28: No. {n} in {key}" for n, key in enumerate(KEYS, 1)]
ARABIC = "أعطني الناي وغن فالغنا سر الوجود وأنين الناي يبقى بعد أن يفنى الوجود"
MARKUP = '<img src=x onerror="document.title=1"> 100% AC/DC?#'
COLOUR = (20, 200, 40)


def write_music(folder):
    def add(path, style, seed, **tags):
        write(folder / path, song(style, seed, 21, RATE), RATE, **tags)

    for n, title in enumerate(PRELUDES):
        # Neither the names of the files nor the track numbers alone give the order.
        tags = {"artist": "Ada Pianist", "composer": "Frédéric Chopin", "album": "Préludes"}
        tags |= {"title": title, "track": str(n % 4 + 1), "genre": "Classical", "bpm": "60"}
        add(f"chopin/CD{n // 4 + 1}/{9 - n}.flac", "organ", n, **tags)
    for n in range(6):
        name = ["Night Shift", "Day Shift"][n // 3]
        tags = {"artist": name + " feat. Guest" * (n == 0), "album": f"{name} Live", "bpm": "128"}
        add(f"{name}/{n}.flac", "dance", n, title=f"Floor {n}", genre="Techno", **tags)
    add("odd/arabic.flac", "plucked", 0, title=ARABIC, artist=f"فيروز {ARABIC}", album="Mix")
    add("odd/markup.flac", "plucked", 1, title=MARKUP, artist=MARKUP, album=MARKUP, genre=MARKUP)
    add("odd/untagged.flac", "plucked", 2)
    add("odd/gone.flac", "plucked", 3, title="Gone", artist="Other", album="Mix")
    for album in ("chopin", "Night Shift", "Day Shift", "odd"):
        (folder / album / "cover.png").write_bytes(picture(COLOUR))


@pytest.fixture(scope="session")
def records(tmp_path_factory):
    """The library's folder, to read only: 16 tracks, and "Gone", which is missing."""
    return built_once(tmp_path_factory, "records", _write_and_scan) / "library"


def _write_and_scan(folder):
    write_music(folder / "music")
    with segue.Library(folder / "library") as library, pytest.MonkeyPatch.context() as patch:
        scan_in_process(patch)
        library.add(folder / "music")
        (folder / "music/odd/gone.flac").unlink()
        library.add()
        library.browse.draw_map()
        library.mixes()


@pytest.fixture
def shop(browser, records, tmp_path):
    """A server for a copy of that library."""
    with closing(Site(browser, shutil.copytree(records, tmp_path / "served"))) as site:
        yield site
    assert site.problems == []


def visit(site, device, address=""):
    """Open a section. Songs play slowly, so that none ends while a busy machine runs a test."""
    page = site.open(device)
    page.context.add_init_script(CRAWL)
    page.evaluate(CRAWL)
    expect(page.locator("#home-view > div:visible")).to_have_count(1)
    page.evaluate("(address) => (location.hash = address)", address)
    return page


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    expect(page.locator("#found-title")).to_contain_text("found")
    return page.locator("#results li")


def playing(page):
    return page.locator("#title")
