"""Keeping each method's fit and index files up to date with the descriptions."""

import os
from contextlib import ExitStack, suppress
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import canberra
from segue.analysis.methods import Fit, Floats, Method, unpack, unpack_summaries
from segue.collection.index.embedding import FITTED_ON, EmbeddingIndex
from segue.errors import EmptyLibraryError, LibraryError, NotAnalysedError, needs_scan
from segue.store import Store
from segue.store.descriptions import Sampled, StoredFit
from segue.store.index_files import IndexFiles, IndexListing, Origin, checksum_of

ENOUGH_SONGS = 30
"""With fewer songs, and mostly other audio, that audio is what the library is for."""

CROWD, ALIKE = 10, 0.3
"""A song seldom has so many others within this Canberra distance. A book's chapter always does."""

STILL = 0.025
"""The median size of a detail. Less is a loop or a drone, whose excerpts all sound the same."""

MONOTONOUS_SHARE = 0.05
"""How many tracks that are still or in a crowd are kept, as a share of the others."""

_COMPARED = 256
"""So many values of a summary give the distance well enough."""

_PROJECTED_AT_ONCE = 2048

REFIT_AFTER = 0.2
"""The share of tracks that must be added or forgotten before a method is fitted again."""

Ids = NDArray[np.int64]


def load_index(store: Store, method: Method) -> EmbeddingIndex:
    """Read a method's index, first fitting it again or adding new tracks if that is due."""
    files = IndexFiles(store.folder, method.name)
    fit, listing = store.descriptions.fit(method.name), files.listing()
    if not fit or (not _is_ready(store, method, fit, listing) and _is_due(store, method, fit)):
        fit = _refit(store, method, fit)
    points = files.points(listing) if listing and _is_listed(store, fit, listing) else None
    if not listing or points is None:
        listing, points = _updated(store, method, fit)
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


def _is_listed(store: Store, fit: StoredFit, listing: IndexListing) -> bool:
    return listing.origin[:2] == (fit.token, store.descriptions.revision())


def _is_ready(store: Store, method: Method, fit: StoredFit, listing: IndexListing | None) -> bool:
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
    chosen = _representatives(method, sample)
    fit = method.fit([unpack(method, track.summary, track.detail) for track in chosen])
    return {**fit, FITTED_ON: np.array(sorted(track.track_id for track in chosen))}


def _representatives(method: Method, sample: list[Sampled]) -> list[Sampled]:
    """Return the tracks to fit on: the music, and few near-copies, judged by sound alone."""
    is_music = np.array([track.is_music for track in sample], bool)
    if _are_enough(is_music):
        sample = list(compress(sample, is_music))
    # The other methods are the papers' own, and are fitted on an even draw as they were there.
    if not method.has_vectors or len(sample) <= 2 * ENOUGH_SONGS:
        return sample
    varied = ~(_in_crowd(method, sample) | _is_still(method, sample))
    if not _are_enough(varied):
        return sample
    room = max(MONOTONOUS_SHARE * varied.sum(), 2 * ENOUGH_SONGS - varied.sum())
    return list(compress(sample, varied | (np.cumsum(~varied) <= room)))


def _are_enough(wanted: NDArray[np.bool_]) -> bool:
    return bool(wanted.sum() >= min(ENOUGH_SONGS, len(wanted) / 2))


