"""Keeping each method's fit and index file up to date with the descriptions."""

import os
from contextlib import suppress

import numpy as np

from segue.errors import EmptyLibraryError, LibraryError, NotAnalysedError
from segue.index.embedding import FITTED_ON, EmbeddingIndex
from segue.index.sampling import representatives
from segue.methods.contract import Fit, Floats, Method
from segue.methods.describing import unpack, unpack_summaries
from segue.store import Store
from segue.store.descriptions import Sampled, StoredFit
from segue.store.index_files import IndexFile, read_index_file, write_index_file

REFIT_AFTER = 0.2
"""The share of tracks that must be added or forgotten before a method is fitted again."""

_PROJECTED_AT_ONCE = 2048


def load_index(store: Store, method: Method) -> EmbeddingIndex:
    path = store.folder / f"{method.name}.index"
    fit, stored = store.descriptions.fit(method.name), read_index_file(path)

    def is_indexed() -> bool:
        now = fit and (fit.token, store.descriptions.revision())
        return bool(stored and (stored.fit_token, stored.revision) == now)

    is_current = fit and (fit.descriptors, fit.version) == (method.descriptors, method.fit_version)
    if not fit or (not (is_current and is_indexed()) and _is_due(store, method, fit)):
        fit = _refit(store, method, fit)
    if not (stored and is_indexed()):
        with store.transaction(write=False):
            stored = _index(store, method, fit, stored)
        write_index_file(path, stored)
    return EmbeddingIndex(
        method, fit.arrays, stored.ids, stored.points, stored.missing, fit.descriptors
    )


def descriptors_in_use(store: Store, method: Method) -> str:
    """Return the kind of descriptions that queries go by, without loading an index."""
    new = method.descriptors
    old = store.descriptions.fitted_on(method.name) or new
    return new if old == new or store.descriptions.is_superseded(old, new) else old


def _is_due(store: Store, method: Method, fit: StoredFit) -> bool:
    if fit.descriptors != method.descriptors:
        return store.descriptions.is_superseded(fit.descriptors, method.descriptors)
    tracks, added, _ = store.descriptions.census(method.descriptors, fit.last_description)
    forgotten = fit.tracks - (tracks - added)
    # Beside many audiobooks, a few albums are a small share of the tracks but most of the music.
    music, new_music = store.descriptions.sampled_music(method.descriptors, fit.last_description)
    return (
        fit.version != method.fit_version
        or added + forgotten >= REFIT_AFTER * fit.tracks
        or new_music > REFIT_AFTER * (music - new_music)
    )


def _refit(store: Store, method: Method, old: StoredFit | None) -> StoredFit:
    with store.transaction(write=False):
        sample = store.descriptions.sample(method.descriptors)
        tracks, _, last = store.descriptions.census(method.descriptors)
    # Forgetting most of a large library can leave too little of the sample to improve on its fit.
    if (
        old
        and (old.descriptors, old.version) == (method.descriptors, method.fit_version)
        and len(sample) < min(tracks, method.sample_size) / 4
    ):
        return old
    if not sample:
        raise _nothing_analysed(store, method)
    token = int.from_bytes(os.urandom(7))
    fit = StoredFit(
        method.descriptors, method.fit_version, token, tracks, last, _fit(method, sample)
    )
    # A library that cannot be written still answers; it fits again next time.
    with suppress(LibraryError), store.transaction():
        store.descriptions.save_fit(method.name, fit)
        if old and old.descriptors != method.descriptors:
            store.descriptions.drop(old.descriptors)
    return fit


def _fit(method: Method, sample: list[Sampled]) -> Fit:
    chosen = representatives(method, sample)
    fit = method.fit([unpack(method, track.summary, track.detail) for track in chosen])
    return {**fit, FITTED_ON: np.array(sorted(track.track_id for track in chosen))}


def _index(store: Store, method: Method, fit: StoredFit, old: IndexFile | None) -> IndexFile:
    """Build an index, projecting only the tracks that the old one lacks."""

    def project(track_ids: list[int]) -> Floats:
        summaries = store.descriptions.summaries(fit.descriptors, track_ids)
        return method.project(fit.arrays, unpack_summaries(method, summaries))

    ids = store.descriptions.track_ids(fit.descriptors)
    if not len(ids):
        raise _nothing_analysed(store, method)
    if old and old.fit_token == fit.token:
        sources = np.searchsorted(old.ids, ids).clip(max=len(old.ids) - 1)
        points, lacking = old.points[sources], np.flatnonzero(old.ids[sources] != ids)
    else:
        width = project(ids[:1].tolist()).shape[1]
        points, lacking = np.empty((len(ids), width), np.float32), np.arange(len(ids))
    for start in range(0, len(lacking), _PROJECTED_AT_ONCE):
        rows = lacking[start : start + _PROJECTED_AT_ONCE]
        points[rows] = project(ids[rows].tolist())
    missing = np.flatnonzero(np.isin(ids, store.tracks.ids(missing=True)))
    return IndexFile(fit.token, store.descriptions.revision(), points, ids, missing)


def _nothing_analysed(store: Store, method: Method) -> NotAnalysedError:
    if not store.tracks.count():
        return EmptyLibraryError()
    return NotAnalysedError(
        f"No track has been analysed with {method.name} yet. Run: segue add --method {method.name}"
    )
