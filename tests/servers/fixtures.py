"""Servers that have the music of `tests.shelf`. Import all that is here, with a star.

Each has `url`, `user` and `password`, and the other users of `real.USERS`. The real ones are shared
by a module's tests. For other music, use the classes.
"""

import shutil

import pytest

from tests.logs import plain_log, verbose_log
from tests.servers.jellyfin import Jellyfin
from tests.servers.navidrome import Navidrome
from tests.servers.real import Maneki, Supysonic
from tests.servers.stand_in import media_files
from tests.shelf import music, shelf, shelf_folder

__all__ = [
    "jellyfin",
    "maneki",
    "music",
    "navidrome",
    "plain_log",
    "shelf",
    "shelf_folder",
    "supysonic",
    "verbose_log",
]


@pytest.fixture(scope="module")
def supysonic(shelf_folder, tmp_path_factory):
    with Supysonic(tmp_path_factory.mktemp("supysonic"), shelf_folder / "music") as server:
        yield server


@pytest.fixture(scope="module")
def maneki(shelf_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("maneki")
    with Maneki(folder, shutil.copytree(shelf_folder / "music", folder / "music")) as server:
        yield server


@pytest.fixture
def navidrome(shelf, music):
    with Navidrome(media_files(shelf.tracks(), music)) as server:
        yield server


@pytest.fixture
def jellyfin(shelf, music):
    with Jellyfin(media_files(shelf.tracks(), music, "/data/media")) as server:
        yield server


def connect(library, server, **options):
    return library.connect(server.url, server.user, server.password, **options)


def ids(library, seed):
    return [track.id for track in library.tracks_of(seed)]
