"""Noticing which parts of the music folders need a scan.

Events only say where to look. What counts is what a walk then finds, so anything that a scan would
pass over causes none. Everything is also walked now and then, for the events that never come: from
a network mount, past the system's limit on watches, or from a drive mounted inside a folder.
"""

import os
import time
from bisect import bisect_left
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import watchfiles

from segue.analysis.audio.extensions import AUDIO, NOT_AUDIO, extension
from segue.collection.scan.walk import FoundFiles, Walker, stamp_of

TICK_SECONDS = 1.0

ANYWHERE = b""
"""Stands for the paths of events that were lost."""

_SEPARATOR = os.sep.encode()

QUIET_SECONDS = 5.0
"""A folder that has not changed for so long is no longer being copied to."""

POLL_SECONDS = 30.0
_REST_FOR_CPU, _REST_FOR_WAITING, _REST_IF_PROMPTED = 300, 20, 50
"""The pause after a poll is at least so many times what it cost."""


def listen(folders: list[Path]) -> Generator[set[bytes], None, None]:
    """Yield the paths that something happened to, each tick, starting once it listens."""
    tick, lenient, lost = int(1000 * TICK_SECONDS), False, set[bytes]()
    while True:
        has_listened = False
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                debounce=tick,
                step=tick // 2,
                rust_timeout=tick,
                yield_on_timeout=True,
                force_polling=False,  # Its own polls never rest, however large the folder.
                # This hides the limit on watches too, and would leave other programs none.
                ignore_permission_denied=lenient,
            ):
                yield lost | {os.fsencode(path) for _, path in changes}
                has_listened, lost = True, set()
                if any(map(_is_new_link, changes)):  # Links are followed only at the start.
                    lost = {ANYWHERE}
                    break
        except (OSError, RuntimeError, UnicodeError) as error:
            if has_listened:  # As at a name that is not Unicode.
                lost = {ANYWHERE}
            elif isinstance(error, PermissionError) and not lenient:
                lenient = True
            else:
                break
    yield lost
    while True:
        time.sleep(TICK_SECONDS)
        yield set()


def _is_new_link(change: tuple[watchfiles.Change, str]) -> bool:
    kind, path = change
    return kind == watchfiles.Change.added and os.path.islink(path) and os.path.isdir(path)


class Survey:
    """What each folder held at the last look, as one number. A look returns those that differ."""

    def __init__(self, library: Path) -> None:
        self._library = os.path.realpath(os.fsencode(library))
        self._digests: dict[bytes, int] = {}
        self.cover({})

    def cover(self, roots: Mapping[Path, list[str]]) -> None:
        self._walker, self._roots = Walker(roots), set(map(os.fsencode, roots))
        self._tops = self.outermost(self._roots)
        self._digests = {f: digest for f, digest in self._digests.items() if self.line(f)}

    def line(self, path: bytes) -> list[bytes]:
        """Return a path and its folders, up to the outermost root. Outside the roots, nothing."""
        paths = list(_upwards(path))
        while paths and paths[-1] not in self._roots:
            paths.pop()
        return paths

    def outermost(self, paths: Collection[bytes]) -> list[bytes]:
        return sorted(p for p in paths if not any(above in paths for above in self.line(p)[1:]))

    def placed(self, paths: Iterable[bytes]) -> tuple[set[bytes], bool]:
        """Return those that a walk would meet, and whether it might meet any by another name."""
        met, has_strays = set(), False
        for path in paths:
            if extension(path) in NOT_AUDIO and not (path in self._digests or os.path.isdir(path)):
                continue
            line = self.line(path)
            if any(map(self._walker.leaves_out, line[:-1])):
                continue
            is_known = os.path.dirname(path) in self._digests and not os.path.islink(path)
            is_known &= path not in self._walker.aliases
            if line and (is_known or not any(map(os.path.islink, line[:-1]))):
                met.add(path)
            else:
                has_strays = True
        return met, has_strays

    def to_scan(self, folders: set[bytes]) -> list[bytes]:
        """Return what to scan for some folders. For one with two names, that is its whole root."""
        aliases = self._walker.aliases
        near = {above for alias in aliases for above in self.line(alias)}
        lines = filter(None, map(self.line, folders))
        return self.outermost(
            {line[-1] if line[0] in near or aliases & set(line) else line[0] for line in lines}
        )

    def look_everywhere(self) -> set[bytes]:
        self._walker.aliases.clear()
        return self._compare(self._walker.folders(self._tops), list(self._digests))

    def look_under(self, paths: set[bytes]) -> set[bytes]:
        lines = filter(None, map(self.line, paths))
        tops = self.outermost({line[0] for line in lines if self._walker.aliases.isdisjoint(line)})
        return self._compare(self._walker.folders(tops), self._known_under(tops))

    def look_at(self, paths: set[bytes]) -> set[bytes]:
        """Look under those that are or were folders, and at the files beside each."""
        changed = self.look_under({p for p in paths if not os.path.isfile(p) or p in self._digests})
        for folder in {os.path.dirname(path) for path in paths if path not in self._tops}:
            changed |= self._compare(islice(self._walker.folders([folder]), 1), [folder])
        return changed

    def _compare(
        self, folders: Iterable[tuple[bytes, FoundFiles]], known: list[bytes]
    ) -> set[bytes]:
        before = {folder: self._digests.pop(folder, 0) for folder in known}
        changed = set()
        for folder, found in folders:
            if self._is_library(folder):  # Only music counts there: Segue's files change often.
                found.files = {p: s for p, s in found.files.items() if extension(p) in AUDIO}
            self._digests[folder] = _digest(found)
            if self._digests[folder] != before.pop(folder, 0):
                changed.add(folder)
        return changed | {folder for folder, digest in before.items() if digest}

    def _known_under(self, tops: list[bytes]) -> list[bytes]:
        known = sorted(self._digests) if tops else []
        under = list(tops)
        for top in tops:
            inside = top.rstrip(_SEPARATOR) + _SEPARATOR
            beyond = inside[:-1] + bytes([inside[-1] + 1])
            under += known[bisect_left(known, inside) : bisect_left(known, beyond)]
        return under

    def _is_library(self, folder: bytes) -> bool:
        has_its_name = os.path.basename(folder) == os.path.basename(self._library)
        return has_its_name and os.path.realpath(folder) == self._library


