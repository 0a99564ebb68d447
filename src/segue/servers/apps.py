"""How apps ask for similar songs. The protocol has one call for a mix and for an endless queue."""

from dataclasses import dataclass
from typing import NamedTuple

from segue.servers.catalogue import Seed

MOST_SONGS = 500
"""In one answer."""

FEW = 10
"""An app that asks for no more than this keeps its batches short by itself."""


@dataclass(frozen=True)
class Ask:
    seed: Seed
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
