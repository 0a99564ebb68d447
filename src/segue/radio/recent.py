"""What sessions are playing, told without loading them."""

from typing import Any, NamedTuple

from segue.selection.filters import CRITERION_OPTIONS
from segue.store import Store
from segue.store.sessions import SessionSummary
from segue.track import Track


class Listen(NamedTuple):
    """A session as it was left."""

    id: str
    is_radio: bool
    name: str
    station: int | None
    playlist: int | None
    track: Track
    seconds: float
    used: float


def recent(store: Store, player: str, n: int) -> list[Listen]:
    """Return a player's sessions that have a track on, the latest first, and one of each name."""
    listens: dict[tuple[bool, int | None, str], Listen] = {}
    for each in store.sessions.of_player(player):
        if len(listens) == n:
            break
        if store.tracks.is_playable(each.track_id):
            listen = _listen(store, each)
            listens.setdefault((listen.is_radio, listen.playlist, listen.name), listen)
    return list(listens.values())


def radio_name(store: Store, radio_id: int) -> str:
    """Return a station's name, or else say what the radio builds on."""
    if not (radio := store.radios.by_id(radio_id)):
        return "Radio"
    if radio.name:
        return radio.name
    name, seeds = "Radio", store.plays.seeds(radio_id)
    for seed in store.tracks.by_ids(seeds[:1]):
        name += f" from “{seed.title or seed.path.stem}”"
        name += f" and {len(seeds) - 1} more" if seeds[1:] else ""
    asked = radio.request.get("filters", {})
    filters = [_filter(*each) for each in asked.items() if each[0] in CRITERION_OPTIONS]
    return f"{name}: {'; '.join(filters)}" if filters else name


def _filter(option: str, values: Any) -> str:
    texts = values if isinstance(values, list) else [] if values is True else [values]
    words = option.replace("exclude_", "no ").replace("_", " ")
    return f"{words} {', '.join(map(str, texts))}".strip()


def _listen(store: Store, each: SessionSummary) -> Listen:
    radio = store.radios.by_id(each.radio_id) if each.radio_id else None
    name = radio_name(store, radio.id) if radio else each.name or "Playlist"
    station = radio.id if radio and radio.name else None
    [track] = store.tracks.by_ids([each.track_id])
    return Listen(
        each.id, bool(radio), name, station, each.playlist_id, track, each.seconds, each.used
    )
