"""From paths, as people and other programs spell them, to the library's folders and files."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from segue.errors import AudioError, SeedError, reason
from segue.names import artists, is_numbering, near_names, plain
from segue.store import Store
from segue.text import chosen_code_page, words
from segue.track import Track


def folders_named(text: str, roots: Collection[Path]) -> set[str]:
    """Return the folders that a name may mean: from here, and from each music folder."""
    from_here = text.split(os.sep, 1)[0] in (".", "..")
    bases = [Path(), *(() if from_here else roots)]
    return {os.path.abspath(base / os.path.expanduser(text)) for base in bases}


def spellings(text: str, roots: Collection[Path]) -> set[str]:
    """Return what a folder may be called in the library, which keeps links unresolved."""
    named = folders_named(text, roots)
    named |= {_as_on_disk(folder) for folder in named}
    real = {Path(os.path.realpath(folder)) for folder in named}
    for root in roots:
        target = os.path.realpath(root)
        named |= {str(root / f.relative_to(target)) for f in real if f.is_relative_to(target)}
    named |= set(map(str, real))
    return named | {unicodedata.normalize(form, f) for f in named for form in ("NFC", "NFD")}


def near_folders(text: str, roots: Collection[Path]) -> list[str]:
    """Return the folders that lie where a name points, and are called nearly the same."""
    beside = {
        plain(name): os.path.join(os.path.dirname(os.path.normpath(text)), name)
        for folder in folders_named(text, roots)
        for name in next(os.walk(os.path.dirname(folder)), ("", [], []))[1]
        if name != os.path.basename(folder)
    }
    return near_names(plain(Path(text).name), beside)


def _as_on_disk(folder: str) -> str:
    """Mend the letter case and the slashes of a folder that is not there as it was typed."""
    if os.path.exists(folder):
        return folder
    found = Path()
    for part in Path(folder.replace("\\", "/")).parts:
        if os.path.exists(found / part):
            found /= part
            continue
        try:
            found /= next(n for n in sorted(os.listdir(found)) if n.casefold() == part.casefold())
        except (OSError, StopIteration):
            return folder
    return str(found)


class FolderState(NamedTuple):
    path: Path
    tracks: int
    missing: int
    """Tracks that were there, and of which the last scan found no file."""

    problem: str | None
    """Why its music cannot be reached now, to follow its path."""


def folder_state(store: Store, path: Path) -> FolderState:
    tracks, missing = store.files.count_tracks(path)
    return FolderState(path, tracks, missing, _problem(path, had_music=bool(tracks or missing)))


def _problem(path: Path, *, had_music: bool) -> str | None:
    try:
        with os.scandir(path) as entries:
            # A drive's mount point stays behind as an empty folder.
            if had_music and not next(entries, None):
                return "is empty. Is its drive unplugged?"
    except (FileNotFoundError, NotADirectoryError):
        if not os.path.isfile(path):
            return "is not there. Is its drive unplugged, or has it moved?"
    except OSError as error:
        return f"cannot be read: {reason(error)}."
    return None


# Words in names of files and folders that do not say whose music is in them.
_ANY_ARTISTS = frozenset(
    words(
        """the a of and in at on my new other misc very all various artist artists unknown untitled
        live concert unplugged acoustic greatest hits best essential ultimate definitive complete
        gold platinum collection anthology compilation compilations single singles album albums ep
        eps lp demo demos remix remixes mix mixes rarities b sides bonus extra extras deluxe edition
        remaster remastered session sessions studio unreleased bootleg bootlegs soundtrack ost
        original christmas self titled discography song songs tracks hidden intro introduction outro
        interlude skit overture prelude finale reprise instrumental volume part pt chapter i ii iii
        iv v one two three flac mp3 aac ogg opus grandes exitos en ao vivo titel piste pista traccia
        faixa лучшее лучшие песни концерт сборник диск дорожка трек 精选集 精選 曲目"""
    )
)
_PLACES = frozenset(
    words(
        """my old new all itunes media library audio files download downloads backup backups desktop
        documents sdcard storage mnt share nas data lossless lossy rip rips flac mp3 mp3s music
        musik musica musique muziek muzyka моя музыка 音乐 音樂 音楽 음악"""
    )
)


Ending = tuple[str, ...]
"""The last parts of a path, from the name backward."""

_FEW_OF_ONE_NAME = 4


def tracks_in_file(store: Store, path: Path) -> list[Track]:
    """Return a file's tracks, or none if there is no such file.

    A file that no scan has seen is one track. That has the id of the library's track with the same
    audio, or else 0.
    """
    if (tracks := store.tracks.at(path)) or not os.path.exists(path) or os.path.isdir(path):
        return tracks
    from segue.analysis.audio.files import open_audio
    from segue.analysis.audio.identity import hash_of, identify
    from segue.analysis.audio.tags import read_properties

    with reading_seed(path), open_audio(path) as decoder:
        tags, codec, bitrate, _ = read_properties(decoder, chosen_code_page())
        identity = identify(decoder)
        known = store.tracks.matching(identity)
        own = hash_of(decoder) if any(known.values()) else None
    track_id = next((each for each in known if known[each] in (None, own)), 0)
    encoding: dict[str, Any] = {"duration": identity.duration, "codec": codec, "bitrate": bitrate}
    return [Track(id=track_id, path=path, **encoding, **tags.of_track())]


def path_from(folder: Path, location: str) -> Path:
    """Return where a path in a list leads. Links stay unresolved, as in the library."""
    path = os.path.join(folder, os.path.expanduser(location))
    lexical = os.path.abspath(path)
    # ".." leads from where a linked folder really is.
    if ".." in path and os.path.exists(path) and not os.path.exists(lexical):
        return Path(os.path.realpath(path))
    return Path(lexical)


@contextmanager
def reading_seed(path: Path) -> Iterator[None]:
    try:
        yield
    except (AudioError, OSError) as error:
        raise SeedError(f"Cannot use {path} as a seed: {reason(error)}.") from error


class PathMatch(NamedTuple):
    paths: Sequence[Path] = ()
    """The files that end most like the foreign path. With more than one, it is ambiguous."""

    whole: bool = False
    """Whether they end in all of it."""


class PathMatcher:
    """Finds the file for a path that only ends like its own, as other machines' and MPD's do.

    Use one for a whole list: it reads the files of each name once, however many share it.

    Case and the kind of slash never count. In a path that a person has `typed`, neither do accents
    and punctuation. In a program's they do, or "C#.flac" would be taken for "C.flac".
    """

    def __init__(self, store: Store, *, typed: bool = False, missing: bool = False) -> None:
        self._store, self._typed, self._missing = store, typed, missing
        self._endings: dict[str, dict[Ending, list[Path]]] = {}
        self._learned: dict[str, list[str]] | None = None

    def learn(self, files: Iterable[str]) -> None:
        """Match against just these. For a whole collection, that is quicker than name by name."""
        self._learned = defaultdict(list)
        for file in files:
            for name in self._ending(os.path.basename(file))[:1]:
                self._learned[name].append(file)

    def match(self, foreign: str) -> PathMatch:
        """Find the files that end in all of a path, or else in enough of it."""
        shared, rest, paths = self._split(foreign)
        if not paths or (rest and not self._is_enough(shared, rest, paths[0])):
            return PathMatch()
        return PathMatch(paths, whole=not rest)

    def file(self, foreign: str) -> Path | None:
        """Return the one file that a playlist's entry must mean. "CD1/01.flac" may mean any."""
        shared, rest, paths = self._split(foreign)
        return paths[0] if len(paths) == 1 and self._is_enough(shared, rest, paths[0]) else None

    def _split(self, foreign: str) -> tuple[Ending, Ending, list[Path]]:
        """Return the longest ending that any files share, the folders before it, and the files."""
        files = self._named(wanted[0]) if (wanted := self._ending(foreign)) else {}
        parts = 0
        while parts < len(wanted) and wanted[: parts + 1] in files:
            parts += 1
        return wanted[:parts], wanted[parts:], files.get(wanted[:parts], [])

    def _is_enough(self, shared: Ending, theirs: Ending, path: Path) -> bool:
        """Whether two paths differ only in where the music is kept, and not in whose it is."""
        name, *folders = shared
        if theirs and not folders:
            return False
        names = [name.rpartition(".")[0] or name, *folders]
        own = self._ending(str(path))[len(shared) :]
        we_start = _is_top(own) or own in self._tops
        is_telling = not all(map(_is_generic, names))
        albums = [folder for folder in folders if not _is_disc(folder)]
        if _is_top(theirs) and (is_telling or (we_start and albums)):
            return True
        # The folder before the ending may be an artist's, on either side.
        tagged = {artist for track in self._store.tracks.at(path) for artist in artists(track)}
        if any(_mentions((*shared, *theirs[:2]), artist) for artist in tagged):
            return True
        if own and not we_start and _mentions(theirs[:1], own[0]):
            return True
        if not is_telling or any(_mentions(own[:1], artist) for artist in tagged):
            return False
        return we_start or (len(albums) > 1 and not _is_generic(albums[-1]))

    @cached_property
    def _tops(self) -> set[Ending]:
        """The library's music folders, and those that lead to them."""
        roots = [self._ending(str(root)) for root in self._store.files.roots()]
        return {root[start:] for root in roots for start in range(len(root))}

    def _named(self, name: str) -> dict[Ending, list[Path]]:
        """Return the files of one name, by each of their endings."""
        if name in self._endings:
            return self._endings[name]
        if self._learned is None:
            files = self._store.search.files(name, missing=self._missing)
        else:
            files = self._learned.get(name, [])
        endings = defaultdict(list)
        for file in files:
            if (ending := self._ending(file))[0] == name:
                path = Path(file)
                for parts in range(1, len(ending) + 1):
                    endings[ending[:parts]].append(path)
        # Kept for every file of a collection, they would double the memory of a sync.
        if self._learned is None or len(files) > _FEW_OF_ONE_NAME:
            self._endings[name] = endings
        return endings

    def _ending(self, path: str) -> Ending:
        parts = re.split(r"[\\/]", unicodedata.normalize("NFC", path).casefold())
        return tuple(
            (self._typed and " ".join(words(part))) or part
            for part in reversed(parts)
            if part not in ("", ".", "..")
        )


def _is_top(folders: Ending) -> bool:
    """Whether the last of some folders is where music is kept, as D:\\Music or /home/me is."""
    return not folders or _holds_music(folders[0]) or folders[1:2] in (("users",), ("home",))


def _mentions(parts: Ending, name: str) -> bool:
    """Whether a part has a name's words, as "Beatles, The" and "Beatles - 1969" have."""
    wanted = set(plain(name).split())
    return any(wanted <= set(plain(part).split()) for part in parts)


def _is_generic(name: str) -> bool:
    """Whether any artist might have it, as with "CD1", "Greatest Hits" or "01 Intro"."""
    return all(word in _ANY_ARTISTS or is_numbering(word) for word in words(name))


def _is_disc(folder: str) -> bool:
    """Whether it is like "CD1" or "2". A longer number, such as 1989, may be a name."""
    name = " ".join(words(folder))
    return is_numbering(name) and not (name.isdecimal() and len(name) > 2)


def _holds_music(folder: str) -> bool:
    """Whether it is named like a drive or a place for music, and not like an artist."""
    named = {word for word in words(folder) if not word.isdecimal()}
    return folder.endswith(":") or (bool(named) and named <= _PLACES)
