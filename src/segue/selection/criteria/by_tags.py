"""Criteria that go by a track's tags and length."""

import re
from typing import Self

from segue.names import genre_words, has_phrase, near_names, performers, plain
from segue.selection.criteria import ranges
from segue.selection.criteria.kinds import Range, Roots, texts_of
from segue.selection.criteria.named import Named
from segue.store import Store
from segue.track import Track, values_in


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
    parse = staticmethod(ranges.years)


class Duration(Range):
    field, about = "duration", "these lengths, such as 2:00-8:00 or 20:00-"
    parse = staticmethod(ranges.durations)
