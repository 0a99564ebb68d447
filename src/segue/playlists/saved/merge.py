"""Carrying the edits that another program made to an exported file over to the stored list."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from segue.playlists.files import FileChange
from segue.store import Store
from segue.store.outputs import Output
from segue.store.playlists import StoredEntry
from segue.track import Track

_FEW_EDITS = 3
"""Up to this many changes toward an earlier list are taken for edits, and not for that list."""

_Key = tuple[int, int]
"""A track, and which of its appearances in a list this is."""


def edited_ids(
    store: Store, entries: Sequence[StoredEntry], file: Output, change: FileChange
) -> tuple[list[int], list[int]] | None:
    """Return a file's track ids before and after an edit, or None if it holds another list.

    A player may write back an earlier list, perhaps with edits. That list is then the one before.
    """
    before, after = (_as_listed(store, entries, it) for it in (change.before, change.after))

    def edits(base: list[int]) -> int:
        return len(set(base) ^ set(after))

    history = (_as_listed(store, entries, store.tracks.by_ids(ids)) for ids in file.history)
    older = min(history, key=edits, default=before)
    if edits(older) + _FEW_EDITS < edits(before) and 2 * edits(older) < len(older):
        return older, after
    return None if change.is_other_list else (before, after)


def merged(
    entries: Sequence[StoredEntry], before: Sequence[int], after: Sequence[int]
) -> list[StoredEntry]:
    """Return the entries, edited as `before` was to give `after`: a three-way merge.

    What was added or moved follows the track that it follows in `after`.
    """
    own = dict(zip(_keys(entry.track_id for entry in entries), entries, strict=True))
    old, new = {key: place for place, key in enumerate(_keys(before))}, _keys(after)
    unmoved = _longest_increasing([old[key] for key in new if key in old])
    staying = {key for key in new if old.get(key) in unmoved}
    following: dict[_Key | None, list[StoredEntry]] = defaultdict(list)
    previous = None
    for key in new:
        if key not in staying:
            is_moved = key in own and own[key].edit != "added"
            following[previous].append(StoredEntry(key[0], "moved" if is_moved else "added"))
        elif key in own:
            previous = key
    edited, result = {*old, *new} - staying, following[None]
    for key, entry in own.items():
        if key not in edited:
            result += [entry, *following[key]]
    return result


def _as_listed(store: Store, entries: Sequence[StoredEntry], tracks: Iterable[Track]) -> list[int]:
    """Return the ids that tracks have among the entries, which may hold another copy of one.

    Those that are missing do not count, since players drop what they cannot find.
    """
    ids, own = [track.id for track in tracks], {entry.track_id for entry in entries}
    copies = store.tracks.copies_of_each([*ids, *own])
    best = {id: files[0].id for id, files in copies.items()}
    listed = {best[id]: id for id in own & best.keys()}
    return [id if id in own else listed.get(best[id], id) for id in ids if id in best]


def _keys(track_ids: Iterable[int]) -> list[_Key]:
    seen: Counter[int] = Counter()
    keys = []
    for track_id in track_ids:
        keys.append((track_id, seen[track_id]))
        seen[track_id] += 1
    return keys


def _longest_increasing(values: Sequence[int]) -> set[int]:
    """Return a longest increasing subsequence of distinct values, by patience sorting.

    difflib would not do: it takes quadratic time when many neighbours are swapped, and it often
    counts more tracks as moved than need be, each of which would then stay through every refresh.
    """
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for value in values:
        pile = bisect_left(ends, value)
        previous[value] = ends[pile - 1] if pile else None
        ends[pile : pile + 1] = [value]
    chain, link = set(), ends[-1] if ends else None
    while link is not None:
        chain.add(link)
        link = previous[link]
    return chain
