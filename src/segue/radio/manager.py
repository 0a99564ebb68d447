"""Starting radios and listening sessions, and finding sessions again."""

import math
import secrets
import threading
import time
from collections import OrderedDict
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from segue.analysis.methods import method_named
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.points import point_of
from segue.errors import InputError, SeedError
from segue.radio.history import Play, SessionHistory, plays_of
from segue.radio.list_session import ListSession
from segue.radio.radio import Radio
from segue.radio.recent import Listen, recent
from segue.radio.session import Session, not_in_library
from segue.radio.strategies import strategy_named
from segue.radio.verdicts import playable
from segue.selection.filters import Filters
from segue.selection.request import Request, Seeds, drawn_seed
from segue.selection.seeds import anchors_of, resolve_request, resolve_track
from segue.store.plays import Verdict
from segue.track import Track

SESSION_DAYS = 30
"""A session that has not been used for so long is removed. Its plays and its station stay."""

MOST_LOADED = 64
"""Past this, the session that has been idle longest is dropped from memory."""


class _Seeds(NamedTuple):
    unlike: list[Track]
    seed: list[Track]


class SessionManager:
    """Safe to share between threads."""

    def __init__(self, indexes: IndexCache) -> None:
        self._indexes, self._store = indexes, indexes.store
        self._loaded: OrderedDict[str, Session] = OrderedDict()
        self._lock = threading.Lock()

    def _request(self, station: str | None, seeds: Seeds, unlike: Seeds, **options: Any) -> Request:
        """Return what was asked for, with the station's choices or the defaults for the rest."""
        stored = self._store.radios.find(station) if station is not None else None
        base = Request.from_stored(stored.request) if stored else Request()
        if method := options.get("method"):  # Weights may name the facets of another method.
            features = method_named(method).features
            base = replace(base, weights={n: w for n, w in base.weights.items() if n in features})
        request = base.updated(seeds, unlike, **options)
        strategy_named(request.strategy)
        if not (request.seeds or stored) and request.random_seed is None:
            request = replace(request, random_seed=drawn_seed())
        return replace(request, filters=request.settled(self._store).filters)

    def radio(
        self,
        seed: Seeds = (),
        *,
        unlike: Seeds = (),
        station: str | None = None,
        history: bool = False,
        **options: Any,
    ) -> Radio:
        """Start a radio. `Library.radio` describes the options."""
        request = self._request(station, seed, unlike, **options)
        index, seeds = self._prepare(request, station)
        store = self._store if history or station is not None else None
        # If the radio cannot start, nothing is left behind.
        with store.transaction() if store else nullcontext():
            radio_id = None if station is None else self._save(request, station, seeds)
            played = self._history(radio_id, seeds) if store else _pinned(SessionHistory(), seeds)
            return Radio(self._indexes, index, request, played, hold_back=history)

    def start(
        self,
        seed: Seeds = (),
        *,
        unlike: Seeds = (),
        station: str | None = None,
        player: str | None = None,
        account: int | None = None,
        **options: Any,
    ) -> Session:
        """Start a radio's session, for the owner or for the `account` of a server's user."""
        request = self._request(station, seed, unlike, **options)
        if account and station is not None:
            raise InputError("Only the owner has stations.")
        index, seeds = self._prepare(request, station)
        store, now = self._store, time.time()
        with store.transaction():
            self._expire(now)
            radio_id = self._save(request, station, seeds, account)
            history = self._history(radio_id, seeds)
            stored = store.sessions.add(secrets.token_urlsafe(12), radio_id, now, player)
            session = Session(self._indexes, index, request, history, stored)
        with self._lock:
            return self._keep(session)

    def _start_list(
        self, tracks: int | list[Track], name: str | None, player: str | None
    ) -> ListSession:
        """`tracks` may be the id of a stored playlist, to follow."""
        store, now, session_id = self._store, time.time(), secrets.token_urlsafe(12)
        with store.transaction():
            self._expire(now)
            if isinstance(tracks, int):
                if not store.list_sessions.can_follow(tracks):
                    raise InputError("That playlist is gone.")
                store.list_sessions.add(session_id, now, player, tracks)
            else:
                store.list_sessions.add(session_id, now, player, None)
                store.list_sessions.set_list(session_id, name, [track.id for track in tracks])
        return ListSession(store, session_id)

    def find(self, session_id: str) -> Session | None:
        with self._lock:
            session = self._loaded.pop(session_id, None)
            if not self._store.sessions.revision(session_id):
                return None
            session = session or self._resume(session_id)
            return session and self._keep(session)

    def end(self, session_id: str) -> None:
        with self._store.transaction():
            self._store.sessions.remove(session_id)
            self._store.radios.prune()
        with self._lock:
            self._loaded.pop(session_id, None)

    def listen_in_order(
        self,
        tracks: int | list[Track],
        position: int = 0,
        first: Track | None = None,
        *,
        name: str | None = None,
        player: str | None = None,
    ) -> ListSession:
        """Start a session that plays tracks in order, or follows the stored playlist with an id.

        It begins at a `position`, from 0, or on the entry of `first` that is nearest to that.
        """
        first = first and self.playable(first)
        with self._store.transaction():
            session = self._start_list(tracks, name, player)
            if not session.begin(position, first):
                raise InputError("Nothing in this list can play: it is empty, missing or banned.")
        return session

    def list_session(self, session_id: str) -> ListSession | None:
        is_stored = self._store.list_sessions.find(session_id)
        return ListSession(self._store, session_id) if is_stored else None

    def recent(self, player: str, n: int) -> list[Listen]:
        """Return what a player was playing, the latest first."""
        return recent(self._store, player, n)

    def playable(self, track: Track) -> Track:
        """Return a track, or a copy if its file is gone. Refuse one that is missing or banned."""
        return playable(self._store, track)

    def account(self, server_id: int, name: str) -> int | None:
        """Return the account of a server's user, whose plays are their own. None is the owner."""
        return self._store.radios.account(server_id, name)

    def latest(self, player: str, account: int | None = None) -> Session | None:
        """Return the session that a player used last."""
        session_id, _ = self._store.sessions.latest(player, account) or (None, 0)
        return self.find(session_id) if session_id else None

    def check(self, station: str | None = None, **options: Any) -> None:
        """Refuse now what a radio would be refused for later, once it has a seed."""
        self._indexes.get(self._request(station, (), (), **options).method)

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

    def history(
        self, station: str | None = None, *, last: int | None = None, account: int | None = None
    ) -> list[Play]:
        """Return the stored plays, or a station's, oldest first; with `last`, only that many."""
        radio_id = None if station is None else self._station_id(station)
        return plays_of(self._store, self._store.plays.all(radio_id, last=last, account=account))

    def heard(self, limit: int, before: float = math.inf) -> list[Play]:
        """Return the plays that were heard before a time, the latest first."""
        return plays_of(self._store, self._store.plays.heard(limit, before))

    def set_verdict(self, track: Track, played: float, verdict: Verdict | None) -> None:
        """Change the verdict on the play of a track at a time. Its radio learns afresh."""
        if not self._store.plays.set_verdict(track.id, played, verdict, time.time()):
            raise InputError("That play is no longer in the history.")

    def _station_id(self, name: str) -> int:
        return self._store.radios.named(name).id

    def _expire(self, now: float) -> None:
        self._store.sessions.remove_unused(since=now - SESSION_DAYS * 24 * 3600)
        self._store.radios.prune()

    def _resume(self, session_id: str) -> Session | None:
        store = self._store
        stored = store.sessions.find(session_id)
        if not (stored and (radio := store.radios.by_id(stored.radio_id))):
            return None
        request, outside = Request.from_stored(radio.request), _Seeds([], [])
        for tracks, paths in zip(outside, (request.unlike, request.seeds), strict=True):
            for path in paths:
                with suppress(SeedError):  # The file may have been deleted since.
                    tracks.append(resolve_track(store, path))
        index = self._indexes.get(request.method)
        return Session(self._indexes, index, request, self._history(radio.id, outside), stored)

    def _prepare(self, request: Request, station: str | None) -> tuple[EmbeddingIndex, _Seeds]:
        """Do all that is slow or may be refused before anything is stored."""
        store, index = self._store, self._indexes.get(request.method)
        wanted, avoided = resolve_request(store, request.seeds, request.unlike)
        is_described = wanted or request.filters != Filters()
        if not (station is None or is_described or store.radios.find(station)):
            raise InputError(
                f'There is no station "{station}". To start it, give a seed or a filter.'
            )
        seeds = _Seeds(anchors_of(avoided), anchors_of(wanted))
        for track in (*seeds.seed, *seeds.unlike):
            if station is not None and not track.id:
                raise not_in_library(track)
            point_of(store, index, track)
        return index, seeds

    def _save(
        self, request: Request, station: str | None, seeds: _Seeds, account: int | None = None
    ) -> int:
        """Seeds are stored as plays, so the request keeps only those from outside the library."""
        unlike, wanted = ([track for track in tracks if not track.id] for tracks in seeds)
        stored = replace(request, seeds=wanted, unlike=unlike).stored(self._store.files.roots())
        return self._store.radios.save(station, stored, account)

    def _history(self, radio_id: int | None, seeds: _Seeds) -> SessionHistory:
        return _pinned(SessionHistory(self._store, radio_id), seeds)

    def _keep(self, session: Session) -> Session:
        self._loaded[session.id] = session
        if len(self._loaded) > MOST_LOADED:
            self._loaded.popitem(last=False)
        return session


def _pinned(history: SessionHistory, seeds: _Seeds) -> SessionHistory:
    verdicts: tuple[Verdict, Verdict] = "unlike", "seed"
    for verdict, tracks in zip(verdicts, seeds, strict=True):
        for track in tracks:
            history.record(track, verdict)
    return history
