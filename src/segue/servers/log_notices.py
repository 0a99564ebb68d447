"""Telling the owner what goes wrong, without filling the log."""

import math
import sys
import time

from segue.text import one_line

_QUIET_SECONDS = 600


class Notices:
    """Call it with a sentence. The same one is not said again for a while."""

    def __init__(self) -> None:
        self._said: dict[str, float] = {}

    def __call__(self, message: str) -> None:
        now = time.monotonic()
        if now - self._said.get(message, -math.inf) > _QUIET_SECONDS:
            recent = {old: at for old, at in self._said.items() if now - at <= _QUIET_SECONDS}
            self._said = recent | {message: now}
            print(f"segue: {one_line(message)}", file=sys.stderr, flush=True)
