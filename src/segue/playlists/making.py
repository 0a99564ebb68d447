"""From seeds to a playlist."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from segue.catalog import Catalog
from segue.errors import InputError
from segue.methods.space import Space
from segue.playlists.choosing import Chooser, Length
from segue.playlists.flow import flow
from segue.playlists.result import Playlist, check_length
from segue.playlists.ruler import Ruler
from segue.playlists.seeds import source, without
from segue.selection import Filters, Selector
from segue.selection.spacing import ties
from segue.track import Seed

ORDERS = ("flow", "rank")
USUAL_LENGTH = 20
MOST_TRACKS = 10_000
MOST_SEEDS = 1000


def make_playlist(
    catalog: Catalog,
    space: Space,
    seeds: Sequence[Seed],
    filters: Filters,
    *,
    n: int | None,
    minutes: float | None,
    order: str,
    unlike: Sequence[Seed],
    weights: Mapping[str, float] | None,
    variety: float,
    random_seed: int,
) -> Playlist:
    if not seeds or len(seeds) + len(unlike) > MOST_SEEDS:
        raise InputError(f"Give from 1 to {MOST_SEEDS:,} seeds.")
    if order.lower() not in ORDERS:
        raise InputError(f'There is no order "{order}". Choose from: {", ".join(ORDERS)}.')
    if not 0 <= variety <= 1 or random_seed < 0:
        raise InputError("The variety must be from 0 to 1, and its random seed not negative.")
    flowing, wanted = order.lower() == "flow", _length(n, minutes, len(space))
    if not flowing and filters.spacing is None:
        filters = replace(filters, spacing=0)
    ruler = Ruler(space, weights)
    avoided = [source(catalog.store, seed) for seed in unlike]
    sources = [without(source(catalog.store, seed), avoided) for seed in seeds]
    anchors = [anchor for each in sources for anchor in each.anchors]
    selector = Selector(catalog, space, filters, anchors, memory=MOST_TRACKS)
    point = cache(partial(catalog.point, space))
    chooser = Chooser(selector, ruler, point, avoided, flowing, variety, random_seed)
    playlist = chooser.choose(sources, wanted)
    if flowing and len(playlist) > 2:
        points = np.array([point(track) for track in playlist])
        route = flow(ruler, points, [ties(track) for track in playlist], selector.spacing.gap)
        playlist[:] = [playlist[place] for place in route]
    return playlist


def _length(n: int | None, minutes: float | None, available: int) -> Length:
    if n is not None:
        check_length(n, least=1, most=MOST_TRACKS, available=available)
    if minutes is None:
        return Length(min(n or USUAL_LENGTH, 2 * MOST_TRACKS), math.inf)
    if not 0 < minutes <= MOST_TRACKS:
        raise InputError(f"The minutes must be above 0, and at most {MOST_TRACKS:,}.")
    return Length(min(n, 2 * MOST_TRACKS) if n else math.inf, 60 * minutes)
