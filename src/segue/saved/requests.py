"""A saved playlist's request: storing it so that it lasts, and asking it again."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

from segue.errors import SeedError
from segue.playlist_files.source import is_pipe
from segue.request import Request
from segue.seeds import resolve
from segue.store import Store
from segue.store.naming import folded
from segue.store.playlists import StoredPlaylist

VARIETY = 0.7
"""For the refresh of a list that was made with none."""

_LIST_FILTERS = "within", "exclude_within"


def reads_a_pipe(stored: dict[str, Any]) -> bool:
    return any(is_pipe(seed) for seeds in _seed_lists(stored) for seed in seeds)


def single_seeds(store: Store, stored: dict[str, Any]) -> dict[str, int]:
    """Return the track of each seed that names one. A set, such as an artist, may go on growing."""
    ids = {}
    for seed in [*stored.get("seeds", ()), *stored.get("unlike", ())]:
        with suppress(SeedError):
            found = resolve(store, seed)
            if not found.members and found.anchors[0].id:
                ids[seed] = found.anchors[0].id
    return ids


def request_of(store: Store, playlist: StoredPlaylist) -> Request | None:
    """Return the request, with each seed that named one track pointing at that track's heir."""
    if playlist.request is None:
        return None
    request = Request.from_stored(playlist.request)
    ids = {seed: f"id:{id}" for seed, id in store.playlists.seeds(playlist.id).items()}
    return replace(
        request,
        seeds=[ids.get(str(seed), seed) for seed in request.seeds],
        unlike=[ids.get(str(seed), seed) for seed in request.unlike],
    )


def varied(request: Request) -> Request:
    """Leave some of it to chance, unless its owner has fixed the random seed."""
    if request.random_seed != Request().random_seed:
        return request
    drawn = int.from_bytes(os.urandom(4))
    return replace(request, variety=request.variety or VARIETY, random_seed=drawn)


def follow_renaming(store: Store, old: str, new: str) -> None:
    """Let the requests that name a saved playlist keep meaning it."""
    for playlist in store.playlists.all():
        for seeds in _seed_lists(request := playlist.request or {}):
            for place, seed in enumerate(seeds):
                kind, _, name = seed.partition(":")
                if (folded(kind), folded(name)) == ("playlist", folded(old)):
                    seeds[place] = f"playlist:{new}"
                    store.playlists.set_request(playlist.id, request)


def _seed_lists(stored: dict[str, Any]) -> list[list[str]]:
    filters = [stored.get("filters", {}).get(name, []) for name in _LIST_FILTERS]
    return [stored.get("seeds", []), stored.get("unlike", []), *filters]
