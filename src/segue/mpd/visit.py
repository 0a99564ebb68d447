"""A connection for one job."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from segue.library.browsing import Browsing
from segue.library.collection import PathLike
from segue.mpd.client import Client, LostError, MpdError
from segue.mpd.connection import connect
from segue.mpd.folder import music_folder
from segue.mpd.songs import Songs


@contextmanager
def visiting(
    library: Browsing, music_dir: PathLike | None, environment: Mapping[str, str]
) -> Iterator[tuple[Client, Songs]]:
    given = Path(music_dir) if music_dir else None
    with closing(connect(environment)) as client:
        try:
            yield client, Songs(library, music_folder(client, library, given))
        except LostError as error:
            raise MpdError(f"Lost MPD: {error}.") from error
