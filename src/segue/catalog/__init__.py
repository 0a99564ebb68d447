"""Where the store and the methods meet: fitted spaces, and seeds turned into points."""

import threading
import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.catalog.spaces import load_space
from segue.errors import AudioError, OutOfDateError, SeedError, reason
from segue.methods import method_named
from segue.methods.contract import Floats, Method
from segue.methods.describing import describe, unpack
from segue.methods.space import Rows, Space
from segue.store import Store
from segue.track import Track

# During a scan a space is always out of date. Reloading it may take this share of the time.
_RELOAD_SHARE = 0.05


class _Loaded(NamedTuple):
    space: Space
    revision: int
    good_until: float


class Catalog:
    """All that playlists and radios need of a library. Safe to share between threads."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._loaded: dict[str, _Loaded] = {}
        self._loading = threading.Lock()

    def space(self, method: str) -> Space:
        """Return the tracks as a method sees them, refitting first if that is due."""
        chosen = method_named(method)
        loaded = self._loaded.get(chosen.name)
        revision = self.store.descriptions.revision()
        if loaded and (
            loaded.revision == revision
            or (
                (time.monotonic() < loaded.good_until or self._loading.locked())
                and self.store.scan_lock.is_held()
            )
        ):
            return loaded.space
        with self._loading:
            began = time.monotonic()
            space = load_space(self.store, chosen)
            good_until = began + (time.monotonic() - began) / _RELOAD_SHARE
            self._loaded[chosen.name] = _Loaded(space, revision, good_until)
        return space

    def tracks(self, space: Space, rows: Rows) -> list[Track]:
        """Return the tracks at these rows, less any that were forgotten since the space loaded."""
        return self.store.tracks.by_ids(space.ids[rows].tolist())

    def point(self, space: Space, track: Track) -> Floats:
        """Return where a track lies. One that is not stored is analysed now, and not kept."""
        if (row := space.row(track.id)) is not None:
            return np.array(space.points[row])
        method = space.method
        fit = self.store.descriptions.fit(method.name)
        if fit and fit.descriptors != method.descriptors:
            raise OutOfDateError(method.name)
        point: Floats = method.project(space.fit, self.summary(method, track)[None])[0]
        return point

    def summary(self, method: Method, track: Track) -> NDArray[Any]:
        """Return a track's stored summary, or else one that is made now."""
        stored = self.store.descriptions.summaries(method.descriptors, [track.id])
        return unpack(method, stored[0] if stored else _describe(method, track)).summary


def _describe(method: Method, track: Track) -> bytes:
    from segue.audio.files import open_audio
    from segue.audio.sound import DecodedSound

    try:
        with open_audio(track.path, exact=track.start is not None) as decoder:
            return describe(method, DecodedSound(decoder, track.start, track.end)).summary
    except (AudioError, OSError) as error:
        raise SeedError(f"Cannot use {track.path} as a seed: {reason(error)}.") from error
