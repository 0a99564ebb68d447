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
    """Safe to share between threads. `prepare` is given each index before anyone else is."""

    def __init__(self, store: Store, prepare: Callable[[Store, EmbeddingIndex], None]) -> None:
        self.store, self._prepare = store, prepare
        self._loaded: dict[str, _Loaded] = {}
        self._loading = threading.Lock()

    def default_method(self) -> str:
        return self.store.settings.get("method") or QUICK_METHOD

    def get(self, method: str | None = None, *, exact: bool = False) -> EmbeddingIndex:
        """Return the tracks as a method sees them, refitting first if that is due.

        During a scan they may be a little behind, unless `exact`.
        """
        chosen = method_named(method or self.default_method())
        loaded = self._loaded.get(chosen.name)
        revision = self.store.descriptions.revision()
        if loaded and (
            loaded.revision == revision
            or (
                not exact
                and (time.monotonic() < loaded.good_until or self._loading.locked())
                and self.store.scan_lock.is_held()
            )
        ):
            return loaded.embedding
        with self._loading:
            began = time.monotonic()
            index = self._load(chosen)
            self._prepare(self.store, index)
            good_until = began + (time.monotonic() - began) / _RELOAD_SHARE
            self._loaded[chosen.name] = _Loaded(index, revision, good_until)
        return index

    def _load(self, method: Method) -> EmbeddingIndex:
        try:
            return load_index(self.store, method)
        except NotAnalysedError:
            from segue.analysis.musicnn.installation import is_installed

            if method.needs_weights and not is_installed(self.store.folder):
                raise NoModelError from None
            raise
