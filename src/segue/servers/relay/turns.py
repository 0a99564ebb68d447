"""Keeping an app's calls in order."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager


class Turns:
    """An app says what has begun and asks for more in one breath, and logins take their time."""

    def __init__(self) -> None:
        self._open: dict[Hashable, list[asyncio.Event]] = {}

    @contextmanager
    def take(self, key: Hashable) -> Iterator[Callable[[], Awaitable[None]]]:
        """Yield a function that waits until all that came earlier with this key are done."""
        calls = self._open.setdefault(key, [])
        earlier = list(calls)
        calls.append(done := asyncio.Event())

        async def wait() -> None:
            for each in earlier:
                await each.wait()

        try:
            yield wait
        finally:
            done.set()
            calls.remove(done)
            if not calls:
                del self._open[key]
