"""What the system reports of changes to files, as far as it does."""

import os
import time
from collections.abc import Generator
from pathlib import Path

import watchfiles

TICK_SECONDS = 1.0

ANYWHERE = b""
"""Stands for the paths of events that were lost."""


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
