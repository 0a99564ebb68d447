"""From a request to a playlist."""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from segue.errors import InputError
from segue.index.cache import IndexCache
from segue.index.points import point_of
from segue.playlists.choosing import Chooser, Length
from segue.playlists.flow import flow
from segue.request import Request
from segue.seeds import anchors_of, resolve_request
from segue.selection.selector import Selector
from segue.selection.separation import separation_keys
from segue.track import Playlist

USUAL_LENGTH = 20
MOST_TRACKS = 10_000


def make_playlist(indexes: IndexCache, request: Request) -> Playlist:
    store, index = indexes.store, indexes.get(request.method).weighted(request.weights)
    if not request.seeds:
        raise InputError("A playlist needs a seed: a file, or words from an artist and a title.")
    flowing, wanted = request.order.lower() == "flow", _length(request, len(index))
    filters = request.filters
    if not flowing and filters.spacing is None:
        filters = replace(filters, spacing=0)
    seeds, unlike = resolve_request(store, request.seeds, request.unlike)
    selector = Selector(store, index, filters, anchors_of(seeds))
    point = cache(partial(point_of, store, index))
    chooser = Chooser(selector, point, unlike, flowing, request.variety, request.random_seed)
    playlist = chooser.choose(seeds, wanted)
    if flowing and len(playlist) > 2:
        points = np.array([point(track) for track in playlist])
        route = flow(index, points, list(map(separation_keys, playlist)), selector.separation.gap)
        playlist[:] = [playlist[place] for place in route]
    playlist.request = request
    playlist.tell(*selector.notices)
    return playlist


def _length(request: Request, available: int) -> Length:
    n, minutes = request.n, request.minutes
    if n and min(n, available) > MOST_TRACKS:
        raise InputError(f"The limit is {MOST_TRACKS:,} tracks. Ask for fewer.")
    if minutes is None:
        return Length(min(n or USUAL_LENGTH, 2 * MOST_TRACKS), math.inf)
    return Length(min(n, 2 * MOST_TRACKS) if n else math.inf, 60 * minutes)
