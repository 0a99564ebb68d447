"""The recordings that a library holds more than once."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from segue.collection.recordings.confirming import confirm, sure_groups
from segue.errors import AudioError
from segue.store import Store
from segue.store.tracks import best_first
from segue.track import Track


def duplicates(store: Store, progress: Callable[[int, int], None]) -> list[list[Track]]:
    """Return groups of files, each with its best first. People delete by this, so all is heard."""
    firsts, copies = confirm(store, progress=progress), store.tracks.copies_of_each
    recordings = {files[0].id: files for files in copies(store.recordings.all()).values()}
    found = [
        same
        for files in recordings.values()
        for heard in sure_groups(store, _distinct_files(files), firsts)
        for same in _told_apart(store, heard)
        if len(same) > 1
    ]
    return sorted(found, key=lambda files: min((str(f.path), f.start or 0) for f in files))


def _distinct_files(files: list[Track]) -> list[Track]:
    """A link and its target are one file. To delete the spare one could delete both."""
    found: dict[object, Track] = {}
    for file in sorted(files, key=lambda file: file.path.resolve() != file.path):
        with suppress(OSError):  # One that is not there now is no spare either.
            status = file.path.stat()
            found.setdefault(
                (status.st_dev, status.st_ino or file.path.resolve(), file.start), file
            )
    return best_first(list(found.values())) or files[:1]


def _told_apart(store: Store, files: list[Track]) -> list[list[Track]]:
    """Until its next scan, an older library may hold an edit as a second file of one track."""
    groups, heard = defaultdict(list), cache(_hash)
    first_of = {file.id: file for file in reversed(files)}
    for file in files:
        first = first_of[file.id]
        is_same = file is first or store.tracks.audio_hash(file.id) or heard(file) == heard(first)
        groups[None if is_same else heard(file)].append(file)
    return list(groups.values())


def _hash(file: Track) -> bytes:
    from segue.analysis.audio.files import open_audio
    from segue.analysis.audio.identity import hash_of

    with suppress(AudioError, OSError), open_audio(file.path) as decoder:
        return hash_of(decoder)
    return bytes(file.path)
