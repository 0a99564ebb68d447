"""Drawing tracks until there are enough that an app can play."""

import time
from collections.abc import Callable, Collection, Sequence

from segue.servers.catalogue import Catalogue
from segue.track import Track

PATIENCE = 6.0
"""Seconds, after which the app gets what there is. Navidrome waits ten for a plugin."""

_LARGEST_DRAW = 100

Admit = Callable[[list[Track]], list[Track]]
"""Returns those of some tracks that the server has, and that the caller may see."""


def draw(
    catalogue: Catalogue,
    batch: Callable[[int, list[Track], set[int]], list[Track]],
    n: int,
    admit: Admit,
    *,
    after: Sequence[Track] = (),
    without: Collection[int] = (),
    last: Collection[int] = (),
) -> list[Track]:
    """Return up to `n` tracks from a radio's `batch`. Those to come `last` fill a shortfall."""
    chosen: list[Track] = []
    out, refused, deadline = set(without), 0, time.monotonic() + PATIENCE
    while (missing := n - len(chosen)) > 0:
        # Where many are refused, more are tried at once.
        size = min(missing + refused, _LARGEST_DRAW)
        tracks = batch(size, [*after, *chosen], out.union(last))
        if not (tracks or last):
            break
        last = last if tracks else ()
        admitted = admit(tracks)
        if len(admitted) < len(tracks) and not refused:
            out |= catalogue.absent()
        refused += len(tracks) - len(admitted)
        out.update(track.id for track in tracks)
        chosen += admitted[:missing]
        if time.monotonic() > deadline:
            break
    return chosen
