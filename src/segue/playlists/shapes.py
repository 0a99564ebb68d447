"""Ordering tracks by energy, for a run or a party."""

from collections.abc import Sequence

from segue.errors import NotAnalysedError, needs_scan
from segue.selection.selector import ArtistSeparation, separation_keys
from segue.track import Track

_PEAK = 3
"""One track in so many comes after the peak of an arc."""

_LEEWAY = 3
"""How many places ahead to look for a track by another artist."""


def shaped(tracks: Sequence[Track], shape: str, gap: int) -> list[Track]:
    """A track whose energy is not known counts as middling."""
    known = sorted(track.energy for track in tracks if track.energy is not None)
    if tracks and not known:
        raise NotAnalysedError(needs_scan("These tracks have no energy to order them by yet."))
    rising = sorted(tracks, key=lambda t: known[len(known) // 2] if t.energy is None else t.energy)
    if shape == "arc":
        ascent = [track for place, track in enumerate(rising) if place % _PEAK != 1]
        return _separated(ascent + rising[1::_PEAK][::-1], gap)
    return _separated(rising if shape == "rising" else rising[::-1], gap)


def _separated(tracks: list[Track], gap: int) -> list[Track]:
    separation, waiting = ArtistSeparation(gap), list(enumerate(tracks))[::-1]
    result: list[Track] = []
    while waiting:
        near = waiting[: -_LEEWAY - 1 : -1]
        # The shape comes first, so no track waits for long.
        is_overdue = len(result) - near[0][0] >= _LEEWAY
        shortfalls = [separation.shortfall(track, separation_keys(track)) for _, track in near]
        _, track = waiting.pop(-1 - (0 if is_overdue else shortfalls.index(min(shortfalls))))
        separation.note(track)
        result.append(track)
    return result
