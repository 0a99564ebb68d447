"""Which track a server's song is, and the tracks of a server's playlist."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from segue.collection.lookup import PathMatcher
from segue.errors import SeedError, ServerError, needs_server
from segue.names import (
    album_title,
    did_you_mean,
    folded,
    is_numbering,
    lead_artist,
    near_names,
    plain,
)
from segue.servers.client.connections import client_of
from segue.servers.client.contract import ServerClient, Song
from segue.store import Store
from segue.store.servers import Connection, Location

# Which track a server's song is: by its path, its MusicBrainz id, or its size, length and tags.

Way = Literal["path", "musicbrainz", "tags"]
Miss = Literal["unknown", "ambiguous", "cue"]

T = TypeVar("T")

_SECONDS = 2.5
"""How far lengths may differ. Subsonic drops the fraction, and encoders pad."""

_MOST_CANDIDATES = 100
"""With more, a clue says nothing. The limit keeps each song's time constant."""


class SongMatch(NamedTuple):
    way: Way
    track_id: int
    same_file: bool


class SongMatcher:
    """Use one for a whole server: it reads the library once."""

    def __init__(self, store: Store) -> None:
        self._locations = list(store.server_songs.locations())
        self._by_path = self._index(lambda it: [it.path])
        self._paths = PathMatcher(store)
        self._paths.learn(self._by_path)

    def match(self, song: Song) -> SongMatch | Miss:
        """A file of the very same size goes first, since a path that is made up from tags, or an
        id that all releases of a recording share, can point at another edition."""
        miss: Miss = "unknown"
        others: list[tuple[Way, list[Location]]] = []
        for way, found in self._candidates(song):
            fitting = [each for each in found if _fits(song, each)]
            if same := [each for each in fitting if each.size == song.size]:
                if one := _only(song, same):
                    return SongMatch(way, one.track_id, True)
                miss = "ambiguous"
            if way == "path":
                fitting = [each for each in fitting if not _contradicts(song, each)]
            others.append((way, fitting))
            if way == "path" and not fitting and any(each.is_cue for each in found):
                return "cue"
        if miss == "ambiguous":
            return miss
        if song.size in self._image_sizes:
            return "cue"
        others.append(("tags", [each for each in self._named_like(song) if _fits(song, each)]))
        for way, fitting in others:
            if one := _only(song, fitting):
                return SongMatch(way, one.track_id, False)
        return "ambiguous" if any(fitting for _, fitting in others) else "unknown"

    def _candidates(self, song: Song) -> Iterator[tuple[Way, Sequence[Location]]]:
        paths = _few(self._paths.match(song.path).paths)
        yield "path", [each for path in paths for each in self._by_path[str(path)]]
        if song.musicbrainz:
            yield "musicbrainz", _few(self._by_musicbrainz.get(song.musicbrainz, []))
        keys = _size_keys(song.size, song.path, song.title, song.album, song.number)
        found = [each for key in keys for each in _few(self._by_size.get(key, []))]
        yield "tags", [each for each in found if not _contradicts(song, each)]

    def _named_like(self, song: Song) -> list[Location]:
        """The server may have another encoding, or the file may have been tagged since a scan."""
        key = _name_key(song.artist, song.title, song.album)
        return list(_few(self._by_name.get(key, []))) if key else []

    @cached_property
    def _by_musicbrainz(self) -> dict[Hashable, list[Location]]:
        return self._index(lambda it: [it.musicbrainz])

    @cached_property
    def _by_size(self) -> dict[Hashable, list[Location]]:
        return self._index(
            lambda it: _size_keys(it.size, it.path, it.title or _stem(it.path), it.album, it.number)
        )

    @cached_property
    def _by_name(self) -> dict[Hashable, list[Location]]:
        return self._index(lambda it: [_name_key(it.artist, it.title, it.album)])

    @cached_property
    def _image_sizes(self) -> set[int]:
        return {each.size for each in self._locations if each.is_cue}

    def _index(self, keys: Callable[[Location], Iterable[T | None]]) -> dict[T, list[Location]]:
        index = defaultdict(list)
        for location in self._locations:
            for key in filter(None, keys(location)):
                index[key].append(location)
        return index


