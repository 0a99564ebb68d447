"""The library on disk: one SQLite database, and index files that can be rebuilt from it."""

from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from weakref import finalize

from segue.errors import LibraryError
from segue.store.albums import Albums
from segue.store.database import Database, NoRoomError
from segue.store.descriptions import Descriptions
from segue.store.files import Files
from segue.store.formats import create, current_format, format_of, migrate
from segue.store.locations import Locations
from segue.store.lock import Lock
from segue.store.names import Artists, Genres, Suggestions
from segue.store.outputs import Outputs
from segue.store.playlists import Mixes, Playlists
from segue.store.plays import History, Plays
from segue.store.radios import Radios
from segue.store.ratings import Ratings
from segue.store.recordings import Recordings
from segue.store.search import Search
from segue.store.servers import Servers, ServerSongs
from segue.store.sessions import Sessions
from segue.store.settings import Settings
from segue.store.tracks import Tracks


class Store:
    """Only this package writes SQL. Each attribute reads and writes one kind of thing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        try:
            # Private, because it holds what its owner listens to.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise LibraryError(
                f"Cannot use {folder} as the library's folder: {error.strerror}."
            ) from error
        self._database = database = _open(self.folder / "library.sqlite")
        self.read_only = database.read_only or database.stands_in
        self.files = Files(database)
        self.tracks = Tracks(database)
        self.recordings = Recordings(database)
        self.search = Search(database)
        self.artists = Artists(database)
        self.albums = Albums(database)
        self.genres = Genres(database)
        self.locations = Locations(database)
        self.descriptions = Descriptions(database)
        self.plays = Plays(database)
        self.history = History(database)
        self.ratings = Ratings(database)
        self.radios = Radios(database)
        self.sessions = Sessions(database)
        self.playlists = Playlists(database)
        self.suggestions = Suggestions(database)
        self.mixes = Mixes(database)
        self.servers = Servers(database)
        self.server_songs = ServerSongs(database)
        self.outputs = Outputs(database)
        self.settings = Settings(database)
        self.scan_lock = self.lock("scan")

    def lock(self, name: str) -> Lock:
        return Lock(self.folder / f"{name}.lock")

    def prune(self) -> None:
        """Settle new albums, and remove the artists, albums and genres that have no track left."""
        with self.transaction():
            self.albums.settle()
            for names in (self.artists, self.albums, self.genres):
                names.prune()

    def transaction(self, *, write: bool = True) -> AbstractContextManager[None]:
        """Make all changes or none, and see no one else's meanwhile. Nested ones join the outer.

        One that writes holds up every other writer, so open no file and make no request in it.
        """
        return self._database.transaction(write=write)

    def deriving(self) -> AbstractContextManager[None]:
        """Open a transaction for what can be worked out again. Even a temporary copy takes it."""
        return self._database.deriving()

    def unmapped(self) -> AbstractContextManager[None]:
        """Read much of the database once, in little memory."""
        return self._database.unmapped()

    def close(self) -> None:
        self._database.close()


def _open(path: Path) -> Database:
    database = Database(path)
    try:
        if not (version := format_of(database)):
            create(database)
        elif version < current_format():
            if not database.read_only:
                with suppress(NoRoomError):
                    migrate(database)
                    return database
            with closing(database):
                return _migrated_copy(database)
    except BaseException:
        database.close()
        raise
    return database


def _migrated_copy(database: Database) -> Database:
    """Return a migrated temporary copy, so that an older library answers even if unwritable."""
    import shutil
    import tempfile

    path = Path(tempfile.mkdtemp(prefix="segue-"), database.path.name)
    copy = Database(path, standing_in_for=database.path)
    finalize(copy, shutil.rmtree, path.parent, ignore_errors=True)
    database.copy_to(path)
    with closing(copy):
        migrate(copy)
    return copy
