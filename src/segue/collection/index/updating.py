"""Bringing a method's index files up to date, with as little reading and writing as will do."""

from contextlib import ExitStack, suppress

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats, Method, unpack_summaries
from segue.errors import EmptyLibraryError, LibraryError, NotAnalysedError, needs_scan
from segue.store import Store
from segue.store.descriptions import StoredFit
from segue.store.index_files import IndexFiles, Listing, Origin, checksum_of

Ids = NDArray[np.int64]

_PROJECTED_AT_ONCE = 2048


def updated(store: Store, method: Method, fit: StoredFit) -> tuple[Listing, Floats]:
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


def nothing_analysed(store: Store, method: Method) -> NotAnalysedError:
    if not store.tracks.count():
        return EmptyLibraryError()
    return NotAnalysedError(
        needs_scan(f"No track has been analysed with {method.name} yet.", f"--method {method.name}")
    )


def _is_reusable(store: Store, fit: StoredFit, origin: Origin) -> bool:
    """A database that was put back from a backup gives its last ids out again, to other tracks."""
    return (
        origin.fit_token == fit.token
        and origin.last_description <= store.descriptions.last_id()
        and store.descriptions.head_of(origin.last_description) in (None, origin.last_head)
    )


def _listing(store: Store, method: Method, fit: StoredFit, old: Listing | None) -> Listing:
    """Return it without the width and the checksum of its points."""
    descriptions, kind = store.descriptions, fit.descriptors
    ids = descriptions.track_ids(kind, since=old.origin.last_description if old else 0)
    if old:
        ids = np.sort(np.concatenate([old.ids, ids]), kind="stable")
        if len(ids) != descriptions.count(kind):  # Some have been forgotten.
            ids = descriptions.track_ids(kind)
    if not len(ids):
        raise nothing_analysed(store, method)
    lost = np.array(store.tracks.ids(missing=True), np.int64)
    rows = np.searchsorted(ids, lost).clip(max=len(ids) - 1)
    last = descriptions.last_id(kind)
    origin = Origin(fit.token, descriptions.revision(), last, descriptions.head_of(last) or 0)
    return Listing(origin, 0, 0, ids, rows[ids[rows] == lost])


def _project(store: Store, method: Method, fit: StoredFit, ids: Ids, width: int = 0) -> Floats:
    def project(some: Ids) -> Floats:
        summaries = store.descriptions.summaries(fit.descriptors, some.tolist())
        return method.project(fit.arrays, unpack_summaries(method, summaries))

    points = np.empty((len(ids), width or project(ids[:1]).shape[1]), np.float32)
    for start in range(0, len(ids), _PROJECTED_AT_ONCE):
        rows = slice(start, start + _PROJECTED_AT_ONCE)
        points[rows] = project(ids[rows])
    return points
