"""Whom a plugin asks for. It never says, so that is worked out from what is playing."""

import threading
from collections import deque

from segue.servers.answering import answer, mix
from segue.servers.apps import TOPS_UP, Ask
from segue.servers.audience import Audience
from segue.servers.listener import Listener
from segue.servers.queue import Queue
from segue.track import Track

_OFFER_SECONDS = 600
_MOST_OFFERS = 50


class Callers:
    """Where two users could be asking, or none, the answer owes nothing to anybody."""

    def __init__(self, audience: Audience) -> None:
        self._audience, self._catalogue = audience, audience.catalogue
        self._offers: deque[Queue] = deque(maxlen=_MOST_OFFERS)
        self._lock = threading.Lock()

    def answer(self, ask: Ask) -> list[Track]:
        """Both servers fill up a short answer with their own mix, so it is never made shorter."""
        if listener := self._caller(ask):
            return answer(self._catalogue, listener, TOPS_UP, ask, self._admit)
        tracks, offer = mix(self._catalogue, ask, self._admit)
        with self._lock:
            self._offers.append(offer)
        return tracks

    def began(self, listener: Listener, track: Track, now: float) -> None:
        """The first to begin a mix that nobody was known to ask for has asked for it."""
        if listener.queue and listener.queue.holds(track):
            return
        with self._lock:
            for offer in reversed(self._offers):
                if track.id in offer.head and now - offer.made < _OFFER_SECONDS:
                    self._offers.remove(offer)
                    listener.offer = offer
                    return

    def _caller(self, ask: Ask) -> Listener | None:
        active = [each for each in self._audience.listeners("plugin") if each.playback]
        playing = [each for each in active if each.on and each.on.id in ask.seed.track_ids]
        found = playing or [each for each in active if _has_queued(each, ask)]
        return found[-1] if len({each.account for each in found}) == 1 else None

    def _admit(self, tracks: list[Track]) -> list[Track]:
        """The server leaves out what the user may not see."""
        songs = self._catalogue.songs(tracks)
        return [track for track in tracks if track.id in songs]


def _has_queued(listener: Listener, ask: Ask) -> bool:
    with listener.lock:
        queues = filter(None, [listener.queue, listener.offer])
        return any(queue.is_continued_by(ask, listener.on) for queue in queues)
