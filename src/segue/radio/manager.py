"""Starting radios and listening sessions, and finding sessions again."""

import math
import secrets
import threading
import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from os.path import isfile
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache

from segue.analysis.methods import method_named
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.points import point_of
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import InputError, SeedError
from segue.radio.history import Play, RadioHistory, plays_of
from segue.radio.radio import Radio
from segue.radio.session import Session
from segue.radio.sources import (
    ListSource,
    RadioSource,
    SourceKind,
    not_in_library,
    radio_title,
)
from segue.radio.strategies import strategy_named
from segue.selection.filters import Filters
from segue.selection.request import Request, Seeds, drawn_seed
from segue.selection.seeds import anchors_of, resolve_request, resolve_track
from segue.selection.selector import Selector
from segue.store.plays import Verdict
from segue.store.sessions import SessionSummary, StoredList
from segue.track import Track

SESSION_DAYS = 30
"""A session that has not been used for so long is removed. Its plays and its station stay."""

MOST_LOADED = 64
"""Past this, the session that has been idle longest is dropped from memory."""


class RecentSession(NamedTuple):
    """A session as it was left, told without loading it."""

    id: str
    kind: SourceKind
    name: str
    station: int | None
    playlist: int | None
    track: Track
    seconds: float
    used: float


class _Seeds(NamedTuple):
    unlike: list[Track]
    seed: list[Track]


