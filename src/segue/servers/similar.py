"""Answering an app that asks for similar songs: with its radio's next batch, or a new mix."""

import logging
import time
from collections.abc import Callable, Collection, Sequence

from segue.radio.session import Session
from segue.servers.apps import FEW, UNKNOWN, AppProfile, AppQueue, SimilarRequest
from segue.servers.catalogue import Catalogue
from segue.servers.scrobbles import AppRegistry, ScrobbleTracker
from segue.track import Track

TIME_LIMIT = 6.0
"""Seconds, after which the app gets what there is. Navidrome waits ten for a plugin."""

_LARGEST_DRAW = 100

_log = logging.getLogger(__name__)

Admit = Callable[[list[Track]], list[Track]]
"""Returns those of some tracks that the server has, and that the caller may see."""


def answer(
    registry: AppRegistry,
    tracker: ScrobbleTracker,
    app: AppProfile,
    request: SimilarRequest,
    admit: Admit,
) -> list[Track]:
    """Return the next batch of the app's radio if its queue is asking, and otherwise a mix."""
    catalogue = registry.catalogue
    with tracker.lock:
        tracker.notice_silence(request.at)
        queues = filter(None, [tracker.queue, tracker.offer])
        queue = next((each for each in queues if each.is_continued_by(request, tracker.on)), None)
        if not _is_refill(tracker, queue, app, request):
            tracks, offer = mix(registry, request, admit, tracker.app_session.skipped_lately())
            if request.count != app.panel_count:
                tracker.offer = offer
            _log_answer("Gave a mix of", tracks, offer, request)
            return tracks
        if queue and queue is tracker.queue:
            session = tracker.app_session.current(steered=True)
            tracker.lets_queue_end = False
        else:
            queue = queue or AppQueue(
                request.seed.id, _seeds(catalogue, request, tracker.on), request.at
            )
            session = tracker.follow(queue)
        queue.refill = request.call, request.count
        n = min(request.count, app.batch) if app.batch and request.count > FEW else request.count
        tracks = _batch(catalogue, tracker, session, queue, request, n, admit)
        if not (tracks or session.batch(1, (), queue.reserved)):
            tracks = _batch(
                catalogue, tracker, tracker.app_session.renew(), queue, request, n, admit
            )
        queue.extend([(track, catalogue.recording(track)) for track in tracks])
        _log_answer("Refilled a queue with", tracks, queue, request)
        return tracks


def _log_answer(deed: str, tracks: list[Track], queue: AppQueue, request: SimilarRequest) -> None:
    seeds = ", ".join(track.name for track in queue.seeds)
    _log.debug("%s %d for the %d asked, from %s", deed, len(tracks), request.count, seeds)


def mix(
    registry: AppRegistry,
    request: SimilarRequest,
    admit: Admit,
    deprioritised: Collection[int] = (),
) -> tuple[list[Track], AppQueue]:
    """Return a one-off mix, of which nothing is stored, and the queue that it would be."""
    catalogue = registry.catalogue
    seeds = catalogue.anchors(request.seed)
    # An app puts a song before its mix by itself, but not an album's or an artist's.
    own = [] if request.seed.is_song else [t for t in seeds if not catalogue.is_banned(t)]
    tracks = admit(own)[: min(1, request.count)]
    radio = registry.sessions.radio(seeds)
    tracks += _draw(
        catalogue, radio.batch, request.count - len(tracks), admit, after=tracks, last=deprioritised
    )
    queue = AppQueue(request.seed.id, seeds, request.at)
    queue.extend([(track, catalogue.recording(track)) for track in tracks])
    return tracks, queue


def _is_refill(
    tracker: ScrobbleTracker, queue: AppQueue | None, app: AppProfile, request: SimilarRequest
) -> bool:
    """Whether a queue is asking, and not a person. A queue asks as a song begins or ends."""
    if app.refill_count:
        return request.count == app.refill_count
    if request.call not in app.refills_by and app.batch:
        return False
    playback = tracker.playback
    asks_often = playback and (not app.batch or request.count <= FEW)
    if queue and (asks_often or queue.is_running_out(request, tracker.on)):
        return True
    if not (playback and playback.track.id in request.seed.track_ids):
        return False
    if queue:  # The middle of a mix, or another call than the one that refills it.
        is_restored = not queue.tail
        return is_restored and (playback.is_at_an_edge(request.at) or not playback.song)
    return playback.is_at_an_edge(request.at) and not (app is UNKNOWN and tracker.lets_queue_end)


def _seeds(catalogue: Catalogue, request: SimilarRequest, on: Track | None) -> list[Track]:
    """Return a new radio's seeds. To name the artist of the song that is on means that song."""
    return [on] if on and on.id in request.seed.track_ids else catalogue.anchors(request.seed)


def _batch(
    catalogue: Catalogue,
    tracker: ScrobbleTracker,
    session: Session,
    queue: AppQueue,
    request: SimilarRequest,
    n: int,
    admit: Admit,
) -> list[Track]:
    if session.id != queue.session_id:
        queue.session_id = session.id
        queue.release()
    played = {play.track.id for play in session.trail()}
    waiting = [track for track, recording in queue.tail if played.isdisjoint(recording)]
    without = {*queue.reserved, *(request.seed.track_ids if request.seed.is_song else ())}
    skipped = tracker.app_session.skipped_lately()
    return _draw(catalogue, session.batch, n, admit, after=waiting, without=without, last=skipped)


def _draw(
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
    out, refused, deadline = set(without), 0, time.monotonic() + TIME_LIMIT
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
