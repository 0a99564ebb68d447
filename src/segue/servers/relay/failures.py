"""A server that fails: what the app is told, and which songs it may have cut short."""

import asyncio
import math
import ssl
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import httpx

from segue.errors import ServerError

STALL_SECONDS = 5.0
"""A listener who has waited so long for sound may press Next for that reason alone."""

_AHEAD_SECONDS = 600
"""Apps fetch a song before it begins."""

_MOST_REMEMBERED = 1000


class HangError(ServerError):
    pass


@asynccontextmanager
async def explained(seconds: float | None) -> AsyncIterator[asyncio.Timeout]:
    """Give the server so long. The messages name no address, since any caller may read them."""
    try:
        async with asyncio.timeout(seconds) as timeout:
            yield timeout
    except TimeoutError:
        raise HangError("Segue's relay got no answer from the music server in time.") from None
    except httpx.ConnectError as error:
        is_tls = "SSL" in str(error) or isinstance(error.__cause__, ssl.SSLError)
        advice = "Check its certificate" if is_tls else "Check that it is running"
        raise ServerError(f"Segue's relay cannot reach the music server. {advice}.") from None
    except (httpx.HTTPError, ssl.SSLError):
        raise ServerError("The music server broke off its answer to Segue's relay.") from None


class Outages:
    """By user, as they name themselves, so that one's trouble costs no other a verdict."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._failed: OrderedDict[tuple[str, str], float] = OrderedDict()
        self._waiting: dict[object, tuple[tuple[str, str], float]] = {}

    def note(self, user: str, song: str = "") -> None:
        """A song's stream has failed, or with no song, a report."""
        key = _key(user, song)
        self._failed[key] = self._clock()
        self._failed.move_to_end(key)
        if len(self._failed) > _MOST_REMEMBERED:
            self._failed.popitem(last=False)

    @contextmanager
    def waiting(self, user: str, song: str) -> Iterator[None]:
        """Around each wait for a part of a song."""
        began = self._clock()
        self._waiting[wait := object()] = _key(user, song), began
        try:
            yield
        finally:
            del self._waiting[wait]
            if self._clock() - began > STALL_SECONDS:
                self.note(user, song)

    def disturbed(self, user: str, song: str, began: float) -> bool:
        """Whether a song may have been left, or its end missed, through the server's fault."""
        key, stalled = _key(user, song), self._clock() - STALL_SECONDS
        return (
            self._failed.get(_key(user, ""), -math.inf) >= began
            or self._failed.get(key, -math.inf) >= began - _AHEAD_SECONDS
            or any(its == key and since < stalled for its, since in list(self._waiting.values()))
        )


def _key(user: str, song: str) -> tuple[str, str]:
    return user[:100], song[:100]
