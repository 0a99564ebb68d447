"""The one rule for what listening says about a track. Players hold none of their own."""

from typing import Literal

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
