"""The library's radios, stations and listening history."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.errors import SeedError
from segue.library.collection import Collection, PathLike
from segue.library.playlists import Seeds, listed
from segue.store.stations import Station
from segue.track import Seed, Track

if TYPE_CHECKING:
    from segue.radio.live import Radio
    from segue.radio.trail import Step
    from segue.radio.transfer import Imported


class Radios(Collection):
    def radio(
        self,
        seed: Seeds = (),
        *,
        unlike: Seeds = (),
        method: str | None = None,
        strategy: str | None = None,
        station: str | None = None,
        history: bool = False,
        **filters: Any,
    ) -> "Radio":
        """Start a radio from one seed or several, away from the tracks in `unlike`.

        It lives in memory and owes nothing to other radios, except the tracks never to play.
        A `station` is stored under that name, or resumed; then seeds are added to those it has,
        and a method, strategy or filters replace its own. Players set `history`: then plays are
        stored even with no station, and tracks heard in the last day are held back.
        `filters` are those of `playlist`.
        """
        from segue.radio.starting import start

        return start(
            self.catalog,
            list(map(self.track, listed(seed))),
            list(map(self.track, listed(unlike))),
            {"method": method, "strategy": strategy, **filters},
            station=station,
            history=history,
        )

    def stations(self) -> list[Station]:
        """Return the stored stations, in order of name."""
        return self._store.stations.all()

    def station_tracks(self, name: str) -> list[Track]:
        """Return a station's seeds and accepted tracks, less those missing or never to play."""
        never = set(self._store.history.never_ids())
        verdicts = {step.track: step.verdict for step in self.history(name) if step.verdict}
        return [
            track
            for track, verdict in verdicts.items()
            if verdict in ("seed", "accepted") and not track.missing and track.id not in never
        ]

    def rename_station(self, name: str, new_name: str) -> None:
        self._store.stations.rename(name, new_name)

    def rewind_station(self, name: str) -> None:
        """Let a station play its tracks again, except those skipped. It keeps what it learned."""
        with self._store.database.transaction():
            station = self._store.stations.named(name)
            self._store.stations.save(name, station.settings | {"rewound": time.time()})

    def delete_station(self, name: str) -> None:
        """Remove a station. Its plays stay in the history."""
        self._store.stations.delete(name)

    def history(self, station: str | None = None, *, last: int | None = None) -> list["Step"]:
        """Return the stored plays, or a station's, oldest first; with `last`, only that many."""
        from segue.radio.trail import steps_of

        station_id = None if station is None else self._store.stations.named(station).id
        return steps_of(self._store, self._store.history.plays(station_id, last=last))

    def export_history(self) -> str:
        """Return all plays, stations and tracks never to play, as JSON for `import_history`."""
        from segue.radio.transfer import export_history

        return export_history(self._store)

    def import_history(self, path: PathLike) -> "Imported":
        """Add an exported file's history to the tracks that have the same audio."""
        from segue.radio.transfer import import_history

        return import_history(self._store, Path(os.path.expanduser(path)))

    def never(self, seed: Seed, never: bool = True) -> Track:
        """Bar a track from every radio and playlist, or with False, allow it again."""
        track = self.track(seed)
        if not track.id:
            raise SeedError(f"{track.path} is not in the library.")
        self._store.history.set_never(track.id, never)
        return track

    def never_tracks(self) -> list[Track]:
        return self._store.tracks.by_ids(self._store.history.never_ids())
