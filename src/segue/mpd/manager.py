"""A library's use of MPD."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.mpd.playlists import connected, queue_tracks, store_tracks
from segue.mpd.radio import Player
from segue.mpd.stickers import ImportedStickers, import_stickers
from segue.paths import PathLike
from segue.radio.manager import SessionManager
from segue.reports import Tell
from segue.track import Seed, Track


class MpdManager:
    """Queues and stores lists in MPD, reads its stickers, and runs a radio in it.

    `music_dir` is MPD's music folder, if it is not to be found. `environment` holds MPD_HOST.
    """

    def __init__(self, indexes: IndexCache, sessions: SessionManager) -> None:
        self._indexes, self._store, self._sessions = indexes, indexes.store, sessions

    def queue(
        self,
        tracks: Sequence[Track],
        music_dir: PathLike | None,
        tell: Tell | None,
        environment: Mapping[str, str],
    ) -> range:
        with connected(self._store, music_dir, environment) as (client, songs):
            return queue_tracks(client, songs, tracks, tell)

    def store(
        self,
        tracks: Sequence[Track],
        name: str,
        music_dir: PathLike | None,
        tell: Tell | None,
        environment: Mapping[str, str],
    ) -> int:
        with connected(self._store, music_dir, environment) as (client, songs):
            return store_tracks(client, songs, tracks, name, self._store.outputs, tell)

    def import_stickers(
        self, *, music_dir: Path | None = None, environment: Mapping[str, str] = os.environ
    ) -> ImportedStickers:
        return import_stickers(self._store, music_dir, environment)

    def radio(self, seeds: Sequence[Seed], say: Tell, **options: Any) -> Player:
        """Return a radio to `run`. `Player` describes the options."""
        return Player(self._indexes, self._sessions, seeds, say, **options)
