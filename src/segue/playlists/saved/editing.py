"""Hand edits, by position or by an entry's id. Each returns a label for what it did.

Positions count the tracks that play, from 1.
"""

from collections.abc import Iterable, Sequence

from segue.errors import InputError, StaleError, advised
from segue.playlists.saved.working_copy import WorkingCopy
from segue.store.playlists import StoredEntry
from segue.text import count
from segue.track import Track

MOST_ENTRIES = 50_000


def add(copy: WorkingCopy, tracks: Sequence[Track], position: int | None) -> str:
    check_storable(tracks, len(copy.entries))
    entries, indexes = list(copy.entries), [*copy.playing(), len(copy.entries)]
    at = indexes[-1] if position is None else _index(copy, indexes, position)
    entries[at:at] = [StoredEntry(track.id, "added") for track in tracks]
    copy.set_entries(entries)
    return f"adding {copy.describe(entries[at : at + len(tracks)])}"


def remove(copy: WorkingCopy, positions: Iterable[int]) -> str:
    indexes = list(copy.playing())
    return _remove(copy, {_index(copy, indexes, position) for position in positions})


def remove_entry(copy: WorkingCopy, entry: int) -> str:
    """One that is gone already is no error."""
    return _remove(copy, {index for index, each in enumerate(copy.entries) if each.id == entry})


def move(copy: WorkingCopy, position: int, new_position: int) -> str:
    indexes = list(copy.playing())
    return _move(copy, _index(copy, indexes, position), _index(copy, indexes, new_position))


def move_entry(copy: WorkingCopy, entry: int, beside: int, *, after: bool) -> str:
    indexes = {each.id: index for index, each in enumerate(copy.entries)}
    if not indexes.keys() >= {entry, beside}:
        raise StaleError("The playlist was changed elsewhere, so nothing was moved.")
    source, gap = indexes[entry], indexes[beside] + after
    return _move(copy, source, gap - (source < gap))


def check_storable(tracks: Sequence[Track], beside: int = 0) -> None:
    if len(tracks) + beside > MOST_ENTRIES:
        raise InputError(f"A saved playlist may hold at most {MOST_ENTRIES:,} tracks.")
    if stranger := next((track for track in tracks if not track.id), None):
        raise InputError(
            advised(f"{stranger.path} is not in the library.", "Add it first, with: segue add")
        )


def _remove(copy: WorkingCopy, gone: set[int]) -> str:
    label = f"removing {copy.describe([copy.entries[index] for index in gone])}"
    copy.set_entries([entry for index, entry in enumerate(copy.entries) if index not in gone])
    return label


def _move(copy: WorkingCopy, source: int, target: int) -> str:
    entries = list(copy.entries)
    entry = entries.pop(source)
    entries.insert(target, entry._replace(edit=entry.edit or "moved"))
    copy.set_entries(entries)
    return f"moving {copy.describe([entry])}"


def _index(copy: WorkingCopy, indexes: Sequence[int], position: int) -> int:
    if not 1 <= position <= len(indexes):
        has = count(len(copy.playing()), "track")
        raise InputError(f'There is no position {position}: "{copy.stored.name}" has {has}.')
    return indexes[position - 1]
