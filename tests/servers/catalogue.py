"""Tracks put straight into a library, since matching never opens a file."""

import os
from pathlib import Path

from segue.track import FileTags, Identity


def catalogue(library, path, size=1000, duration=200.0, *, span=(None, None), track=None, **tags):
    """Store a file, with a new track unless one is given, and return the track's id."""
    store = library._store
    with store.transaction():
        file_id = store._database.value(
            """INSERT INTO files (path, size, modified, tag_reader) VALUES (?, ?, 0, 0)
            ON CONFLICT DO UPDATE SET size = size RETURNING id""",
            [os.fsencode(path), size],
        )
        track = track or store.locations.new_track(Identity(file_id, duration, ()))
        store.locations.put(track, file_id, Path(path), span, FileTags(**tags))
        store.locations.choose([track])
    return track


def make_copies(library, *track_ids):
    sql = "UPDATE tracks SET cluster = ?1, recording = ?1, confirmed = 1 WHERE id = ?2"
    library._store._database.repeat(sql, [(10**6 + track_ids[0], each) for each in track_ids])
