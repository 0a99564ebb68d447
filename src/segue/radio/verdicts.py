"""What a listener does in a session, and the one rule for what that says about a track."""

from os.path import isfile
from typing import Literal, NamedTuple

from segue.errors import SeedError
from segue.store import Store
from segue.store.plays import Verdict
from segue.store.sessions import Progress
from segue.track import Track

# The one rule for what listening says about a track. Players hold none of their own.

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


# What a listener does in a session, as far as they are told of it.

_ENDED_WITHIN = 1.0
"""Seconds."""


class Step(NamedTuple):
    """One thing that undo takes back."""

    track: Track
    effect: Verdict | Literal["banned"] | None
    """None if the listener only went on to another track."""


def return_to(progress: Progress, track: Track) -> Progress:
    """Return where a track that was left goes on. One that was over would only end again."""
    return progress if progress.seconds < track.duration - _ENDED_WITHIN else Progress()


def playable(store: Store, track: Track) -> Track:
    """Return a track that the listener chose, or a copy if it is missing. Else say why not."""
    if store.plays.is_banned(track.id):
        raise SeedError(f"Cannot play {track.name}: it is set to Never play. Allow it first.")
    for each in (track, *store.tracks.copies(track.id)):
        if not each.missing and isfile(each.path):
            return each
    raise SeedError(f"Cannot play {track.name}: its file is missing.")
