"""Scanning a library: which methods run, and what follows them."""

from collections.abc import Callable

from segue.analysis.methods import MODEL_METHOD, QUICK_METHOD, Method, method_named
from segue.analysis.musicnn.installation import is_installed
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.fits import is_up_to_date
from segue.collection.recordings.clusters import find_copies, join, namesake
from segue.collection.recordings.copies import confirm
from segue.collection.scan import Scan
from segue.collection.scan.plan import Plan
from segue.collection.scan.recorder import Report
from segue.errors import advised
from segue.store import Store

# What follows a scan.

CONFIRMED_SECONDS = 1200
"""To hear all of a collection that is there twice would take several times as long as its scan."""


def settle_recordings(store: Store, index: EmbeddingIndex) -> None:
    find_copies(store, index)
    # A file that went before it had this kind of analysis can be known only by its name.
    lost = [each for each in store.history.lost_tracks() if index.row(each) is None]
    with store.transaction():
        for track in store.tracks.by_ids(lost):
            if copy := namesake(store, track):
                join(store, copy.id, track.id)
    confirm(store, store.plays.bans())
    confirm(store, seconds=CONFIRMED_SECONDS)


# Which methods a scan runs, and which one is the library's default afterwards.

MOST_AT_ONE_GO = 1000
"""The network hears so many files in about two minutes. With more, the quick method goes first."""


def scan_with(indexes: IndexCache, scan: Scan, name: str, plan: Plan | None = None) -> Report:
    with scan.store.unmapped():
        return _scan_with(indexes, scan, method_named(name), plan)


def _scan_with(indexes: IndexCache, scan: Scan, method: Method, plan: Plan | None) -> Report:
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
            settle_recordings(store, first)
    if not (method.name == indexes.default_method() == MODEL_METHOD):
        choose_default(store)
    return report


def scan_with_the_best(
    indexes: IndexCache, scan: Scan, *, finish: bool, tell: Callable[[str], None]
) -> Report:
    if not is_installed(scan.store.folder):
        return scan_with(indexes, scan, QUICK_METHOD)
    with scan.store.unmapped():
        plan = scan.plan(method_named(MODEL_METHOD))
    if len(plan.jobs) <= MOST_AT_ONE_GO:
        return scan_with(indexes, scan, MODEL_METHOD, plan)
    del plan
    first = scan_with(indexes, scan, QUICK_METHOD)
    if not finish:
        news = "The model has yet to hear much of this music."
        tell(advised(news, "For better matches, run: segue add"))
        return first
    tell("The music is ready to play. The model goes on listening, for better matches.")
    second = scan_with(indexes, scan, MODEL_METHOD)
    second.updated, second.unchanged = first.updated, max(0, second.unchanged - first.updated)
    return second


def choose_default(store: Store) -> None:
    """The model's method is the default while it can hear new music, and has heard all there is."""
    descriptors = method_named(MODEL_METHOD).descriptors
    is_ready = (
        is_installed(store.folder)
        and store.descriptions.fitted_on(MODEL_METHOD) == descriptors
        and store.files.all_tried(descriptors)
    )
    store.settings.set("method", MODEL_METHOD if is_ready else QUICK_METHOD)
