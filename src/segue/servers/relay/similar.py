"""The calls that Segue answers. Each returns None if it cannot, and then the server does."""

import time
from collections.abc import Callable
from itertools import islice

from segue.servers.answering import answer
from segue.servers.apps import MOST_SONGS, Ask, app_named
from segue.servers.audience import Audience
from segue.servers.drawing import PATIENCE
from segue.servers.relay.artists import similar_artists
from segue.servers.relay.call import Call
from segue.servers.relay.documents import Node
from segue.servers.relay.seeds import seed_of
from segue.servers.relay.visible import Visible

Answerer = Callable[[Audience, Visible, Call], Node | None]


def similar_songs(audience: Audience, visible: Visible, call: Call) -> Node | None:
    caller, count = visible.caller, call.count(50)
    listener = audience.listener("relay", caller.name, caller.app)
    if not (seed := seed_of(visible, call, listener.on)):
        return None
    ask, app = Ask(seed, call.name, count, call.at), app_named(caller.app)
    tracks = answer(audience.catalogue, listener, app, ask, visible.admit) if count else []
    if count and not tracks:
        return None
    songs = Node.new(caller.is_xml).put("song", [visible.songs[track.id] for track in tracks])
    return caller.envelope().put("similarSongs" + call.suffix, songs)


def sonic_matches(audience: Audience, visible: Visible, call: Call) -> Node | None:
    """The plain ranking, which is the same for everyone. It has each recording once."""
    catalogue, count = audience.catalogue, call.count(10)
    if not (seed := visible.track(call.get("id"))):
        return None
    chosen: dict[int, float] = {}
    seen, depth, deadline = catalogue.recording(seed), 0, time.monotonic() + PATIENCE
    while len(chosen) < count and time.monotonic() < deadline:
        step = min(count - len(chosen) + depth, MOST_SONGS)
        if not (matches := catalogue.library.similar(seed, depth + step)[depth:]):
            break
        depth, tracks = depth + step, []
        for match in matches:
            if match.track.id not in seen and not catalogue.library.is_banned(match.track):
                seen |= catalogue.recording(match.track)
                tracks.append(match.track)
        admitted = {track.id for track in visible.admit(tracks)}
        chosen |= {m.track.id: m.similarity for m in matches if m.track.id in admitted}
    return _matches(visible, dict(islice(chosen.items(), count)))


def sonic_path(audience: Audience, visible: Visible, call: Call) -> Node | None:
    catalogue, count = audience.catalogue, max(call.count(25), 2)
    first, last = visible.track(call.get("startSongId")), visible.track(call.get("endSongId"))
    if not (first and last):
        return None
    is_owner = audience.account(visible.caller.name) is None
    path = catalogue.path(first, last, count, is_owner=is_owner)
    if len(visible.admit(path)) < len(path):
        near = catalogue.path(first, last, min(10 * count, MOST_SONGS), is_owner=is_owner)
        path = catalogue.path(first, last, count, is_owner=is_owner, within=visible.admit(near))
    similarities = catalogue.similarities(first, path := visible.admit(path))
    return _matches(visible, {track.id: similarities.get(track.id, -1) for track in path})


ANSWERERS: dict[str, Answerer] = {
    "getsimilarsongs": similar_songs,
    "getsimilarsongs2": similar_songs,
    "getartistinfo": similar_artists,
    "getartistinfo2": similar_artists,
    "getsonicsimilartracks": sonic_matches,
    "findsonicpath": sonic_path,
}


def _matches(visible: Visible, similarities: dict[int, float]) -> Node:
    caller = visible.caller
    matches = [
        Node.new(caller.is_xml)
        .put("entry", visible.songs[track_id])
        .put("similarity", round(min(similarity, 1.0), 4))
        for track_id, similarity in similarities.items()
    ]
    return caller.envelope().put("sonicMatch", matches)
