"""Keeping each method's fit and index file up to date with the descriptions."""

import os
from contextlib import suppress

import numpy as np

from segue.analysis.methods import Fit, Method, unpack
from segue.collection.index.embedding import FITTED_ON, EmbeddingIndex
from segue.collection.index.sampling import representatives
from segue.collection.index.updating import nothing_analysed, updated
from segue.errors import LibraryError
from segue.store import Store
from segue.store.descriptions import Sampled, StoredFit
from segue.store.index_files import IndexFiles, Listing

REFIT_AFTER = 0.2
"""The share of tracks that must be added or forgotten before a method is fitted again."""


def load_index(store: Store, method: Method) -> EmbeddingIndex:
    files = IndexFiles(store.folder, method.name)
    fit, listing = store.descriptions.fit(method.name), files.listing()
    if not fit or (not _is_ready(store, method, fit, listing) and _is_due(store, method, fit)):
        fit = _refit(store, method, fit)
    points = files.points(listing) if listing and _is_listed(store, fit, listing) else None
    if not listing or points is None:
        listing, points = updated(store, method, fit)
    return EmbeddingIndex(method, fit.arrays, listing.ids, points, listing.missing, fit.descriptors)


def is_up_to_date(store: Store, method: Method) -> bool:
    """Whether a method needs neither a fit nor new points. This does not read the points."""
    fit, files = store.descriptions.fit(method.name), IndexFiles(store.folder, method.name)
    return bool(fit and _is_ready(store, method, fit, files.listing()))


def descriptors_in_use(store: Store, method: Method) -> str:
    """Return the kind of descriptions that queries go by, without loading an index."""
    new = method.descriptors
    old = store.descriptions.fitted_on(method.name) or new
    return new if old == new or store.descriptions.is_superseded(old, new) else old


def _is_current(method: Method, fit: StoredFit) -> bool:
    return (fit.descriptors, fit.version) == (method.descriptors, method.fit_version)


def _is_listed(store: Store, fit: StoredFit, listing: Listing) -> bool:
    return listing.origin[:2] == (fit.token, store.descriptions.revision())


def _is_ready(store: Store, method: Method, fit: StoredFit, listing: Listing | None) -> bool:
    return bool(listing and _is_current(method, fit) and _is_listed(store, fit, listing))


def _is_due(store: Store, method: Method, fit: StoredFit) -> bool:
    if fit.descriptors != method.descriptors:
        return store.descriptions.is_superseded(fit.descriptors, method.descriptors)
    tracks = store.descriptions.count(method.descriptors)
    added = store.descriptions.count_since(method.descriptors, fit.last_description)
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
        tracks = store.descriptions.count(method.descriptors)
        last = store.descriptions.last_id(method.descriptors)
    # Forgetting most of a large library can leave too little of the sample to improve on its fit.
    if old and _is_current(method, old) and len(sample) < min(tracks, method.sample_size) / 4:
        return old
    if not sample:
        raise nothing_analysed(store, method)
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
