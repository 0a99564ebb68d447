"""Scanning a library: which methods run, and what follows them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from segue.analysis.methods import MODEL_METHOD, QUICK_METHOD, Method, method_named
from segue.analysis.musicnn.installation import ModelStatus, install, is_installed, remove, status
from segue.collection import SCAN_TIMEOUT
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.fits import is_up_to_date
from segue.collection.recordings.clusters import find_copies
from segue.collection.recordings.copies import confirm, join_lost_tracks
from segue.collection.scan import Scan
from segue.collection.scan.plan import Plan
from segue.collection.scan.recorder import ScanReport
from segue.collection.scan.walk import choose_roots, within_roots
from segue.errors import InputError, LibraryError, NoModelError, with_hint
from segue.paths import PathLike, absolute
from segue.reports import OnProgress, Tell, ignore
from segue.store import Store

CONFIRMED_SECONDS = 1200
"""To hear all of a collection that is there twice would take several times as long as its scan."""

MOST_AT_ONE_GO = 1000
"""The network hears so many files in about two minutes. With more, the quick method goes first."""


class Scanner:
    """Runs a library's scans, one at a time, and keeps the model that they may use."""

    def __init__(self, indexes: IndexCache, *, has_lock: bool = False) -> None:
        self._indexes, self._store, self._has_lock = indexes, indexes.store, has_lock
        self.lock = self._store.scan_lock

    @contextmanager
    def turn(self) -> "Iterator[Scanner]":
        """Wait for any other scan to end, and yield the only scanner that can scan meanwhile."""
        with self._locked(wait=True):
            yield Scanner(self._indexes, has_lock=True)

    def add(
        self,
        paths: Iterable[PathLike],
        method: str | None = None,
        *,
        jobs: int | None = None,
        cluster: str | None = None,
        exclude: Sequence[str] = (),
        reset_excludes: bool = False,
        retry: bool = False,
        timeout: float = SCAN_TIMEOUT,
        progress: OnProgress = ignore,
        finish: bool = True,
        tell: Tell = ignore,
    ) -> ScanReport:
        """Scan paths, and make them the library's. `Library.add` describes the options."""
        if (jobs is not None and jobs < 1) or not timeout > 0:
            raise InputError("The number of jobs and the time-out must be above zero.")
        if method and method_named(method).needs_weights and not is_installed(self._store.folder):
            raise NoModelError
        with self._locked(wait=False):
            roots = choose_roots(self._store, paths, exclude, reset_excludes)
            scan = Scan(self._store, roots, jobs, cluster, retry, timeout, progress)
            if method:
                return _scan_with(self._indexes, scan, method)
            return _scan_by_default(self._indexes, scan, finish=finish, tell=tell)

    def catch_up(self, paths: Iterable[PathLike], progress: OnProgress = ignore) -> ScanReport:
        """Scan those paths that lie in the library's folders, once any other scan has ended."""
        with self._locked(wait=True):
            roots = within_roots(self._store, paths)
            scan = Scan(self._store, roots, None, None, False, SCAN_TIMEOUT, progress)
            return _scan_by_default(self._indexes, scan, finish=True, tell=ignore)

    def changes(self) -> Iterator[list[Path]]:
        """Yield, for ever, the paths whose music has changed and come to rest."""
        from segue.collection.watcher import changes

        return changes(self._store.files.roots, self._store.folder)

    def remember_folders(self, paths: Iterable[PathLike]) -> None:
        """Make these folders or files the library's, even during a scan. The next reads them."""
        choose_roots(self._store, paths, (), reset=False)

    def is_scanning(self) -> bool:
        """Return whether any process is adding music."""
        return self.lock.is_held()

    def install_model(self, source: PathLike | None, progress: OnProgress) -> ModelStatus:
        wheel = None if source is None else absolute(source)
        installed = install(self._store.folder, wheel, progress)
        _choose_default(self._store)
        return installed

    def model_status(self) -> ModelStatus:
        return status(self._store.folder)

    def remove_model(self) -> bool:
        """Remove the model, and return whether there was one."""
        removed = remove(self._store.folder)
        _choose_default(self._store)
        return removed

    def should_mention_model(self) -> bool:
        """Return True once, unless the model is installed."""
        if not (is_installed(self._store.folder) or self._store.settings.get("model mentioned")):
            with suppress(LibraryError):
                self._store.settings.set("model mentioned", "yes")
                return True
        return False

    def _locked(self, *, wait: bool) -> AbstractContextManager[None]:
        if self._has_lock:
            return nullcontext()
        return self.lock.when_free() if wait else self.lock.hold()


def _scan_by_default(indexes: IndexCache, scan: Scan, *, finish: bool, tell: Tell) -> ScanReport:
    """Scan with the model if it is installed. Much music gets the quick method first."""
    if not is_installed(scan.store.folder):
        return _scan_with(indexes, scan, QUICK_METHOD)
    with scan.store.unmapped():
        plan = scan.plan(method_named(MODEL_METHOD))
    if len(plan.jobs) <= MOST_AT_ONE_GO:
        return _scan_with(indexes, scan, MODEL_METHOD, plan)
    del plan
    first = _scan_with(indexes, scan, QUICK_METHOD)
    if not finish:
        notice = "The model has yet to hear much of this music."
        tell(with_hint(notice, "For better matches, run: segue add"))
        return first
    tell("The music is ready to play. The model goes on listening, for better matches.")
    second = _scan_with(indexes, scan, MODEL_METHOD)
    second.updated, second.unchanged = first.updated, max(0, second.unchanged - first.updated)
    return second


def _scan_with(indexes: IndexCache, scan: Scan, name: str, plan: Plan | None = None) -> ScanReport:
    with scan.store.unmapped():
        return _carry_out(indexes, scan, method_named(name), plan)


def _carry_out(indexes: IndexCache, scan: Scan, method: Method, plan: Plan | None) -> ScanReport:
    store = scan.store
    plan = plan or scan.plan(method)
    if method.name == QUICK_METHOD and plan.jobs:  # What it finds must be played meanwhile.
        store.settings.set("method", QUICK_METHOD)
    report = scan.carry_out(method, plan)
    methods = [each for each in (method.contains, method) if each]
    is_ready = not report.examined and all(is_up_to_date(store, each) for each in methods)
    if (report.new or report.updated or report.unchanged) and not is_ready:
        # Fit now, so that the first query is as quick as any.
        first, *_ = fitted = [indexes.get(each.name, exact=True) for each in methods]
        report.outdated = fitted[-1].is_outdated
        if report.examined:
            _settle_recordings(store, first)
    if not (method.name == indexes.default_method() == MODEL_METHOD):
        _choose_default(store)
    return report


def _settle_recordings(store: Store, index: EmbeddingIndex) -> None:
    """Find the copies among the tracks, and confirm as many as there is time for."""
    find_copies(store, index)
    # A file that went before it had this kind of analysis can be known only by its name.
    lost = [each for each in store.history.lost_tracks() if index.row(each) is None]
    join_lost_tracks(store, lost)
    confirm(store, store.plays.bans())
    confirm(store, seconds=CONFIRMED_SECONDS)


def _choose_default(store: Store) -> None:
    """Make the model's method the default if it is installed and has heard all the music."""
    descriptors = method_named(MODEL_METHOD).descriptors
    is_ready = (
        is_installed(store.folder)
        and store.descriptions.fitted_on(MODEL_METHOD) == descriptors
        and store.files.all_tried(descriptors)
    )
    store.settings.set("method", MODEL_METHOD if is_ready else QUICK_METHOD)
