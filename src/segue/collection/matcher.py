"""Which track a song is: a server's song, a row of a table, a playlist's entry or a lost track.

A caller says what it knows in a `SongInfo`. The clues are tried from the strongest down, each one
only if the song has it:

1. A real path.
2. The very size of a file that has the song's path, its MusicBrainz id or one of its names. This
   goes first, since a path that is made up from tags, or an id that all releases of a recording
   share, can point at another edition.
3. That path or id alone, and then the names.

Below the first, a track must have the song's length, and the tags choose among several. A clue
decides if one recording is left.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from segue.collection.lookup import PathMatcher, path_from, tracks_in_file
from segue.collection.recordings.clusters import SAME_LENGTH, tolerance
from segue.errors import SeedError
from segue.names import album_title, is_numbering, lead_artist, plain
from segue.names import song as song_key
from segue.store import Store
from segue.store.locations import Location
from segue.store.search import Field
from segue.track import Track

Way = Literal["path", "musicbrainz", "tags"]
MatchOutcome = Way | Literal["unknown", "ambiguous", "cue"]
"""How a song was found, or why it was not. "cue" is a whole disc that a sheet divides."""

Candidate = Track | Location

T = TypeVar("T")

_LENGTH_SLACK = 2.5
"""Seconds by which another program's length may differ. Subsonic drops the fraction."""

_MOST_CANDIDATES = 100
"""With more, a clue says nothing. The limit keeps each song's time constant."""

_MOST_SEARCHED = 1000
"""How many tracks that merely hold a name's words are looked at."""


class SongInfo(NamedTuple):
    """What is known of a song. None is not known, whereas an empty tag is known to be empty."""

    paths: Sequence[str] = ()
    """What its location may mean, the likeliest first."""

    title: str | None = None
    artist: str | None = None
    album: str | None = None
    track_number: int | None = None
    size: int = 0
    duration: float = 0
    musicbrainz: str = ""

    on_server: bool = False
    """Whether it is a file that a server will play for the track.

    Another take will not do then, so the album must agree too, and a whole disc is none of its
    tracks. A server lists thousands, so the library is read once, with each file's own tags.
    """

    in_playlist: bool = False
    """Whether it is a playlist's entry, which may be a file that no scan has seen.

    There are no tags to fall back on then, so its path is also tried with the other slash, and
    behind the name of the list's folder.
    """

    folder: Path | None = None
    """Where its paths lead from, if they are real ones. A server may make a path up from tags."""

    measured: Track | None = None
    """The song as a Segue stored it, whose file is to be found again among those that are present.

    The length is then exact, so a weaker name will do, such as the file's.
    """


class SongMatch(NamedTuple):
    outcome: MatchOutcome
    tracks: Sequence[Candidate] = ()
    """The track and then any copies that fit as well. If it is ambiguous, all that fit."""

    same_file: bool = False
    path: str = ""
    """The real path that it was found by."""

    @property
    def track_id(self) -> int | None:
        return self.tracks[0].id if self.tracks and self.outcome != "ambiguous" else None


def match_by_name(store: Store, track: Track) -> Track | None:
    """Return the one recording with a track's length and name, when its sound is not at hand."""
    found = SongMatcher(store).match(SongInfo(duration=track.duration, measured=track)).track_id
    return next(iter(store.tracks.by_ids([found])), None) if found else None


