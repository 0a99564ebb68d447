"""Hand edits. Positions count the tracks that play, from 1."""

from collections.abc import Iterable, Sequence

from segue.errors import InputError
from segue.saved.draft import Draft
from segue.store.playlists import StoredEntry
from segue.text import count
from segue.track import Track

MOST_ENTRIES = 50_000


def add(draft: Draft, tracks: Sequence[Track], position: int | None) -> None:
    check_storable(tracks, len(draft.entries))
    entries, indexes = list(draft.entries), [*draft.playing(), len(draft.entries)]
    at = indexes[-1] if position is None else _index(draft, indexes, position)
    entries[at:at] = [StoredEntry(track.id, "added") for track in tracks]
    draft.set_entries(entries)


def remove(draft: Draft, positions: Iterable[int]) -> None:
    indexes = list(draft.playing())
    gone = {_index(draft, indexes, position) for position in positions}
    draft.set_entries([entry for index, entry in enumerate(draft.entries) if index not in gone])


def move(draft: Draft, position: int, new_position: int) -> None:
    entries, indexes = list(draft.entries), list(draft.playing())
    source, target = _index(draft, indexes, position), _index(draft, indexes, new_position)
    entry = entries.pop(source)
    entries.insert(target, entry._replace(edit=entry.edit or "moved"))
    draft.set_entries(entries)


def check_storable(tracks: Sequence[Track], beside: int = 0) -> None:
    if len(tracks) + beside > MOST_ENTRIES:
        raise InputError(f"A saved playlist may hold at most {MOST_ENTRIES:,} tracks.")
    if stranger := next((track for track in tracks if not track.id), None):
        raise InputError(f"{stranger.path} is not in the library. Add it first, with: segue add")


def _index(draft: Draft, indexes: Sequence[int], position: int) -> int:
    if not 1 <= position <= len(indexes):
        has = count(len(draft.playing()), "track")
        raise InputError(f'There is no position {position}: "{draft.stored.name}" has {has}.')
    return indexes[position - 1]
