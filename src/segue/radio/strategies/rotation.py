"""Seed rotation, round robin. Left alone, the first seed to earn a yes would take over."""

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import Mask
from segue.radio.strategies.memory import Observations

STRIKES = 2
"""After this many skips in a row among a seed's tracks, it gets no turn until a yes there."""

CHANGE_OF_MOOD = 5
"""This many skips in a row do the same to every seed."""


def due_tracks(observed: Observations, rows: Floats) -> Mask | None:
    """Return the tracks of the seed that has waited longest: those nearer to it than to the others.

    Return None after a skip, when the safest track should play, or if no two seeds take turns.
    """
    seeds = np.flatnonzero(observed.pinned & observed.liked)
    heard = np.flatnonzero(~observed.pinned)
    if len(seeds) < 2 or not len(heard) or not observed.liked[heard[-1]]:
        return None
    owners = observed.grams[0][np.ix_(heard, seeds)].argmax(axis=1)
    strikes, last_turns, run = np.zeros(len(seeds), int), np.full(len(seeds), -1), 0
    for turn, (owner, liked) in enumerate(zip(owners, observed.liked[heard], strict=True)):
        last_turns[owner] = turn
        strikes[owner], run = (0, 0) if liked else (strikes[owner] + 1, run + 1)
        if run == CHANGE_OF_MOOD:
            strikes[:] = STRIKES
    waiting = np.flatnonzero(strikes < STRIKES)
    if len(waiting) < 2:
        return None
    own = rows[observed.slots[seeds[waiting[last_turns[waiting].argmin()]]]]
    tracks = np.ones(len(own), bool)
    for slot in observed.slots[seeds]:
        tracks &= own >= rows[slot]
    return tracks
