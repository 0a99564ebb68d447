"""From a request to a playlist."""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from segue.collection.index.cache import IndexCache
from segue.collection.index.points import point_of
from segue.errors import InputError
from segue.playlists.choosing import Chooser, Length
from segue.playlists.flow import flow
from segue.playlists.shapes import shaped
from segue.selection.request import SHAPES, USUAL_LENGTH, Request, drawn_seed
from segue.selection.seeds import anchors_of, resolve_request
from segue.selection.selector import Selector, separation_keys, unwelcome_rows
from segue.selection.works import in_order
from segue.track import Playlist

MOST_TRACKS = 10_000


def make_playlist(indexes: IndexCache, request: Request) -> Playlist:
    if request.order.lower() == "path":
        from segue.playlists.path import make_path

        playlist = make_path(indexes, request)
    else:
        playlist = _around_seeds(indexes, request)
    playlist.request = request.settled(indexes.store)
    return playlist


def _around_seeds(indexes: IndexCache, request: Request) -> Playlist:
    store, index = indexes.store, indexes.get(request.method).weighted(request.weights)
    order, filters, wanted = request.order.lower(), request.filters, _length(request, len(index))
    if order == "rank" and filters.spacing is None:
        filters = replace(filters, spacing=0)
    luck = drawn_seed() if request.random_seed is None else request.random_seed
    seeds, unlike = resolve_request(store, request.seeds, request.unlike)
    selector = Selector(store, index, filters, anchors_of(seeds))
    point = cache(partial(point_of, store, index))
    unwelcome = unwelcome_rows(store, index, filters)
    chooser = Chooser(selector, point, unlike, unwelcome, order == "flow", request.variety, luck)
    starts_at_seed = bool(seeds) and not seeds[0].members and order not in SHAPES
    if starts_at_seed:
        selector.works.note(seeds[0].anchors[0])
    playlist = chooser.choose(seeds or [chooser.start()], wanted)
    gap = selector.separation.gap
    if order in SHAPES:
        playlist[:] = shaped(playlist, order, gap)
    elif order == "flow" and len(playlist) > 2:
        points = np.array([point(track) for track in playlist])
        route = flow(index, points, list(map(separation_keys, playlist)), gap)
        playlist[:] = [playlist[place] for place in route]
    playlist[starts_at_seed:] = in_order(playlist[starts_at_seed:])
    playlist.random_seed = luck if request.variety or not seeds else None
    playlist.tell(*selector.notices)
    return playlist


def _length(request: Request, available: int) -> Length:
    n, minutes = request.n, request.minutes
    if n and min(n, available) > MOST_TRACKS:
        raise InputError(f"The limit is {MOST_TRACKS:,} tracks. Ask for fewer.")
    if minutes is None:
        return Length(min(n or USUAL_LENGTH, 2 * MOST_TRACKS), math.inf)
    return Length(min(n, 2 * MOST_TRACKS) if n else math.inf, 60 * minutes)
