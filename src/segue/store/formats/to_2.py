"""From format 1 to format 2. Tags that format 1 did not keep are read by the next scan."""

import os
import re
from pathlib import Path

from segue.store.albums import Albums
from segue.store.database import Database
from segue.store.formats import Migration, schema
from segue.store.names import Artists, Genres
from segue.store.search import Search
from segue.track import FileTags

_TAGS = "artist", "title", "album", "album_artist", "genre", "year"
_LOCATION = f'id, track_id, file_id, start, "end", overwritten, {", ".join(_TAGS)}'

# Each old table that changes: its new name, the new columns, and what fills them.
_REBUILT = {
    "files": (
        "files",
        "id, path, size, modified, sheet, missing, tag_reader",
        # A file that gave no track has no tags to read again, and might hang a worker again.
        "*, id NOT IN (SELECT file_id FROM old_places)",
    ),
    "visits": ("scan_results", "file_id, descriptors, tracks, failure", "*"),
    "tracks": ("tracks", "id, head, duration, marks, location_id, missing", "*"),
    "places": ("locations", _LOCATION, "*"),
    "stations": (
        "radios",
        "id, name, folded, request, rewound",
        """id, name, folded, json_remove(settings, '$.rewound'),
        coalesce(json_extract(settings, '$.rewound'), 0)""",
    ),
    "history": ("plays", "track_id, time, verdict, judged, radio_id", "*"),
    "never": ("bans", "track_id", "*"),
}
_KEPT = re.compile(r"TABLE (roots|descriptions|sample|fits|state) ")


def _run(database: Database) -> None:
    for kind, name in database.rows(
        "SELECT type, name FROM sqlite_master WHERE type != 'table' AND sql NOT NULL"
    ):
        database.rows(f'DROP {kind} "{name}"')
    database.rows("DROP TABLE search")
    # Otherwise the kept tables' references would follow each table to its temporary name.
    database.rows("PRAGMA legacy_alter_table = ON")
    for old in _REBUILT:
        database.rows(f"ALTER TABLE {old} RENAME TO old_{old}")
    database.rows("PRAGMA legacy_alter_table = OFF")
    for statement in schema(2):
        if not _KEPT.search(statement):
            database.rows(statement)
    for old, (new, columns, values) in _REBUILT.items():
        # The count of ids goes on, so that a forgotten one is never used again.
        database.rows("UPDATE sqlite_sequence SET name = ? WHERE name = ?", [new, f"old_{old}"])
        database.rows(f"INSERT INTO {new} ({columns}) SELECT {values} FROM old_{old}")
        database.rows(f"DROP TABLE old_{old}")


def _link_names(database: Database) -> None:
    """Fill the artists, albums, genres and search index as a scan does, in the current format."""
    artists, albums, genres = Artists(database), Albums(database), Genres(database)
    search, last = Search(database), 0
    while rows := database.rows(
        f"""SELECT locations.id, path, {", ".join(_TAGS)} FROM locations
        JOIN files ON files.id = file_id WHERE locations.id > ? ORDER BY 1 LIMIT 10000""",
        [last],
    ):
        for last, path, *values in rows:
            tags = FileTags(**dict(zip(_TAGS, values, strict=True)))
            artists.link(last, tags)
            albums.link(last, tags)
            genres.link(last, tags)
            search.link(last, tags, Path(os.fsdecode(path)))
    albums.settle()


MIGRATION = Migration(_run, {old: new for old, (new, *_) in _REBUILT.items()}, derive=_link_names)
