"""Answering an app that asks for similar songs: with its radio's next batch, or a new mix."""

import time
from collections.abc import Callable, Collection, Sequence

from segue.radio.session import Session
from segue.servers.apps import FEW, UNKNOWN, App, AppQueue, SimilarRequest
from segue.servers.catalogue import Catalogue
from segue.servers.scrobbles import ScrobbleTracker
from segue.track import Track

# Drawing tracks until there are enough that an app can play.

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


# Answering an app that asks for similar songs: with its radio's next batch, or with a new mix.


def answer(
    catalogue: Catalogue, listener: ScrobbleTracker, app: App, ask: SimilarRequest, admit: Admit
) -> list[Track]:
    with listener.lock:
        listener.notice_silence(ask.at)
        queues = filter(None, [listener.queue, listener.offer])
        queue = next((each for each in queues if each.is_continued_by(ask, listener.on)), None)
        if not _is_refill(listener, queue, app, ask):
            tracks, offer = mix(catalogue, ask, admit, listener.sitting.skipped_lately())
            if ask.count != app.panel_count:
                listener.offer = offer
            return tracks
        if queue and queue is listener.queue:
            session = listener.sitting.current(steered=True)
            listener.lets_queue_end = False
        else:
            queue = queue or AppQueue(ask.seed.id, _seeds(catalogue, ask, listener.on), ask.at)
            session = listener.follow(queue)
        queue.refill = ask.call, ask.count
        n = min(ask.count, app.batch) if app.batch and ask.count > FEW else ask.count
        tracks = _batch(catalogue, listener, session, queue, ask, n, admit)
        if not (tracks or session.batch(1, (), queue.reserved)):
            tracks = _batch(catalogue, listener, listener.sitting.renew(), queue, ask, n, admit)
        queue.extend([(track, catalogue.recording(track)) for track in tracks])
        return tracks


def mix(
    catalogue: Catalogue, ask: SimilarRequest, admit: Admit, deprioritised: Collection[int] = ()
) -> tuple[list[Track], AppQueue]:
    """Return a one-off mix, of which nothing is stored, and the queue that it would be."""
    seeds = catalogue.anchors(ask.seed)
    # An app puts a song before its mix by itself, but not an album's or an artist's.
    own = [] if ask.seed.is_song else [t for t in seeds if not catalogue.is_banned(t)]
    tracks = admit(own)[: min(1, ask.count)]
    radio = catalogue.sessions.radio(seeds)
    tracks += draw(
        catalogue, radio.batch, ask.count - len(tracks), admit, after=tracks, last=deprioritised
    )
    queue = AppQueue(ask.seed.id, seeds, ask.at)
    queue.extend([(track, catalogue.recording(track)) for track in tracks])
    return tracks, queue


def _is_refill(
    listener: ScrobbleTracker, queue: AppQueue | None, app: App, ask: SimilarRequest
) -> bool:
    """A queue asks by itself, about a song that has just begun or is ending. A person does not."""
    if app.refill_count:
        return ask.count == app.refill_count
    if ask.call not in app.refills_by and app.batch:
        return False
    playback = listener.playback
    asks_often = playback and (not app.batch or ask.count <= FEW)
    if queue and (asks_often or queue.is_running_out(ask, listener.on)):
        return True
    if not (playback and playback.track.id in ask.seed.track_ids):
        return False
    if queue:  # The middle of a mix, or another call than the one that refills it.
        is_restored = not queue.tail
        return is_restored and (playback.is_at_an_edge(ask.at) or not playback.song)
    return playback.is_at_an_edge(ask.at) and not (app is UNKNOWN and listener.lets_queue_end)


def _seeds(catalogue: Catalogue, ask: SimilarRequest, on: Track | None) -> list[Track]:
    """A queue that names the artist of the song that is on means that song."""
    return [on] if on and on.id in ask.seed.track_ids else catalogue.anchors(ask.seed)


def _batch(
    catalogue: Catalogue,
    listener: ScrobbleTracker,
    session: Session,
    queue: AppQueue,
    ask: SimilarRequest,
    n: int,
    admit: Admit,
) -> list[Track]:
    if session.id != queue.session_id:
        queue.session_id = session.id
        queue.release()
    played = {play.track.id for play in session.trail()}
    waiting = [track for track, recording in queue.tail if played.isdisjoint(recording)]
    without = {*queue.reserved, *(ask.seed.track_ids if ask.seed.is_song else ())}
    skipped = listener.sitting.skipped_lately()
    return draw(catalogue, session.batch, n, admit, after=waiting, without=without, last=skipped)
