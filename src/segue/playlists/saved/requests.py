"""A stored playlist's request: keeping what its seeds mean, and naming a draft after it."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from segue.errors import SeedError, with_hint
from segue.names import LONGEST_NAME, folded
from segue.selection.criteria.base import texts_of
from segue.selection.request import Request
from segue.selection.seeds import resolve, seed_from_stored
from segue.store import Store
from segue.text import count, one_line
from segue.track import Seed, Track, TrackId, TrackIds

_WORDING = {
    "genre": "{}",
    "artist": "{}",
    "sounds": "{}",
    "instrumental": "instrumental",
    "vocals": "with singing",
    "year": "{}",
    "tempo": "{} bpm",
    "energy": "energy {}",
    "rating": "rated {}",
}
"""How a draft's name shows each filter."""


def single_seeds(store: Store, stored: dict[str, Any]) -> dict[str, int]:
    """Return the track of each seed that names one. A set, such as an artist, may go on growing."""
    ids: dict[str, int] = {}
    for seed in (seed for seeds in _seed_lists(stored) for seed in seeds):
        if listed := TrackIds.parse(seed):
            ids |= {str(TrackId(id)): id for id in listed.ids}
            continue
        with suppress(SeedError):
            found = resolve(store, seed)
            if not found.members and found.anchors[0].id:
                ids[seed] = found.anchors[0].id
    return ids


def request_from(stored: dict[str, Any] | None, ids: dict[str, int]) -> Request | None:
    """Return a stored request, with each seed that named one track pointing at its id in `ids`."""
    tracks = {seed_from_stored(seed): id for seed, id in ids.items()}

    def current(seed: Seed) -> Seed:
        if isinstance(seed, TrackIds):
            return TrackIds.of(tracks.get(TrackId(id), id) for id in seed.ids)
        return TrackId(tracks[seed]) if seed in tracks else seed

    return None if stored is None else Request.from_stored(stored).with_seeds(current)


def check_seeds(store: Store, request: Request) -> None:
    """Refuse a request whose song has been forgotten, in better words than an id."""
    ids = [seed.id for seed in (*request.seeds, *request.unlike) if isinstance(seed, TrackId)]
    if len(store.tracks.by_ids(ids)) < len(ids):
        problem = "A song that it goes by has left the library."
        raise SeedError(
            with_hint(problem, "Save it again with another.", "Take it out of the settings.")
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
            store.playlists.save(playlist._replace(request=request))
    for station in store.radios.stations():
        if is_renamed_in(request := store.radios.named(station.name).request):
            store.radios.save(station.name, request)


def _seed_lists(stored: dict[str, Any]) -> list[list[str]]:
    filters = [stored.get("filters", {}).get(name, []) for name in ("within", "exclude_within")]
    return [stored.get("seeds", []), stored.get("unlike", []), *filters]


def title_of(track: Track) -> str:
    return one_line(track.title or track.path.stem)


def name_for(store: Store, request: Request | None) -> str:
    """Return what a draft is called until its owner names it."""
    if request is None:
        return "Playlist"
    if not request.seeds:
        given = request.filters.included
        parts = [
            wording.format(", ".join(texts))
            for name, wording in _WORDING.items()
            if (texts := texts_of(name, given.get(name, [])))
        ]
        name = " · ".join(parts) or "A bit of anything"
        return shortened(name[0].upper() + name[1:])
    first, last = (_seed_name(store, request.seeds[end]) for end in (0, -1))
    if request.order == "path":
        return shortened(f"From {first} to {last}")
    others = ["", f" and {last}", " and others"][min(len(request.seeds), 3) - 1]
    return shortened(f"Like {first}{others}")


def shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def _seed_name(store: Store, seed: Seed) -> str:
    try:
        found = resolve(store, seed)
    except SeedError:
        return "a forgotten song"
    if not found.members:
        return title_of(found.anchors[0])
    is_ids = isinstance(seed_from_stored(seed), TrackIds)
    return count(len(found.members), "song") if is_ids else str(seed)
