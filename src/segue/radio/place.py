"""Keeping one's place in a list, which may hold a track twice."""

from collections.abc import Sequence, Set


def nearest(track_ids: Sequence[int], wanted: Set[int], position: int, start: int) -> int | None:
    """Return the place of a wanted track, from `start` on, that is nearest to a position."""
    places = (place for place in range(start, len(track_ids)) if track_ids[place] in wanted)
    return min(places, key=lambda place: abs(place - position), default=None)


def followed(old: Sequence[int], new: Sequence[int], position: int) -> int:
    """Return where an entry is after an edit. If it is gone, return where the list goes on.

    `old` and `new` hold the ids of entries, and not those of their tracks.
    """
    places = {entry: place for place, entry in enumerate(new)}
    for later in old[position:]:
        if later in places:
            return places[later]
    for earlier in reversed(old[:position]):
        if earlier in places:
            return places[earlier] + 1
    return 0
