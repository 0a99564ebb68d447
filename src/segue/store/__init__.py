"""The library on disk: one SQLite database, and index files that can be rebuilt from it."""

from pathlib import Path

from segue.errors import LibraryError
from segue.store.database import Database
from segue.store.descriptions import Descriptions
from segue.store.files import Files
from segue.store.history import History
from segue.store.lock import ScanLock
from segue.store.migrations import prepare
from segue.store.places import Places
from segue.store.stations import Stations
from segue.store.tracks import Tracks


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        try:
            # Private, because it holds what its owner listens to.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise LibraryError(
                f"Cannot use {folder} as the library's folder: {error.strerror}."
            ) from error
        self.database = Database(self.folder / "library.sqlite")
        try:
            prepare(self.database)
        except BaseException:
            self.close()
            raise
        self.files = Files(self.database)
        self.places = Places(self.database)
        self.tracks = Tracks(self.database)
        self.descriptions = Descriptions(self.database)
        self.history = History(self.database)
        self.stations = Stations(self.database)
        self.scan_lock = ScanLock(self.folder / "scan.lock")

    def close(self) -> None:
        self.database.close()
