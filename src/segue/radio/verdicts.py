"""What listening says about a track: how its seconds are counted, and the verdict they give.

This is the one rule for every player. A player tells only which stretches of the track sounded,
so a pause adds nothing, what was jumped over is in no stretch, and a replay overlaps an earlier
one. The session stores the stretches, so that they outlast a reload, a restart and an undo.
"""

import heapq
from collections.abc import Iterable
from typing import Literal

from segue.store.sessions import Progress

SKIP_BEFORE = 0.5
YES_AFTER = 0.8
"""Shares of a track's length. Leaving between the two says nothing."""


def verdict_for(
    heard: float | None, duration: float, *, skipped: bool
) -> Literal["accepted", "skipped"] | None:
    """Judge a track by the seconds that sounded, so that seeking counts for nothing.

    `skipped` is whether the listener left it, as opposed to its ending, breaking or being stopped.
    A player that cannot count gives None, and is taken at its word.
    """
    if heard is None:
        return "skipped" if skipped else "accepted"
    if heard >= YES_AFTER * duration:
        return "accepted"
    return "skipped" if skipped and 0 < heard < SKIP_BEFORE * duration else None


Stretch = tuple[float, float]
"""The seconds of a track at which sound began and ended."""

MOST_STRETCHES = 200
"""A session keeps the longest so many, since they are also stored with each step of its undo."""

_ROUNDING = 1e-6


def merged(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    """Return the same seconds as stretches that are in order and do not touch."""
    result: list[Stretch] = []
    for start, end in sorted(stretch for stretch in stretches if stretch[0] < stretch[1]):
        if result and start <= result[-1][1] + _ROUNDING:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return tuple(result)


def seconds_heard(stretches: Iterable[Stretch]) -> float:
    """Return how many different seconds the stretches cover."""
    return sum(end - start for start, end in merged(stretches))


def with_report(
    known: Progress,
    seconds: float | None,
    heard: float | None = None,
    stretches: Iterable[Stretch] | None = None,
) -> Progress:
    """Return a session's progress with a player's report added. Nothing heard is ever taken away.

    `seconds` is the player's position. It is ignored if the player knows of less than the session
    does, since it is then behind another tab or device. A player that counts for itself may give
    the number `heard` in place of `stretches`.
    """
    reported = merged(stretches or ())
    claimed = max(heard or 0, seconds_heard(reported))
    has_counted = heard is not None or stretches is not None
    if seconds is None or (has_counted and claimed + _ROUNDING < known.heard):
        seconds = known.seconds
    together = merged([*stretches_of(known), *reported]) if reported else known.stretches
    longest = heapq.nlargest(MOST_STRETCHES, together, lambda stretch: stretch[1] - stretch[0])
    heard = max(known.heard, claimed, seconds_heard(together))
    return Progress(seconds, heard, tuple(sorted(longest)))


def stretches_of(progress: Progress) -> tuple[Stretch, ...]:
    """Return what has sounded. A bare number is taken for the seconds that led up to the place."""
    start = max(progress.seconds - progress.heard, 0)
    return progress.stretches or merged([(start, start + progress.heard)])
