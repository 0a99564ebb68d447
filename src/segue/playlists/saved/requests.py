"""A saved playlist's request, kept so that its seeds go on meaning the same."""

import re
from contextlib import suppress
from copy import deepcopy
from typing import Any

from segue.errors import SeedError, advised
from segue.names import folded
from segue.selection.request import Request
from segue.selection.seeds import resolve
from segue.store import Store

_IDS = re.compile(r"id:(?:\d{1,18},)+\d{0,18}")
"""What a list from a pipe is stored as."""


def single_seeds(store: Store, stored: dict[str, Any]) -> dict[str, int]:
    """Return the track of each seed that names one. A set, such as an artist, may go on growing."""
    ids: dict[str, int] = {}
    for seed in (seed for seeds in _seed_lists(stored) for seed in seeds):
        if _IDS.fullmatch(seed):
            ids |= {f"id:{number}": int(number) for number in re.findall(r"\d+", seed)}
            continue
        with suppress(SeedError):
            found = resolve(store, seed)
            if not found.members and found.anchors[0].id:
                ids[seed] = found.anchors[0].id
    return ids


def request_from(stored: dict[str, Any] | None, ids: dict[str, int]) -> Request | None:
    """Return the request, with each seed that named one track pointing at that track's heir."""
    if stored is None:
        return None
    stored = deepcopy(stored)

    def current(seed: str) -> str:
        if _IDS.fullmatch(seed):
            return re.sub(r"\d+", lambda id: str(ids.get(f"id:{id[0]}", id[0])), seed)
        return f"id:{ids[seed]}" if seed in ids else seed

    for seeds in _seed_lists(stored):
        seeds[:] = map(current, seeds)
    return Request.from_stored(stored)


def check_seeds(store: Store, request: Request) -> None:
    """Refuse a request whose song has been forgotten, in better words than an id."""
    seeds = map(str, (*request.seeds, *request.unlike))
    ids = [int(seed[3:]) for seed in seeds if re.fullmatch(r"id:\d{1,18}", seed)]
    if len(store.tracks.by_ids(ids)) < len(ids):
        problem = "A song that it goes by has left the library."
        raise SeedError(
            advised(problem, "Save it again with another.", "Take it out of the settings.")
        )


def follow_renaming(store: Store, old: str, new: str) -> None:
    """Let the requests that name a saved playlist keep meaning it."""

    def is_renamed_in(request: dict[str, Any]) -> bool:
        before = deepcopy(request)
        for seeds in _seed_lists(request):
            for place, seed in enumerate(seeds):
                kind, _, name = seed.partition(":")
                if (folded(kind), folded(name)) == ("playlist", folded(old)):
                    seeds[place] = f"playlist:{new}"
        return request != before

    for playlist in [*store.playlists.all(), *store.playlists.all("draft")]:
        if is_renamed_in(request := playlist.request or {}):
            store.playlists.set_request(playlist.id, request)
    for station in store.radios.stations():
        if is_renamed_in(request := store.radios.named(station.name).request):
            store.radios.save(station.name, request)


def _seed_lists(stored: dict[str, Any]) -> list[list[str]]:
    filters = [stored.get("filters", {}).get(name, []) for name in ("within", "exclude_within")]
    return [stored.get("seeds", []), stored.get("unlike", []), *filters]
