"""The indexes that one process has loaded."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from segue.analysis.methods import QUICK_METHOD, Method, method_named
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.fits import load_index
from segue.errors import NoModelError, NotAnalysedError
from segue.store import Store

# During a scan an index is always out of date. Reloading it may take this share of the time.
_RELOAD_SHARE = 0.05


class _Loaded(NamedTuple):
    embedding: EmbeddingIndex
    revision: int
    good_until: float


class IndexCache:
    """Loads each index once for all threads. `prepare` is given it before anyone else is."""

    def __init__(self, store: Store, prepare: Callable[[Store, EmbeddingIndex], None]) -> None:
        self.store, self._prepare = store, prepare
        self._loaded: dict[str, _Loaded] = {}
        self._loading = threading.Lock()

    def default_method(self) -> str:
        return self.store.settings.get("method") or QUICK_METHOD

    def get(self, method: str | None = None, *, exact: bool = False) -> EmbeddingIndex:
        """Return the tracks as a method sees them, refitting first if that is due.

        During a scan they may be a little behind, unless `exact`. Do not call this in a write
        transaction: it may wait for a thread that is loading, and that one may need to write.
        """
        chosen = method_named(method or self.default_method())
        revision = self.store.descriptions.revision()
        if index := self._usable(chosen, revision, exact=exact, is_busy=self._loading.locked()):
            return index
        with self._loading:
            # Another thread may have loaded it while this one waited.
            revision = self.store.descriptions.revision()
            if index := self._usable(chosen, revision, exact=exact, is_busy=False):
                return index
            began = time.monotonic()
            index = self._load(chosen)
            self._prepare(self.store, index)
            good_until = began + (time.monotonic() - began) / _RELOAD_SHARE
            self._loaded[chosen.name] = _Loaded(index, revision, good_until)
        return index

    def _usable(
        self, method: Method, revision: int, *, exact: bool, is_busy: bool
    ) -> EmbeddingIndex | None:
        """Return the loaded index if it is current, or if it will do until a scan has gone on."""
        if not (loaded := self._loaded.get(method.name)):
            return None
        may_lag = not exact and (is_busy or time.monotonic() < loaded.good_until)
        is_usable = loaded.revision == revision or (may_lag and self.store.scan_lock.is_held())
        return loaded.embedding if is_usable else None

    def _load(self, method: Method) -> EmbeddingIndex:
        try:
            return load_index(self.store, method)
        except NotAnalysedError:
            from segue.analysis.musicnn.installation import is_installed

            if method.needs_weights and not is_installed(self.store.folder):
                raise NoModelError from None
            raise