class SongMatcher:
    """Use one for a whole server, table or list: it keeps what it has read of the library."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._present_files = PathMatcher(store)

    def match(self, song: SongInfo) -> SongMatch:
        if song.folder and (match := self._by_real_path(song, song.folder)):
            return match
        tied: Sequence[Candidate] = ()
        weaker: list[tuple[Way, Sequence[Candidate]]] = []
        for way, found in self._by_file(song):
            fitting = [each for each in found if _fits(song, each)]
            if same := _narrowed(song, [each for each in fitting if each.size == song.size]):
                if self._is_one_recording(same):
                    return SongMatch(way, same, True)
                tied = tied or same
            if way == "path":
                fitting = [each for each in fitting if not _contradicts(song, each)]
                if not fitting and any(each.start is not None for each in found):
                    return SongMatch("cue")
            weaker.append((way, fitting))
        if tied:
            return SongMatch("ambiguous", tied)
        if song.size and song.size in self._image_sizes:
            return SongMatch("cue")
        for way, candidates in chain(weaker, self._by_names(song)):
            if left := _narrowed(song, [each for each in candidates if _fits(song, each)]):
                if self._is_one_recording(left):
                    return SongMatch(way, left)
                tied = tied or left
        return SongMatch("ambiguous" if tied else "unknown", tied)

    def _by_real_path(self, song: SongInfo, folder: Path) -> SongMatch | None:
        """Find a file where any path says, or else one that ends alike. A title divides a disc."""
        for look in (self._here, self._elsewhere):
            for path in song.paths:
                if "\0" not in path and (tracks := look(song, folder, path)):
                    if len(tracks) > 1 and song.title is not None:
                        tracks = [t for t in tracks if plain(t.title or "") == plain(song.title)]
                    if not tracks:
                        return SongMatch("cue")
                    return SongMatch("ambiguous" if tracks[1:] else "path", tracks, path=path)
        return None

    def _here(self, song: SongInfo, folder: Path, path: str) -> list[Track]:
        if not song.in_playlist:
            file = path_from(folder, path)
            return self._store.tracks.at(file) if self._store.files.is_known(file) else []
        with suppress(SeedError):
            for spelling in dict.fromkeys([path, path.replace("\\", "/")]):
                if tracks := tracks_in_file(self._store, path_from(folder, spelling)):
                    return tracks
        return []

    def _elsewhere(self, song: SongInfo, folder: Path, path: str) -> list[Track]:
        whole, store = path_from(folder, path), self._store
        if os.path.isfile(whole) if song.in_playlist else store.files.is_known(whole):
            return []  # The file is here, but is not audio.
        spellings = [path, str(whole)] if song.in_playlist else [path]
        file = next(filter(None, map(self._present_files.file, spellings)), None)
        return store.tracks.at(file) if file else []

    def _by_file(self, song: SongInfo) -> Iterator[tuple[Way, Sequence[Location]]]:
        """Yield the files with the song's path, with its id, and with its size and a name."""
        for path in () if song.folder else song.paths:
            files = _few(self._all_files.match(path).paths)
            yield "path", [each for file in files for each in self._by_path[str(file)]]
        if song.musicbrainz:
            yield "musicbrainz", _few(self._by_musicbrainz.get(song.musicbrainz, []))
        if song.size > 0:
            keys = _size_keys(song, song.title or "", next(iter(song.paths), ""))
            found = dict.fromkeys(it for key in keys for it in _few(self._by_size.get(key, [])))
            yield "tags", [each for each in found if not _contradicts(song, each)]

    def _by_names(self, song: SongInfo) -> Iterator[tuple[Way, Sequence[Candidate]]]:
        """Yield the tracks that are named like the song, which may be in another encoding."""
        if (key := _tags_key(song)) and song.on_server:
            if not is_numbering(key[1]):
                yield "tags", _few(self._by_tags.get((*key, album_title(song.album)), []))
        elif key:
            yield "tags", [t for t in self._search(" ".join(key), "name") if _tags_key(t) == key]
        if lost := song.measured:
            if song_key(lost):
                named = self._search(lost.name, "name")
                yield "tags", [t for t in named if plain(t.name) == plain(lost.name)]
            filed = self._search(lost.path.stem, "file")
            yield "path", [t for t in filed if _ending(t) == _ending(lost) and tolerance(lost, t)]

    def _search(self, text: str, field: Field) -> list[Track]:
        found = self._store.search.track_ids(text, [field], limit=_MOST_SEARCHED)
        return self._store.tracks.by_ids(found)

    def _is_one_recording(self, candidates: Sequence[Candidate]) -> bool:
        ids = {each.id for each in candidates}
        return len(ids) == 1 or self._store.recordings.count(ids) == 1

    @cached_property
    def _locations(self) -> list[Location]:
        return list(self._store.locations.all())

    @cached_property
    def _all_files(self) -> PathMatcher:
        files = PathMatcher(self._store)
        files.learn(self._by_path)
        return files

    @cached_property
    def _by_path(self) -> dict[str, list[Location]]:
        return self._index(lambda it: [it.path])

    @cached_property
    def _by_musicbrainz(self) -> dict[str, list[Location]]:
        return self._index(lambda it: [it.musicbrainz])

    @cached_property
    def _by_size(self) -> dict[int, list[Location]]:
        return self._index(lambda it: _size_keys(it, _title(it), it.path))

    @cached_property
    def _by_tags(self) -> dict[Hashable, list[Location]]:
        return self._index(lambda it: [(key := _tags_key(it)) and (*key, album_title(it.album))])

    @cached_property
    def _image_sizes(self) -> set[int]:
        return {each.size for each in self._locations if each.start is not None}

    def _index(self, keys: Callable[[Location], Iterable[T | None]]) -> dict[T, list[Location]]:
        index = defaultdict(list)
        for location in self._locations:
            for key in filter(None, keys(location)):
                index[key].append(location)
        return index


