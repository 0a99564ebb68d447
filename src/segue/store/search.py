"""The full-text index of tracks' words."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from segue.store.database import Database
from segue.store.files import LOST
from segue.text import words
from segue.track import FileTags

Field = Literal["name", "album", "file", "credits"]
"""What words are looked for in: artist and title, the album, the file's name, or other names."""

_MOST_WORDS = 64

FIRST_MATCHES = "(SELECT rowid FROM search WHERE search MATCH :query LIMIT 1000) AS found"
"""The locations among which artists and albums are looked for. One letter may match them all."""


def query(text: str, fields: Sequence[Field], *, prefixes: bool = False) -> str:
    """Return the FTS5 query for all the words of a text. With no word, it matches nothing."""
    # Words hold only letters and digits, so nothing in them can be taken for query syntax.
    terms = [f'"{word}"{"*" * prefixes}' for word in words(text)[:_MOST_WORDS]] or ['""']
    return f"{{{' '.join(fields)}}}: ({' '.join(terms)})"


def begins(text: str, name: str) -> bool:
    """Whether each word of a text begins a word of a name, as in a query with prefixes."""
    own = words(name)
    return all(any(word.startswith(wanted) for word in own) for wanted in words(text))


class Search:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, location_id: int, tags: FileTags, path: Path) -> None:
        """List the words of a new location."""
        texts = [f"{tags.artist or ''} {tags.title or path.stem}", tags.album or "", path.name]
        names = [*tags.artists, tags.album_artist, tags.artist_sort, tags.album_artist_sort]
        names += [tags.composer, tags.work, tags.movement]
        texts.append(
            " ".join(name for name in dict.fromkeys(names) if name and name != tags.artist)
        )
        self._database.rows(
            "INSERT INTO search (rowid, name, album, file, credits) VALUES (?, ?, ?, ?, ?)",
            [location_id, *(" ".join(words(text)) for text in texts)],
        )

    def track_ids(
        self,
        text: str,
        fields: Sequence[Field] = ("name",),
        *,
        prefixes: bool = False,
        limit: int,
        offset: int = 0,
    ) -> list[int]:
        """Return tracks that have all the words of `text`, or words that begin with them."""
        return self._database.column(
            """SELECT DISTINCT track_id FROM search
            CROSS JOIN locations ON locations.id = search.rowid
            WHERE search MATCH ? LIMIT ? OFFSET ?""",
            [query(text, fields, prefixes=prefixes), limit, offset],
        )

    def files(self, name: str, *, missing: bool) -> list[str]:
        """Return the paths of files with tracks whose names have all the words of this one."""
        paths = self._database.column(
            f"""SELECT DISTINCT path FROM search CROSS JOIN locations ON locations.id = search.rowid
            CROSS JOIN files ON files.id = file_id
            WHERE search MATCH ? AND {LOST} = ?""",
            [query(name, ["file"]), missing],
        )
        return list(map(os.fsdecode, paths))