class SessionManager:
    """A library's radios, sessions and history. Safe to share between threads."""

    def __init__(self, indexes: IndexCache) -> None:
        self._indexes, self._store = indexes, indexes.store
        self._loaded: LRUCache[str, Session] = LRUCache(MOST_LOADED)
        self._resuming: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()
        """Guards those two, and is never held while anything is read."""

    @pipes_read_once()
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
        store, saves = self._store, history or station is not None
        request = self._request(station, seed, unlike, **options)
        index, seeds = self._prepare(request, station)
        if saves:
            self._check(request, station, index, seeds)
        played = RadioHistory(store, self._find_station(station), saves=saves)
        with store.transaction() if saves else nullcontext():
            if station is not None:
                played.radio_id = store.radios.save(station, self._stored(request, seeds))
            _pin(played, seeds)
        return Radio(self._indexes, index, request, played, hold_back=history)

    @pipes_read_once()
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
        self._check(request, station, index, seeds)
        store, now, session_id = self._store, time.time(), secrets.token_urlsafe(12)
        history = RadioHistory(store, self._find_station(station), account=account)
        with store.transaction():
            self._expire(now)
            is_stale = history.is_stale()
            history.radio_id = store.radios.save(station, self._stored(request, seeds), account)
            _pin(history, seeds)
            store.sessions.add(session_id, now, player, radio_id=history.radio_id)
            stored = store.sessions.find(session_id)
        assert stored
        if is_stale:  # Another player of the station has just moved on.
            history.reload()
        source = RadioSource(self._indexes, index, request, history)
        return self._keep(Session(store, stored, source))

    def listen_in_order(
        self,
        tracks: int | list[Track],
        position: int = 0,
        first: Track | None = None,
        *,
        name: str | None = None,
        player: str | None = None,
    ) -> Session:
        """Start a session that plays tracks in order, or follows the stored playlist with an id.

        It begins at a `position`, from 0, or on the entry of `first` that is nearest to that.
        """
        first = first and self.playable(first)
        store, now, session_id = self._store, time.time(), secrets.token_urlsafe(12)
        with store.transaction():
            self._expire(now)
            playlist_id = tracks if isinstance(tracks, int) else None
            store.sessions.add(session_id, now, player, playlist_id=playlist_id)
            if not isinstance(tracks, int):
                store.sessions.set_list(session_id, name, StoredList([t.id for t in tracks], []))
            if not (stored := store.sessions.find(session_id)):
                raise InputError("That playlist is gone.")
            session = Session(store, stored, source := ListSource(store))
            with session.locked():
                source.start_at(source.place_of(first, position) if first else position)
                if not session.advance():
                    problem = "Nothing in this list can play: it is empty, missing or banned."
                    raise InputError(problem)
        return self._keep(session)

    def find(self, session_id: str) -> Session | None:
        """Return a session, unless it has ended or expired. Resuming it holds up no other."""
        with self._lock:
            resuming = self._resuming.setdefault(session_id, threading.RLock())
        with resuming:
            with self._lock:
                session = self._loaded.pop(session_id, None)
            if not self._store.sessions.revision(session_id):
                return None
            session = session or self._resume(session_id)
            return session and self._keep(session)

    def latest(self, player: str, account: int | None = None) -> Session | None:
        """Return the radio's session that a player used last."""
        session_id = self._store.sessions.latest(player, account)
        return self.find(session_id) if session_id else None

    def end(self, session_id: str) -> None:
        with self._store.transaction():
            self._store.sessions.remove(session_id)
            self._store.radios.prune()
        with self._lock:
            self._loaded.pop(session_id, None)

    def recent(self, player: str, n: int) -> list[RecentSession]:
        """Return a player's sessions that have a track on, the latest first, one of each name."""
        found: dict[tuple[str, int | None, str], RecentSession] = {}
        for summary in self._store.sessions.of_player(player):
            if len(found) == n:
                break
            if self._store.tracks.is_playable(summary.track_id):
                each = self._recent(summary)
                found.setdefault((each.kind, each.playlist, each.name), each)
        return list(found.values())

    def playable(self, track: Track) -> Track:
        """Return a track, or a copy if its file is gone. Refuse one that is missing or banned."""
        if self._store.plays.is_banned(track.id):
            raise SeedError(f"Cannot play {track.name}: it is set to Never play. Allow it first.")
        for each in (track, *self._store.tracks.copies(track.id)):
            if not each.missing and isfile(each.path):
                return each
        raise SeedError(f"Cannot play {track.name}: its file is missing.")

    def account(self, server_id: int, name: str) -> int | None:
        """Return the account of a server's user, whose plays are their own. None is the owner."""
        return self._store.radios.account(server_id, name)

    def check(self, station: str | None = None, **options: Any) -> None:
        """Refuse now what a radio would be refused for later, once it has a seed."""
        self._indexes.get(self._request(station, (), (), **options).method)

    def has_station(self, name: str) -> bool:
        return self._store.radios.find(name) is not None

    def station_name(self, station_id: int) -> str | None:
        """Return the name of the station with an id, if there is one."""
        radio = self._store.radios.by_id(station_id)
        return radio.name if radio else None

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

    def _find_station(self, name: str | None) -> int | None:
        station = None if name is None else self._store.radios.find(name)
        return station.id if station else None

    def _station_id(self, name: str) -> int:
        return self._store.radios.named(name).id

    def _expire(self, now: float) -> None:
        self._store.sessions.remove_unused(since=now - SESSION_DAYS * 24 * 3600)
        self._store.radios.prune()

    def _recent(self, each: SessionSummary) -> RecentSession:
        store = self._store
        radio = store.radios.by_id(each.radio_id) if each.radio_id else None
        name = radio_title(store, radio.id) if radio else each.name or "Playlist"
        station = radio.id if radio and radio.name else None
        [track] = store.tracks.by_ids([each.track_id])
        rest = station, each.playlist_id, track, each.seconds, each.used
        return RecentSession(each.id, "radio" if radio else "list", name, *rest)

    def _resume(self, session_id: str) -> Session | None:
        store = self._store
        if not (stored := store.sessions.find(session_id)):
            return None
        if not stored.radio_id:
            return Session(store, stored, ListSource(store))
        if not (radio := store.radios.by_id(stored.radio_id)):
            return None
        request, outside = Request.from_stored(radio.request), _Seeds([], [])
        for tracks, paths in zip(outside, (request.unlike, request.seeds), strict=True):
            for path in paths:
                with suppress(SeedError):  # The file may have been deleted since.
                    tracks.append(resolve_track(store, path))
        index, history = self._indexes.get(request.method), RadioHistory(store, radio.id)
        _pin(history, outside)
        return Session(store, stored, RadioSource(self._indexes, index, request, history))

    def _prepare(self, request: Request, station: str | None) -> tuple[EmbeddingIndex, _Seeds]:
        """Load the index, and find and analyse the seeds, before anything is stored."""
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

    def _check(
        self, request: Request, station: str | None, index: EmbeddingIndex, seeds: _Seeds
    ) -> None:
        """Refuse bad weights, filters and rules before anything is stored."""
        store, radio_id = self._store, self._find_station(station)
        earlier = store.tracks.by_ids(store.plays.seeds(radio_id)) if radio_id else []
        Selector(store, index.weighted(request.weights), request.filters, earlier + seeds.seed)

    def _stored(self, request: Request, seeds: _Seeds) -> dict[str, Any]:
        """Return a request as it is stored. Seeds of the library are stored as plays instead."""
        unlike, wanted = ([track for track in tracks if not track.id] for tracks in seeds)
        return replace(request, seeds=wanted, unlike=unlike).stored(self._store.files.roots())

    def _keep(self, session: Session) -> Session:
        with self._lock:
            self._loaded[session.id] = session
        return session


def _pin(history: RadioHistory, seeds: _Seeds) -> None:
    verdicts: tuple[Verdict, Verdict] = "unlike", "seed"
    for verdict, tracks in zip(verdicts, seeds, strict=True):
        for track in tracks:
            history.record(track, verdict)
