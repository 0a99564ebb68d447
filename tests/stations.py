"""A small analysed library for tests of the radio and its players. Import both fixtures."""

import shutil

import pytest

from segue import Library
from tests.music import STYLES, song, write
from tests.sharing import built_once

SONGS_A_STYLE = 8


def write_song(music, style, number, **tags):
    tags = {"artist": f"{style} band {number}", "title": f"{style} {number}", "genre": style} | tags
    return write(music / style / f"{style}{number}.flac", song(style, number), **tags)


@pytest.fixture(scope="session")
def analysed(tmp_path_factory):
    """A folder that holds `music` and its `library`. No test may change it."""
    return built_once(tmp_path_factory, "stations", _write_and_analyse)


def _write_and_analyse(folder):
    for style in STYLES:
        for number in range(SONGS_A_STYLE):
            write_song(folder / "music", style, number)
    with Library(folder / "library") as library:
        library.add([folder / "music"], jobs=1)


@pytest.fixture
def library(analysed, tmp_path):
    """A copy of that library, over the shared music."""
    with Library(shutil.copytree(analysed / "library", tmp_path / "library")) as library:
        yield library


def own_music(library, analysed, folder):
    """Move the library to a copy of the music, which a test may change."""
    shutil.copytree(analysed / "music", folder)
    library.add([folder], jobs=1)
    library.forget(analysed / "music")
    return folder


def verdicts(steps):
    return [(step.track.title, step.verdict) for step in steps]
