"""Criteria that go by a track's tags, its length and where its file is."""

import fnmatch
import os
import re
import unicodedata
from itertools import chain, islice
from pathlib import Path
from typing import Self

from segue.collection.lookup import folders_named, near_folders, spellings
from segue.names import genre_words, has_phrase, near_names, performers, plain
from segue.selection.criteria import base
from segue.selection.criteria.base import Criterion, Named, Range, Roots, texts_of
from segue.store import Store
from segue.track import Track, values_in

_MOST_FILES_TRIED = 5000


class Genre(Named):
    about = "this genre; rock also means Hard Rock"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        names = [name for text in texts for name in re.split("[,;]", text.strip(",; "))]
        self.names = [name.strip() for name in texts_of("genre", names)]
        self._genres = list(map(genre_words, self.names))

    def matches(self, track: Track) -> bool:
        return any(map(self._has, values_in(track.genre)))

    def overlaps(self, other: Self) -> bool:
        return any(map(other._has, self._genres))

    def shortlist(self, store: Store) -> list[int]:
        return store.genres.track_ids(self._has)

    def consult(self, store: Store) -> dict[str, list[str]]:
        known = store.genres.names()
        return {
            name: near_names(genre, known)
            for name, genre in zip(self.names, self._genres, strict=True)
            if not any(has_phrase(key, genre) for key in known)
        }

    @staticmethod
    def suggestions(store: Store, text: str, limit: int) -> list[str]:
        # A comma always parts genres, so "rock, pop" is never "Pop Rock".
        return [] if "," in text else store.suggestions.names("genres", genre_words(text), limit)

    @staticmethod
    def is_known(store: Store, name: str) -> bool:
        return any(has_phrase(key, genre_words(name)) for key in store.genres.names())

    def _has(self, name: str) -> bool:
        return any(has_phrase(genre_words(name), genre) for genre in self._genres)


class Artist(Named):
    about = "this artist or composer"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._artists = set(map(plain, texts))

    def matches(self, track: Track) -> bool:
        tags = track.artist, *track.artists, track.album_artist, track.composer
        return any(self._artists & performers(tag) for tag in tags)

    def overlaps(self, other: Self) -> bool:
        return bool(self._artists & other._artists)

    def shortlist(self, store: Store) -> list[int]:
        return store.artists.track_ids(self._artists)

    def consult(self, store: Store) -> dict[str, list[str]]:
        found = {text: store.artists.keys(text) for text in self.texts}
        self._artists.update(*found.values())
        unknown = [text for text in self.texts if not found[text]]
        known = store.artists.names() if unknown else {}
        return {text: near_names(plain(text), known) for text in unknown}

    @staticmethod
    def suggestions(store: Store, text: str, limit: int) -> list[str]:
        return store.suggestions.names("artists", plain(text), limit)

    @staticmethod
    def is_known(store: Store, name: str) -> bool:
        return bool(store.artists.keys(name))


class Year(Range):
    field, about = "year", "these years, such as 1994, 1990s or 2010-"
    parse = staticmethod(base.years)


class Duration(Range):
    field, about = "duration", "these lengths, such as 2:00-8:00 or 20:00-"
    parse = staticmethod(base.durations)


class Folder(Named):
    metavar, about = "FOLDER", "this folder"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        self._roots = roots
        self._folders = {folder for text in texts for folder in spellings(text, roots)}
        self._prefixes = tuple(os.path.join(folder, "") for folder in self._folders)

    def matches(self, track: Track) -> bool:
        return os.path.join(track.path, "").startswith(self._prefixes)

    def overlaps(self, other: Self) -> bool:
        return bool(self._folders & other._folders)

    def shortlist(self, store: Store) -> list[int]:
        return [i for folder in self._folders for i in store.tracks.ids_within(Path(folder))]

    def consult(self, store: Store) -> dict[str, list[str]]:
        return {
            text: near_folders(text, self._roots)
            for text in self.texts
            if not any(store.files.holds(Path(each)) for each in spellings(text, self._roots))
        }

    def stored(self) -> list[str]:
        return sorted({each for text in self.texts for each in folders_named(text, self._roots)})

    @staticmethod
    def is_known(store: Store, name: str) -> bool:
        return bool(_with_music(store, name))

    @classmethod
    def completed(cls, store: Store, texts: list[str]) -> list[str]:
        """Return the folders that have music, of all those that `stored` gives for a name."""
        found = {text: _with_music(store, text) for text in texts}
        names = {os.path.basename(text) for text in texts if found[text]}
        others = (t for t in texts if not found[t] and os.path.basename(t) not in names)
        return [*chain(*found.values()), *(cls.whole(store, text) for text in others)]

    @staticmethod
    def suggestions(store: Store, text: str, limit: int) -> list[str]:
        """Return folders whose paths hold the text, each cut after the name in which that ends."""
        typed, folders = _folded(os.path.expanduser(text)), dict[str, None]()
        if not typed:
            return [str(root) for root in store.files.roots() if root.is_dir()][:limit]
        for _, path in islice(store.tracks.paths(os.path.expanduser(text)), _MOST_FILES_TRIED):
            folder = os.path.dirname(path)
            if typed in _folded(folder):
                while typed in _folded(above := os.path.dirname(folder)) and above != folder:
                    folder = above
                folders[folder] = None
            if len(folders) == limit:
                break
        return list(folders)


class Pattern(Criterion):
    """Text with wildcards, anywhere in a path. Brackets are plain text, as in "[Live]"."""

    metavar, about = "TEXT", "paths that hold this text, where * stands for anything"

    def __init__(self, texts: list[str], roots: Roots) -> None:
        super().__init__(texts, roots)
        patterns = (_folded(os.path.expanduser(text)).replace("[", "[[]") for text in texts)
        self._expressions = [re.compile(fnmatch.translate(f"*{each}*")) for each in patterns]

    def matches(self, track: Track) -> bool:
        return self._has(str(track.path))

    def overlaps(self, other: Self) -> bool:
        return any(map(other._has, self.texts))

    def shortlist(self, store: Store) -> list[int]:
        return [track_id for track_id, path in store.tracks.paths() if self._has(path)]

    def consult(self, store: Store) -> dict[str, list[str]]:
        return {
            text: []
            for text, expression in zip(self.texts, self._expressions, strict=True)
            if not any(
                expression.match(_folded(path))
                for _, path in store.tracks.paths(os.path.expanduser(text))
            )
        }

    def _has(self, path: str) -> bool:
        folded = _folded(path)
        return any(expression.match(folded) for expression in self._expressions)


def _with_music(store: Store, name: str) -> list[str]:
    return [
        each
        for each in sorted(spellings(name, store.files.roots()))
        if store.files.holds(Path(each))
    ]


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