def _upwards(path: bytes) -> Iterator[bytes]:
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


def _digest(found: FoundFiles) -> int:
    """Return 0 for a folder with nothing to scan."""
    stamps = [*found.files.items(), *found.unreadable.items()]
    for sheet in found.sheets:  # Its stamp in `found` changes with any name beside it.
        with suppress(OSError):
            stamps.append((sheet, stamp_of(os.stat(sheet))))
    return hash(tuple(stamps)) if stamps else 0


Roots = Mapping[Path, list[str]]


def changes(roots: Callable[[], Roots], library: Path) -> Iterator[list[Path]]:
    """Yield the paths to scan, for ever. The first are the roots, even if there are none."""
    watcher, first = _Watcher(library), True
    while True:
        state = _state(roots())
        with closing(listen([root for root in state if os.path.isdir(root)])) as batches:
            heard = next(batches)  # Now that it listens, nothing can slip between it and the walk.
            if (renewed := watcher.follow(state)) or first:
                yield renewed
            first, checked = False, time.monotonic()
            while True:
                if ready := watcher.step(heard):
                    yield ready
                if time.monotonic() - checked >= QUIET_SECONDS:
                    if _state(roots()) != state:
                        break
                    checked = time.monotonic()
                heard = next(batches)


_State = dict[Path, tuple[list[str], tuple[int, int] | None]]


def _state(roots: Roots) -> _State:
    return {root: (patterns, _identity(root)) for root, patterns in roots.items()}


def _identity(root: Path) -> tuple[int, int] | None:
    """Return what changes when a drive is plugged in or out, which sends no event."""
    with suppress(OSError):
        status = os.stat(root)
        return (status.st_dev, status.st_ino) if os.path.isdir(root) else stamp_of(status)
    return None


class _Watcher:
    def __init__(self, library: Path) -> None:
        self._survey, self._state = Survey(library), _State()
        self._changed_at: dict[bytes, float] = {}
        """When each folder that waits for a scan was last seen to have changed."""

        self._poll_due = self._poll_allowed = 0.0

    def follow(self, state: _State) -> list[Path]:
        """Take on these roots. Return those in which anything may have happened unseen."""
        renewed = [root for root in state if state[root] != self._state.get(root)]
        self._state = state
        self._survey.cover({root: patterns for root, (patterns, _) in state.items()})
        tops = set(map(os.fsencode, renewed))
        self._note(
            {folder for folder in self._poll() if tops.isdisjoint(self._survey.line(folder))}
        )
        return renewed

    def step(self, heard: set[bytes]) -> list[Path]:
        """Look where events were heard, and return the folders that have come to rest."""
        paths, has_strays = self._survey.placed(heard)
        if has_strays:
            self._poll_due = self._poll_allowed
        if time.monotonic() >= self._poll_due:
            self._note(self._poll())
        elif paths:
            self._note(self._survey.look_at(paths))
        now = time.monotonic()
        if not (due := {f for f, when in self._changed_at.items() if now - when >= QUIET_SECONDS}):
            return []
        self._note(self._survey.look_under(due))
        # A scan covers all that lies under a folder, so that must be at rest too.
        waiting = (f for f, when in self._changed_at.items() if now - when < QUIET_SECONDS)
        blocked = due & {above for folder in waiting for above in self._survey.line(folder)}
        self._note(blocked)
        for folder in due - blocked:
            del self._changed_at[folder]
        return [Path(os.fsdecode(folder)) for folder in self._survey.to_scan(due - blocked)]

    def _note(self, changed: set[bytes]) -> None:
        self._changed_at.update(dict.fromkeys(changed, time.monotonic()))

    def _poll(self) -> set[bytes]:
        began, cpu = time.monotonic(), time.process_time()
        changed = self._survey.look_everywhere()
        ended, cpu = time.monotonic(), time.process_time() - cpu
        rest = max(POLL_SECONDS, _REST_FOR_CPU * cpu, _REST_FOR_WAITING * (ended - began))
        self._poll_due = ended + rest
        self._poll_allowed = ended + min(rest, _REST_IF_PROMPTED * cpu)
        return changed
