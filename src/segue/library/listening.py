"""The library's radios, listening sessions, stations and history."""

import math
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from segue.errors import SeedError
from segue.library.browsing import Browsing
from segue.library.collection import PathLike
from segue.paths import absolute
from segue.recordings.confirming import confirm
from segue.request import Seeds, listed
from segue.seeds import resolve
from segue.store.radios import Station
from segue.track import Track

if TYPE_CHECKING:
    from segue.radio.history import Play
    from segue.radio.live import Radio
    from segue.radio.session import Session
    from segue.radio.transfer import Imported
    from segue.radio.tuner import Tuner


class Listening(Browsing):
    def radio(
        self,
        seed: Seeds = (),
        *,
        unlike: Seeds = (),
        station: str | None = None,
        history: bool = False,
        **options: Any,
    ) -> "Radio":
        """Start a radio from one seed or several, away from those in `unlike`.

        It lives in memory and owes nothing to other radios, except the tracks never to play.
        `options` are `method`, `strategy`, and the `weights` and filters of `playlist`.
        A `station` is stored under that name, or resumed; then seeds are added to those it has,
        and options replace its own. With `history`, plays are stored even with no station, and
        tracks heard in the last day are held back.
        """
        request = self._tuner.request(station, seed, unlike, **options)
        return self._tuner.radio(request, station, history=history)

    def listen(
        self,
        seed: Seeds = (),
        *,
        unlike: Seeds = (),
        station: str | None = None,
        player: str | None = None,
        account: int | None = None,
        **options: Any,
    ) -> "Session":
        """Start a listening session, as players do. It is a `radio` with `history`.

        A `player` that cannot keep the session's id gives a name, for `latest_session`.
        """
        request = self._tuner.request(station, seed, unlike, **options)
        return self._tuner.start(request, station, player, account)

    def account(self, server_id: int, name: str) -> int | None:
        """Return the account of a server's user, whose plays are their own. None is the owner."""
        return self._store.radios.account(server_id, name)

    def latest_session(
        self, player: str, account: int | None = None, *, within: float = math.inf
    ) -> "Session | None":
        """Return the session that a player used last, if that was `within` so many seconds."""
        session_id, used = self._store.sessions.latest(player, account) or (None, 0)
        return self.session(session_id) if session_id and time.time() - used <= within else None

    def check_radio(self, station: str | None = None, **options: Any) -> None:
        """Refuse now what a radio would be refused for later, once it has a seed."""
        self._indexes.get(self._tuner.request(station, (), (), **options).method)

    def session(self, session_id: str) -> "Session | None":
        """Return a listening session as it was left, unless it has been ended or has expired."""
        return self._tuner.find(session_id)

    def end_session(self, session_id: str) -> None:
        """Remove a listening session. Its plays and its station stay."""
        self._tuner.end(session_id)

    def stations(self) -> list[Station]:
        """Return the stored stations, in order of name."""
        return self._store.radios.stations()

    def has_station(self, name: str) -> bool:
        return self._store.radios.find(name) is not None

    def station_tracks(self, name: str) -> list[Track]:
        """Return the best copies of a station's seeds and accepted tracks, less any banned."""
        plays = [play for play in self._store.plays.all(self._station_id(name)) if play.verdict]
        copies = self._store.tracks.copies_of_each(play.track_id for play in plays)
        verdicts = {copies[p.track_id][0].id: p.verdict for p in plays if p.track_id in copies}
        banned = set(self._store.plays.banned_ids())
        return self._store.tracks.best_copies(
            track_id
            for track_id, verdict in verdicts.items()
            if verdict in ("seed", "accepted") and track_id not in banned
        )

    def rename_station(self, name: str, new_name: str) -> None:
        self._store.radios.set_name(self._station_id(name), new_name)

    def rewind_station(self, name: str) -> None:
        """Let a station play its tracks again, except those skipped. It keeps what it learned."""
        self._store.radios.rewind(self._station_id(name), time.time())

    def delete_station(self, name: str) -> None:
        """Remove a station. Its plays stay in the history."""
        self._store.radios.delete(self._station_id(name))

    def history(
        self, station: str | None = None, *, last: int | None = None, account: int | None = None
    ) -> list["Play"]:
        """Return the stored plays, or a station's, oldest first; with `last`, only that many."""
        from segue.radio.history import plays_of

        radio_id = None if station is None else self._station_id(station)
        return plays_of(self._store, self._store.plays.all(radio_id, last=last, account=account))

    def export_history(self) -> str:
        """Return all plays, stations and tracks never to play, as JSON for `import_history`."""
        from segue.radio.transfer import export_history

        return export_history(self._store)

    def import_history(self, path: PathLike) -> "Imported":
        """Add an exported file's history to the same recordings here."""
        from segue.radio.transfer import import_history

        return import_history(self._indexes, absolute(path))

    def never(self, seed: Seeds, never: bool = True) -> list[Track]:
        """Ban recordings from every radio and playlist, or with False, allow them. Return them."""
        self._find_copies()
        track_ids = []
        for each in listed(seed):
            if not (ids := resolve(self._store, each, guess_albums=False).ids):
                name = each.path if isinstance(each, Track) else each
                raise SeedError(f"{name} is not in the library.")
            track_ids += ids
        confirm(self._store, track_ids)
        with self._store.transaction():
            for track_id in track_ids if never else self._store.recordings.with_copies(track_ids):
                self._store.plays.set_banned(track_id, never)
        return self._store.tracks.best_copies(track_ids)

    def never_tracks(self) -> list[Track]:
        """Return the best copy of each banned recording."""
        return self._store.tracks.best_copies(self._store.plays.bans())

    def is_banned(self, track: Track) -> bool:
        return self._store.plays.is_banned(track.id)

    def _station_id(self, name: str) -> int:
        return self._store.radios.named(name).id

    @cached_property
    def _tuner(self) -> "Tuner":
        from segue.radio.tuner import Tuner

        return Tuner(self._indexes)
