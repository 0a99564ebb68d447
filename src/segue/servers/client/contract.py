"""What Segue asks of a media server, whichever protocol it speaks, and the login for it."""

import hashlib
import json
import math
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from segue.errors import LoginError, ServerError
from segue.paths import replacing
from segue.store.ratings import Rating
from segue.text import one_line

if TYPE_CHECKING:
    from segue.servers.client.transport import Answer, Transport

PAGE = 500
MOST_SONGS = 2_000_000

Record = dict[str, Any]


@dataclass(frozen=True)
class Login:
    fields: dict[str, str] = field(default_factory=dict, repr=False)
    """What the client sends with each call."""

    certificate: str | None = None
    """In PEM, if the owner gave one to trust."""

    @property
    def secrets(self) -> list[str]:
        """What must never be shown."""
        return [value.removeprefix("enc:") for value in self.fields.values()]


class Logins:
    """The stored logins, each in a file of its own that only the owner can read.

    They go by address, so a database from a backup cannot send one to another server.
    """

    def __init__(self, library_folder: Path) -> None:
        self._folder = library_folder / "logins"

    def read(self, url: str) -> Login:
        try:
            return Login(**json.loads(self._file(url).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise LoginError(f"The login for {url} cannot be read. Connect to it again.") from None

    def write(self, url: str, login: Login) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._folder.chmod(0o700)
        with replacing(self._file(url)) as file:
            os.chmod(file.name, 0o600)
            file.write(json.dumps(asdict(login)).encode())

    def remove(self, url: str) -> None:
        self._file(url).unlink(missing_ok=True)

    def _file(self, url: str) -> Path:
        return self._folder / f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.json"


class Song(NamedTuple):
    """A song as a server describes it. What it does not tell is empty, or 0."""

    id: str
    path: str = ""
    title: str = ""
    artist: str = ""
    album: str = ""
    number: int = 0
    size: int = 0
    duration: float = 0
    musicbrainz: str = ""
    album_id: str = ""
    artist_id: str = ""
    album_artist_id: str = ""
    rating: Rating = Rating()

    @property
    def mark(self) -> int:
        """A checksum that stays when its id changes, and changes when its id goes to another."""
        return zlib.crc32(f"{self.path}\0{self.title}".encode())


class RemotePlaylist(NamedTuple):
    id: str
    name: str
    owner: str = ""


class NowPlayingEntry(NamedTuple):
    """A song that some player of the server has on."""

    user: str
    player: str
    song: str
    duration: float
    position: float | None
    """In seconds, if the server knows."""

    paused: bool
    minutes_ago: float | None = None
    """Since it began, where a Subsonic server knows no more."""


class PagingError(ServerError):
    """The server gave the same page again, or fewer items than it counted."""


class ServerClient(ABC):
    """Calls as the user who connected. Safe to share between threads. Each raises ServerError."""

    def __init__(self, transport: "Transport", url: str, user: str, login: Login) -> None:
        self.url, self.user, self.login = url, user, login
        self.tls = transport.tls
        self._transport = transport

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    @staticmethod
    @abstractmethod
    def probe(transport: "Transport", url: str) -> "tuple[bool, Answer]":
        """Return whether such a server is there, asking without a login."""

    @classmethod
    @abstractmethod
    def log_in(
        cls, transport: "Transport", url: str, user: str, password: str, certificate: str | None
    ) -> Self: ...

    def log_out(self) -> None:  # noqa: B027
        """Make the token worthless, where the server can."""

    @abstractmethod
    def songs(self) -> Iterator[Song]:
        """Yield all, some perhaps twice. Raise PagingError at the end if that cannot be all."""

    @abstractmethod
    def songs_by_id(self, ids: Sequence[str]) -> Iterator[Song]:
        """Yield those that exist."""

    @abstractmethod
    def now_playing(self) -> list[NowPlayingEntry]: ...

    @abstractmethod
    def playlists(self) -> list[RemotePlaylist]: ...

    @abstractmethod
    def owns(self, playlist: RemotePlaylist) -> bool:
        """Whether it is the user's own. Users see public ones too, and administrators all."""

    @abstractmethod
    def playlist_songs(self, playlist_id: str) -> list[Song]: ...

    @abstractmethod
    def create_playlist(self, name: str, song_ids: Sequence[str]) -> str:
        """Make a private one, and return its id."""

    @abstractmethod
    def replace_playlist(self, playlist_id: str, name: str, song_ids: Sequence[str]) -> None: ...

    def mend_playlist(self, playlist_id: str, gone: Sequence[int]) -> bool:
        """Drop the entries at these places if the server trips over them. Return whether it did."""
        return False

    @abstractmethod
    def delete_playlist(self, playlist_id: str) -> None: ...

    def _paged(self, page_at: Callable[[int], list[Record]], key: str) -> Iterator[Record]:
        """Yield the items of each page up to an empty one, since any page may be short."""
        seen: set[str] = set()
        offset = 0
        while page := page_at(offset):
            new = {text(item.get(key)): item for item in page if text(item.get(key)) not in seen}
            if not new:
                if len(page) > PAGE:  # It takes no notice of paging, and gave everything at once.
                    return
                raise PagingError(f"{self.url} gives the same page again and again.")
            if (offset := offset + len(page)) > MOST_SONGS:
                raise ServerError(f"{self.url} lists more than the limit of {MOST_SONGS:,} songs.")
            seen.update(new)
            yield from new.values()


# Servers differ in what they leave out, and in whether ids and numbers are strings.


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Record]:
    """Old Subsonic servers give a list of one as the item itself."""
    items: Iterable[object] = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def first(value: object) -> Record:
    return next(iter(records(value)), {})


def text(value: object) -> str:
    return one_line(value) if isinstance(value, str | int) else ""


def number(value: Any) -> float:
    try:
        return found if math.isfinite(found := float(value)) and 0 < found < 2**62 else 0
    except (TypeError, ValueError, OverflowError):
        return 0


def rating(stars: float, starred: object, plays: object, played: object) -> Rating:
    """A favourite that has no rating counts as five stars."""
    try:
        when = datetime.fromisoformat(text(played))
        last = max(0, when.replace(tzinfo=when.tzinfo or UTC).timestamp())
    except ValueError:
        last = 0
    return Rating(
        min(stars, 5) or (5 if starred else None), int(number(plays)) or None, last or None
    )
