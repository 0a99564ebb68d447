"""Keeping one's place in a list of track ids, which may hold a track twice."""

from collections.abc import Sequence, Set


def nearest(track_ids: Sequence[int], wanted: Set[int], position: int, start: int) -> int | None:
    """Return the place of a wanted track, from `start` on, that is nearest to a position."""
    places = (place for place in range(start, len(track_ids)) if track_ids[place] in wanted)
    return min(places, key=lambda place: abs(place - position), default=None)


def followed(old: Sequence[int], new: Sequence[int], position: int) -> int:
    """Return where an entry is after an edit. If it is gone, return where the list goes on."""
    if old == new:
        return position
    places: dict[int, list[int]] = {}
    for place, track_id in enumerate(new):
        places.setdefault(track_id, []).append(place)

    def moved(place: int) -> int:
        own = places[old[place]]
        return own[min(old[:place].count(old[place]), len(own) - 1)]

    for later in range(position, len(old)):
        if old[later] in places:
            return moved(later)
    for earlier in reversed(range(min(position, len(old)))):
        if old[earlier] in places:
            return moved(earlier) + 1
    return 0
