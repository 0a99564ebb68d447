"""The library on disk: one SQLite database, and index files that can be rebuilt from it."""

from contextlib import AbstractContextManager, closing
from pathlib import Path
from weakref import finalize

from segue.errors import LibraryError
from segue.store.database import Database
from segue.store.descriptions import Descriptions
from segue.store.files import Files
from segue.store.history import History
from segue.store.lock import ScanLock
from segue.store.migrations import create, current_format, format_of, migrate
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
        self.database = _open(self.folder / "library.sqlite")
        self.files = Files(self.database)
        self.places = Places(self.database)
        self.tracks = Tracks(self.database)
        self.descriptions = Descriptions(self.database)
        self.history = History(self.database)
        self.stations = Stations(self.database)
        self.scan_lock = ScanLock(self.folder / "scan.lock")

    def transaction(self, *, write: bool = True) -> AbstractContextManager[None]:
        """Make all changes or none, and see no one else's meanwhile. Nested ones join the outer."""
        return self.database.transaction(write=write)

    def close(self) -> None:
        self.database.close()


def _open(path: Path) -> Database:
    database = Database(path)
    try:
        if not (version := format_of(database)):
            create(database)
        elif version < current_format() and database.read_only:
            with closing(database):
                return _migrated_copy(database)
        elif version < current_format():
            migrate(database)
    except BaseException:
        database.close()
        raise
    return database


def _migrated_copy(database: Database) -> Database:
    """An older library that cannot be written still answers, from a temporary copy."""
    import shutil
    import tempfile

    path = Path(tempfile.mkdtemp(prefix="segue-"), database.path.name)
    copy = Database(path, read_only=True)
    finalize(copy, shutil.rmtree, path.parent, ignore_errors=True)
    database.copy_to(path)
    with closing(Database(path)) as writable:
        migrate(writable, backup=False)
    return copy
