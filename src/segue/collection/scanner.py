"""Scanning a library: which methods run, and what follows them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from segue.analysis.methods import MODEL_METHOD, QUICK_METHOD, Method, method_named
from segue.analysis.musicnn.installation import ModelStatus, install, is_installed, remove, status
from segue.collection import SCAN_TIMEOUT
from segue.collection.index.cache import IndexCache
from segue.collection.index.fits import is_up_to_date
from segue.collection.recordings.copies import settle_recordings
from segue.collection.scan import Scan
from segue.collection.scan.plan import Plan
from segue.collection.scan.recorder import ScanReport
from segue.collection.scan.walk import choose_roots, within_roots
from segue.errors import InputError, LibraryError, NoModelError, with_hint
from segue.paths import PathLike, absolute
from segue.reports import OnProgress, Tell, ignore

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
        with self._locked(wait=False), self._store.unmapped():
            roots = choose_roots(self._store, paths, exclude, reset_excludes)
            scan = Scan(self._store, roots, jobs, cluster, retry, timeout, progress)
            if method:
                return self._scan(scan, method)
            return self._scan_by_default(scan, finish=finish, tell=tell)

    def catch_up(self, paths: Iterable[PathLike], progress: OnProgress = ignore) -> ScanReport:
        """Scan those paths that lie in the library's folders, once any other scan has ended."""
        with self._locked(wait=True), self._store.unmapped():
            roots = within_roots(self._store, paths)
            scan = Scan(self._store, roots, None, None, False, SCAN_TIMEOUT, progress)
            return self._scan_by_default(scan, finish=True, tell=ignore)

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
        self._choose_default()
        return installed

    def model_status(self) -> ModelStatus:
        return status(self._store.folder)

    def remove_model(self) -> bool:
        """Remove the model, and return whether there was one."""
        removed = remove(self._store.folder)
        self._choose_default()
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

    def _scan_by_default(self, scan: Scan, *, finish: bool, tell: Tell) -> ScanReport:
        """Scan with the model if it is installed. Much music gets the quick method first."""
        if not is_installed(self._store.folder):
            return self._scan(scan, QUICK_METHOD)
        plan = scan.plan(method_named(MODEL_METHOD))
        if len(plan.jobs) <= MOST_AT_ONE_GO:
            return self._scan(scan, MODEL_METHOD, plan)
        del plan
        first = self._scan(scan, QUICK_METHOD)
        if not finish:
            notice = "The model has yet to hear much of this music."
            tell(with_hint(notice, "For better matches, run: segue add"))
            return first
        tell("The music is ready to play. The model goes on listening, for better matches.")
        second = self._scan(scan, MODEL_METHOD)
        second.updated, second.unchanged = first.updated, max(0, second.unchanged - first.updated)
        return second

    def _scan(self, scan: Scan, name: str, plan: Plan | None = None) -> ScanReport:
        """Scan with one method, then fit it and find copies.

        These steps are committed apart. If the scan stops between them, the next one does the rest.
        """
        settings, method = self._store.settings, method_named(name)
        plan, resumed = plan or scan.plan(method), bool(settings.get("scan unfinished"))
        if plan.jobs:
            settings.set("scan unfinished", "yes")
            if method.name == QUICK_METHOD:  # What it finds must be played meanwhile.
                settings.set("method", QUICK_METHOD)
        report = scan.carry_out(method, plan, resumed=resumed)
        if report.new or report.updated or report.unchanged:
            self._update_indexes(method, report, has_changed=resumed or report.examined > 0)
            settings.set("scan unfinished", "")
        if not (method.name == self._indexes.default_method() == MODEL_METHOD):
            self._choose_default()
        return report

    def _update_indexes(self, method: Method, report: ScanReport, *, has_changed: bool) -> None:
        """Fit now, so that the first query is as quick as any, and find new tracks' copies."""
        methods = [each for each in (method.contains, method) if each]
        if has_changed or not all(is_up_to_date(self._store, each) for each in methods):
            indexes = [self._indexes.get(each.name, exact=True) for each in methods]
            report.outdated = indexes[-1].is_outdated
            if has_changed:
                settle_recordings(self._store, indexes[0])

    def _choose_default(self) -> None:
        """Make the model's method the default if it is installed and has heard all the music."""
        store, descriptors = self._store, method_named(MODEL_METHOD).descriptors
        is_ready = (
            is_installed(store.folder)
            and store.descriptions.fitted_on(MODEL_METHOD) == descriptors
            and store.files.all_tried(descriptors)
        )
        store.settings.set("method", MODEL_METHOD if is_ready else QUICK_METHOD)
