"""A larger library, with artists and albums. Import all three fixtures."""

import shutil

import pytest

import segue
from tests.music import STYLES, song, write
from tests.sharing import built_once

GENRES = {"organ": "Baroque", "plucked": "Folk Rock", "dance": "Techno"}


@pytest.fixture(scope="session")
def shelf_folder(tmp_path_factory):
    """Sixteen songs of each style, as STYLE/ARTIST/NUMBER.flac: four artists with an album each."""
    return built_once(tmp_path_factory, "shelf", _fill_shelf)


def _fill_shelf(folder):
    for style in STYLES:
        for number in range(16):
            band = number // 4
            write(
                folder / "music" / style / str(band) / f"{number}.flac",
                song(style, number, seconds=6 + number / 2, rate=22050),
                22050,
                artist=f"{style} band {band}",
                title=f"{style}{number}",
                album=f"Greatest {style}{'abcd'[band]}",
                genre=GENRES[style],
                date=str(1970 + 10 * band),
            )
    with segue.Library(folder / "library") as library:
        library.add(folder / "music", jobs=1)


@pytest.fixture
def music(shelf_folder):
    """To read only."""
    return shelf_folder / "music"


@pytest.fixture
def shelf(shelf_folder, tmp_path, workers):
    with segue.Library(shutil.copytree(shelf_folder / "library", tmp_path / "shelf")) as library:
        yield library