def _fits(song: SongInfo, candidate: Candidate) -> bool:
    """Whether the lengths agree. The same size proves more, since some servers only estimate."""
    gap, is_whole_file = abs(song.duration - candidate.duration), candidate.start is None
    if song.measured:
        return gap <= SAME_LENGTH and not candidate.missing
    if is_whole_file and candidate.size == song.size:
        return True
    return gap <= _LENGTH_SLACK if song.duration else is_whole_file or not song.on_server


def _contradicts(song: SongInfo, candidate: Candidate) -> bool:
    """Whether most tags differ. Two songs can share a short path, or if uncompressed a size."""
    pairs = (
        (song.title, candidate.title),
        (song.artist, candidate.artist),
        (song.album, candidate.album),
    )
    agreeing = [_begin_alike(theirs, ours) for theirs, ours in pairs if theirs and ours]
    return agreeing.count(False) > agreeing.count(True)


def _begin_alike(one: str, other: str) -> bool:
    shorter, longer = sorted([plain(one), plain(other)], key=len)
    return f"{longer} ".startswith(f"{shorter} ")


def _narrowed(song: SongInfo, candidates: list[Candidate]) -> list[Candidate]:
    """Keep those that agree with each known tag in turn, unless none does."""
    if len(candidates) < 2:
        return candidates
    tests: list[Callable[[Candidate], bool]] = [
        lambda it: song.on_server and not it.missing,
        lambda it: song.title is not None and plain(_title(it)) == plain(song.title),
        lambda it: song.album is not None and plain(it.album or "") == plain(song.album),
        lambda it: song.artist is not None and lead_artist(it.artist) == lead_artist(song.artist),
        lambda it: song.track_number is not None and it.track_number == song.track_number,
    ]
    for test in tests:
        candidates = list(filter(test, candidates)) or candidates
    return candidates


def _size_keys(song: SongInfo | Location, title: str, path: str) -> set[int]:
    """Pair the size with each name. Any will do, since servers dress titles up or misread them."""
    place = song.album and song.track_number and (plain(song.album), song.track_number)
    return {hash((song.size, name)) for name in (plain(title), plain(_stem(path)), place) if name}


def _tags_key(song: SongInfo | Candidate) -> tuple[str, str] | None:
    artist, title = lead_artist(song.artist), plain(song.title or "")
    return (artist, title) if artist and title else None


def _title(candidate: Candidate) -> str:
    return candidate.title or _stem(str(candidate.path))


def _stem(path: str) -> str:
    return os.path.splitext(path.replace("\\", "/").rpartition("/")[2])[0]


def _ending(track: Track) -> tuple[str, str]:
    return plain(track.path.parent.name), plain(track.path.stem)


def _few(candidates: Sequence[T]) -> Sequence[T]:
    return candidates if len(candidates) <= _MOST_CANDIDATES else []