def _few(candidates: Sequence[T]) -> Sequence[T]:
    return candidates if len(candidates) <= _MOST_CANDIDATES else []


def _stem(path: str) -> str:
    return os.path.splitext(path.replace("\\", "/").rpartition("/")[2])[0]


def _size_keys(size: int, path: str, title: str, album: str | None, number: int | None) -> set[int]:
    """Any one of these names will do, since servers dress titles up or read them otherwise."""
    names = [plain(title), plain(_stem(path)), album and number and (plain(album), number)]
    return {hash((size, name)) for name in names if name and size > 0}


def _name_key(artist: str | None, title: str | None, album: str | None) -> Hashable:
    who, what = lead_artist(artist), plain(title or "")
    return (who, what, album_title(album)) if who and not is_numbering(what) else None


def _fits(song: Song, location: Location) -> bool:
    """The size proves more than the length, which some servers only estimate."""
    if location.size == song.size and not location.is_cue:
        return True
    if not song.duration:
        return not location.is_cue
    return abs(song.duration - location.duration) <= _SECONDS


def _contradicts(song: Song, location: Location) -> bool:
    """Whether most tags differ. Two songs can share a short path, or if uncompressed a size."""
    pairs = (
        (song.title, location.title),
        (song.artist, location.artist),
        (song.album, location.album),
    )
    agreeing = [_begin_alike(theirs, ours) for theirs, ours in pairs if theirs and ours]
    return agreeing.count(False) > agreeing.count(True)


def _begin_alike(one: str, other: str) -> bool:
    shorter, longer = sorted([plain(one), plain(other)], key=len)
    return f"{longer} ".startswith(f"{shorter} ")


def _only(song: Song, candidates: list[Location]) -> Location | None:
    """Return the one recording that is left once the tags have had their say."""
    tests: list[Callable[[Location], bool]] = [
        lambda it: not it.missing,
        lambda it: plain(it.title or _stem(it.path)) == plain(song.title),
        lambda it: plain(it.album or "") == plain(song.album),
        lambda it: lead_artist(it.artist) == lead_artist(song.artist),
        lambda it: it.number == song.number,
    ]
    for test in tests if len(candidates) > 1 else ():
        candidates = list(filter(test, candidates)) or candidates
    return candidates[0] if len({each.recording for each in candidates}) == 1 else None


# A server's playlist as a seed.


def playlist_track_ids(store: Store, name: str) -> list[int]:
    """Return the tracks that it holds now, from the first server that has one of this name."""
    names: dict[str, str] = {}
    failure = None
    for connection in (connections := store.servers.all()):
        try:
            with client_of(store, connection) as client:
                if (songs := _songs(client, name, names)) is not None:
                    return _track_ids(store, connection, songs, name)
        except ServerError as error:
            failure = failure or error
    if not connections:
        raise SeedError(needs_server(f'"server:{name}" needs a media server.'))
    near = did_you_mean(near_names(folded(name), names))
    raise failure or SeedError(f'The server has no playlist "{name}".{near}')


def _songs(client: ServerClient, name: str, seen: dict[str, str]) -> list[Song] | None:
    playlists = client.playlists()
    seen |= {folded(each.name): each.name for each in playlists}
    found = [each for each in playlists if folded(each.name) == folded(name)]
    if len(found) > 1:
        found = list(filter(client.owns, found)) or found
        found = [each for each in found if each.name == name] or found
    if len(found) > 1:
        raise SeedError(f'{client.url} has {len(found)} playlists "{name}". Rename one of them.')
    return client.playlist_songs(found[0].id) if found else None


def _track_ids(store: Store, connection: Connection, songs: list[Song], name: str) -> list[int]:
    stored = store.server_songs.by_ids(connection.id, (song.id for song in songs))
    if all(song.id in stored and stored[song.id].mark == song.mark for song in songs):
        track_ids = [stored[song.id].track_id for song in songs]
    else:
        matches = map(SongMatcher(store).match, songs)
        track_ids = [each.track_id for each in matches if isinstance(each, SongMatch)]
    if not track_ids:
        raise SeedError(f'"{name}" on {connection.url} has no song that is in the library.')
    return track_ids