def _in_crowd(method: Method, sample: list[Sampled]) -> NDArray[np.bool_]:
    summaries = unpack_summaries(method, [track.summary for track in sample])
    sketches = summaries[:, :: 1 + summaries.shape[1] // _COMPARED].astype(np.float32)
    alike = np.zeros((len(sample), len(sample)), bool)
    for row, sketch in enumerate(sketches):
        alike[row, :row] = canberra(sketch, sketches[:row]) < ALIKE
    return np.array((alike | alike.T).sum(axis=1) >= CROWD)


def _is_still(method: Method, sample: list[Sampled]) -> NDArray[np.bool_]:
    details = (unpack(method, track.summary, track.detail).detail for track in sample)
    sizes = [np.inf if d is None else np.median(np.abs(d, dtype=np.float32)) for d in details]
    return np.less(sizes, STILL)


def _updated(store: Store, method: Method, fit: StoredFit) -> tuple[IndexListing, Floats]:
    """Return the index, projecting only the tracks that its files lack.

    They are left alone if they cannot be written, or another process is at it for long.
    """
    files = IndexFiles(store.folder, method.name)
    with ExitStack() as stack:
        may_write = False
        with suppress(LibraryError):
            stack.enter_context(store.lock("index").hold())
            may_write = True
        old = files.listing()  # Before the database is read, so that it is never ahead of it.
        stack.enter_context(store.transaction(write=False))
        if old and not _is_reusable(store, fit, old.origin):
            old = None
        new = _listing(store, method, fit, old)
        if may_write and old and np.array_equal(old.ids, new.ids[: len(old.ids)]):
            added = _project(store, method, fit, new.ids[len(old.ids) :], old.width)
            new = new._replace(width=old.width, checksum=checksum_of(added, old.checksum))
            with suppress(OSError):
                files.append(new, added)
                if (points := files.points(new, sparing=True)) is not None:
                    return new, points
        if old and (known := files.points(old)) is not None:
            sources = np.searchsorted(old.ids, new.ids).clip(max=len(old.ids) - 1)
            points, lacking = known[sources], old.ids[sources] != new.ids
            points[lacking] = _project(store, method, fit, new.ids[lacking], old.width)
        else:
            points = _project(store, method, fit, new.ids)
        new = new._replace(width=points.shape[1], checksum=checksum_of(points))
        if may_write:
            with suppress(OSError):
                files.replace(new, points)
        return new, points


def _nothing_analysed(store: Store, method: Method) -> NotAnalysedError:
    if not store.tracks.count():
        return EmptyLibraryError()
    return NotAnalysedError(
        needs_scan(f"No track has been analysed with {method.name} yet.", f"--method {method.name}")
    )


def _is_reusable(store: Store, fit: StoredFit, origin: Origin) -> bool:
    """Whether an index is of this database. One put back from a backup gives ids out again."""
    return (
        origin.fit_token == fit.token
        and origin.last_description <= store.descriptions.last_id()
        and store.descriptions.head_of(origin.last_description) in (None, origin.last_head)
    )


def _listing(
    store: Store, method: Method, fit: StoredFit, old: IndexListing | None
) -> IndexListing:
    """Return the new listing, without the width and the checksum of its points."""
    descriptions, kind = store.descriptions, fit.descriptors
    ids = descriptions.track_ids(kind, since=old.origin.last_description if old else 0)
    if old:
        ids = np.sort(np.concatenate([old.ids, ids]), kind="stable")
        if len(ids) != descriptions.count(kind):  # Some have been forgotten.
            ids = descriptions.track_ids(kind)
    if not len(ids):
        raise _nothing_analysed(store, method)
    lost = np.array(store.tracks.ids(missing=True), np.int64)
    rows = np.searchsorted(ids, lost).clip(max=len(ids) - 1)
    last = descriptions.last_id(kind)
    origin = Origin(fit.token, descriptions.revision(), last, descriptions.head_of(last) or 0)
    return IndexListing(origin, 0, 0, ids, rows[ids[rows] == lost])


def _project(store: Store, method: Method, fit: StoredFit, ids: Ids, width: int = 0) -> Floats:
    def project(some: Ids) -> Floats:
        summaries = store.descriptions.summaries(fit.descriptors, some.tolist())
        return method.project(fit.arrays, unpack_summaries(method, summaries))

    points = np.empty((len(ids), width or project(ids[:1]).shape[1]), np.float32)
    for start in range(0, len(ids), _PROJECTED_AT_ONCE):
        rows = slice(start, start + _PROJECTED_AT_ONCE)
        points[rows] = project(ids[rows])
    return points
