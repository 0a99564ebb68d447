"""Starting a radio, or resuming a station."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from segue.catalog import Catalog
from segue.errors import InputError, SeedError
from segue.radio.live import Radio
from segue.radio.settings import Settings
from segue.radio.strategies import strategy_named
from segue.radio.trail import Trail, key_of, steps_of
from segue.selection import Filters
from segue.store import Store
from segue.store.history import Verdict
from segue.track import Track


def settle(
    store: Store,
    station: str | None = None,
    method: str | None = None,
    strategy: str | None = None,
    **filters: Any,
) -> Settings:
    """Return the settings that were given, with the station's or the defaults for the rest."""
    stored = store.stations.find(station) if station is not None else None
    old = Settings.from_stored(stored.settings) if stored else Settings()
    strategy_named(strategy or old.strategy)
    return replace(
        old,
        method=method or old.method,
        strategy=strategy or old.strategy,
        filters=Filters(**filters) if filters else old.filters,
    )


def start(
    catalog: Catalog,
    seeds: list[Track],
    unlike: list[Track],
    options: dict[str, Any],
    *,
    station: str | None,
    history: bool,
) -> Radio:
    store = catalog.store
    settings = settle(store, station, **options)
    space = catalog.space(settings.method)
    if not seeds and not (station and store.stations.find(station)):
        if station is not None:
            raise InputError(f'There is no station "{station}". To start it, give a seed.')
        raise InputError("A radio needs a seed: a file, or words from an artist and a title.")
    if both := next((t for t in seeds if key_of(t) in set(map(key_of, unlike))), None):
        raise InputError(f"{both.name} cannot be both a seed and a track to stay away from.")
    for track in (*seeds, *unlike):
        if station is not None and not track.id:
            raise SeedError(
                f"A station keeps only tracks of the library. First run: segue add {track.path}"
            )
        catalog.point(space, track)  # A seed that cannot be analysed is refused now.

    trail = Trail(store if history or station is not None else None, rewound=settings.rewound)
    # If the radio cannot start, no station is left behind.
    with store.database.transaction() if trail.store else nullcontext():
        if station is not None:
            trail.station_id = store.stations.save(station, settings.stored(store.files.roots()))
            trail.load(steps_of(store, store.history.plays(trail.station_id)))
        _pin(trail, unlike, "unlike")
        _pin(trail, seeds, "seed")
        return Radio(catalog, space, settings, trail, hold_back=history)


def _pin(trail: Trail, tracks: list[Track], verdict: Verdict) -> None:
    for track in tracks:
        if not (step := trail.find(track)) or step.verdict != verdict:
            trail.record(track, verdict)
