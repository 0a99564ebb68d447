"""Noticing which parts of the music folders need a scan.

Events only say where to look. What counts is what a walk then finds, so anything that a scan would
pass over causes none. Everything is also walked now and then, for the events that never come: from
a network mount, past the system's limit on watches, or from a drive mounted inside a folder.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from segue.collection.scan.walk import stamp
from segue.collection.watching.events import listen
from segue.collection.watching.survey import Survey

QUIET_SECONDS = 5.0
"""A folder that has not changed for so long is no longer being copied to."""

POLL_SECONDS = 30.0
_REST_FOR_CPU, _REST_FOR_WAITING, _REST_IF_PROMPTED = 300, 20, 50
"""The pause after a poll is at least so many times what it cost."""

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
    """This changes when a drive is plugged in or out, which sends no event."""
    with suppress(OSError):
        status = os.stat(root)
        return (status.st_dev, status.st_ino) if os.path.isdir(root) else stamp(status)
    return None


class _Watcher:
    def __init__(self, library: Path) -> None:
        self._survey, self._state = Survey(library), _State()
        self._restless: dict[bytes, float] = {}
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
        if not (due := {f for f, when in self._restless.items() if now - when >= QUIET_SECONDS}):
            return []
        self._note(self._survey.look_under(due))
        # A scan covers all that lies under a folder, so that must be at rest too.
        waiting = (f for f, when in self._restless.items() if now - when < QUIET_SECONDS)
        held = due & {above for folder in waiting for above in self._survey.line(folder)}
        self._note(held)
        for folder in due - held:
            del self._restless[folder]
        return [Path(os.fsdecode(folder)) for folder in self._survey.to_scan(due - held)]

    def _note(self, changed: set[bytes]) -> None:
        self._restless.update(dict.fromkeys(changed, time.monotonic()))

    def _poll(self) -> set[bytes]:
        began, cpu = time.monotonic(), time.process_time()
        changed = self._survey.look_everywhere()
        ended, cpu = time.monotonic(), time.process_time() - cpu
        rest = max(POLL_SECONDS, _REST_FOR_CPU * cpu, _REST_FOR_WAITING * (ended - began))
        self._poll_due = ended + rest
        self._poll_allowed = ended + min(rest, _REST_IF_PROMPTED * cpu)
        return changed
