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
    later = [places[entry] for entry in old[position:] if entry in places]
    if later and old[position] in places:
        return later[0]
    earlier = [places[entry] + 1 for entry in old[:position] if entry in places]
    # When the tracks are chosen anew, one that stays may land anywhere. So it passes over fewest.
    return min((earlier[-1:] or [0]) + later[:1])
