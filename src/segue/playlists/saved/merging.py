"""Carrying the changes between two states of a list over to a third: a three-way merge."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from segue.store.playlists import StoredEntry

_Key = tuple[int, int]
"""A track, and which of its appearances in a list this is."""


def merged(
    entries: Sequence[StoredEntry], before: Sequence[int], after: Sequence[int]
) -> list[StoredEntry]:
    """Return the entries, edited as `before` was to give `after`.

    What was added or moved follows the track that it follows in `after`.
    """
    own = dict(zip(_keys(entry.track_id for entry in entries), entries, strict=True))
    old, new = {key: place for place, key in enumerate(_keys(before))}, _keys(after)
    unmoved = _rising([old[key] for key in new if key in old])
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


def _keys(track_ids: Iterable[int]) -> list[_Key]:
    seen: Counter[int] = Counter()
    keys = []
    for track_id in track_ids:
        keys.append((track_id, seen[track_id]))
        seen[track_id] += 1
    return keys


def _rising(values: Sequence[int]) -> set[int]:
    """Return a longest increasing subsequence of distinct values, by patience sorting."""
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
