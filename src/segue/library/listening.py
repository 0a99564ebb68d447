"""The library's radios, listening sessions, stations and history."""

import math
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from segue.collection.recordings.copies import confirm
from segue.errors import InputError, SeedError
from segue.library.browsing import Browsing
from segue.library.collection import PathLike
from segue.paths import absolute
from segue.selection.request import Seeds, listed
from segue.selection.seeds import resolve
from segue.store.plays import Verdict
from segue.store.radios import Station
from segue.track import Track

if TYPE_CHECKING:
    from segue.radio.history import Play
    from segue.radio.list_session import ListSession
    from segue.radio.manager import Tuner
    from segue.radio.radio import Radio
    from segue.radio.recent import Listen
    from segue.radio.session import Session
    from segue.radio.transfer import Imported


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

    def listen_in_order(
        self,
        tracks: int | list[Track],
        position: int = 0,
        first: Track | None = None,
        *,
        name: str | None = None,
        player: str | None = None,
    ) -> "ListSession":
        """Start a session that plays tracks in order, or follows the stored playlist with an id.

        It begins at a `position`, from 0, or on the entry of `first` that is nearest to that.
        """
        first = first and self.playable(first)
        with self._store.transaction():
            session = self._tuner.start_list(tracks, name, player)
            if not session.begin(position, first):
                raise InputError("Nothing in this list can play: it is empty, missing or banned.")
        return session

    def list_session(self, session_id: str) -> "ListSession | None":
        from segue.radio.list_session import ListSession

        is_stored = self._store.list_sessions.find(session_id)
        return ListSession(self._store, session_id) if is_stored else None

    def recent_sessions(self, player: str, n: int) -> list["Listen"]:
        """Return what a player was playing, the latest first."""
        from segue.radio.recent import recent

        return recent(self._store, player, n)

    def playable(self, track: Track) -> Track:
        """Return a track, or a copy if its file is gone. Refuse one that is missing or banned."""
        from segue.radio.verdicts import playable

        return playable(self._store, track)

    def tagged_gains(self, track: Track) -> tuple[float | None, float | None]:
        """Return the ReplayGain in a track's tags, in dB: its own, and its album's."""
        return self._store.locations.gains(track.id)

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

    def heard(self, limit: int, before: float = math.inf) -> list["Play"]:
        """Return the plays that were heard before a time, the latest first."""
        from segue.radio.history import plays_of

        return plays_of(self._store, self._store.plays.heard(limit, before))

    def set_verdict(self, track: Track, played: float, verdict: Verdict | None) -> None:
        """Change the verdict on the play of a track at a time. Its radio learns afresh."""
        if not self._store.plays.set_verdict(track.id, played, verdict, time.time()):
            raise InputError("That play is no longer in the history.")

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

    def banned_ids(self) -> list[int]:
        """Return the ids of the banned tracks, and of their copies."""
        return self._store.plays.banned_ids()

    def is_banned(self, track: Track) -> bool:
        return self._store.plays.is_banned(track.id)

    def _station_id(self, name: str) -> int:
        return self._store.radios.named(name).id

    @cached_property
    def _tuner(self) -> "Tuner":
        from segue.radio.manager import Tuner

        return Tuner(self._indexes)
