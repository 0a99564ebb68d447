"""How apps ask for similar songs, and what each has been given."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from segue.servers.catalogue import ServerSeed
from segue.track import Track

# How apps ask for similar songs. The protocol has one call for a mix and for an endless queue.

MOST_SONGS = 500
"""In one answer."""

FEW = 10
"""An app that asks for no more than this keeps its batches short by itself."""


@dataclass(frozen=True)
class SimilarRequest:
    seed: ServerSeed
    call: str
    """In lower case."""

    count: int
    at: float


class App(NamedTuple):
    """The defaults are for an app that is not known."""

    batch: int | None = 3
    """What its endless queue is given. None if it would fill a short batch with other songs."""

    refills_by: tuple[str, ...] = ("getsimilarsongs", "getsimilarsongs2")
    refill_count: int | None = None
    """It asks for this many when its queue runs out, and at no other time."""

    panel_count: int | None = None
    """It asks for this many to show them beside each song, and not to play them."""


UNKNOWN = App()
TOPS_UP = App(batch=None)

# Tempus asks at most once in ten seconds, and Supersonic only if the last song plays to its end.
_APPS = {
    "amperfy": App(refills_by=("getsimilarsongs2",)),
    "dsub": TOPS_UP,
    "feishin": TOPS_UP,
    "jellytoast": App(refill_count=25),
    "navidromeui": App(refills_by=()),
    "supersonic": App(batch=5, refills_by=("getsimilarsongs2",), panel_count=30),
    "tempus": App(batch=5, refill_count=25),
}


def app_named(client: str) -> App:
    return _APPS.get(client.casefold(), UNKNOWN)


# What an app has been given. None of it counts as played.

_MOST_RESERVED = 100


class AppQueue:
    """A mix, or the batches of an endless queue. An app may play a copy in place of a track."""

    def __init__(self, seed_id: str, seeds: list[Track], made: float) -> None:
        self.seed_id, self.seeds, self.made = seed_id, seeds, made
        self.refill: tuple[str, int] | None = None
        """The call and the count by which it is refilled, once it has been."""

        self.tail: list[tuple[Track, set[int]]] = []
        """The last few tracks, each with its recording. The app may have them waiting."""

        self.reserved: deque[int] = deque(maxlen=_MOST_RESERVED)
        """Such tracks of every batch. An app that is given one again drops it."""

        self.session_id = ""
        """That of the session which gave the last batch."""

        self.head = {track.id for track in seeds}
        """What it may begin with."""

        self._held = deque(self.head, 2 * MOST_SONGS)

    def extend(self, tracks: list[tuple[Track, set[int]]]) -> None:
        if not self.tail:
            self.head.update(i for _, recording in tracks[:2] for i in recording)
        self.tail = tracks[-FEW:]
        self.reserved.extend(track.id for track, _ in self.tail)
        self.suppose(i for _, recording in tracks for i in recording)

    def release(self) -> None:
        """Let all but the last few be given again."""
        self.reserved.clear()
        self.reserved.extend(track.id for track, _ in self.tail)

    def suppose(self, track_ids: Iterable[int]) -> None:
        """Take these to be part of it."""
        self._held.extend(track_ids)

    def holds(self, track: Track | None) -> bool:
        return track is not None and track.id in self._held

    def ends_with(self, track_ids: Collection[int], last: int = FEW) -> bool:
        return any(not recording.isdisjoint(track_ids) for _, recording in self.tail[-last:])

    def is_continued_by(self, ask: SimilarRequest, on: Track | None) -> bool:
        """Whether an app asks about this queue, by one of its songs or again by its seed."""
        seed = ask.seed
        if on and on.id in seed.track_ids:
            return self.holds(on)
        if seed.id == self.seed_id:
            return self.holds(on) or (self.refill is not None and not on)
        # An app may ask before it says that the next song has begun.
        if seed.is_song:
            return seed.track_ids[0] in self._held
        return bool(on or self.refill) and self.ends_with(seed.track_ids, 1)

    def is_running_out(self, ask: SimilarRequest, on: Track | None) -> bool:
        """With no song known to be on, all there is to go by is what the app asks about."""
        if self.refill:
            return self.refill == (ask.call, ask.count)
        return self.ends_with([on.id], 6) if on else self.ends_with(ask.seed.track_ids, 1)
