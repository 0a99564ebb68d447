"""What a draft is called until its owner names it."""

from segue.errors import SeedError
from segue.names import LONGEST_NAME
from segue.selection.criteria import texts_of
from segue.selection.request import Request
from segue.selection.seeds import resolve
from segue.store import Store
from segue.text import count, one_line
from segue.track import Seed, Track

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


def title_of(track: Track) -> str:
    return one_line(track.title or track.path.stem)


def name_for(store: Store, request: Request | None) -> str:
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
    return count(len(found.members), "song") if str(seed).startswith("id:") else str(seed)
