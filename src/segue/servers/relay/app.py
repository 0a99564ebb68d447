"""The relay as an ASGI application."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

import httpx
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from segue.errors import SegueError, ServerError
from segue.servers.log_notices import Notices
from segue.servers.relay.calls import ANSWERERS, REPORTS, learn
from segue.servers.relay.protocol import Call, Node, envelope, failure
from segue.servers.relay.proxy import HangError, Outages, ProxyRequest, Upstream
from segue.servers.relay.users import Caller, RefusedLoginError, UserCatalogue, claimant
from segue.servers.scrobbles import AppRegistry

# Keeping an app's calls in order.


class RequestOrder:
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


# The relay as an ASGI application.

_SOUND = "stream", "download"
_MEDIA = *_SOUND, "getcoverart", "getavatar", "gettranscodestream", "hls"
_SONIC = "getsonicsimilartracks", "findsonicpath"
_LOOP = "Segue's relay has its own server's address. Run segue connect with the server's new one."


class Relay:
    def __init__(
        self, registry: AppRegistry, upstream: Upstream, clock: Callable[[], float] = time.time
    ) -> None:
        self._registry, self._upstream, self._clock = registry, upstream, clock
        self._outages, self._turns, self._tell = Outages(clock), RequestOrder(), Notices()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        upstream = self._upstream
        response: Response | None = None
        path = upstream.path(scope["raw_path"])
        if not path or scope["method"] in ("CONNECT", "TRACE"):
            response = PlainTextResponse("The relay leads to its music server only.", 400)
        elif upstream.has_passed(scope["headers"]):
            self._tell(_LOOP)
            response = PlainTextResponse(_LOOP, 508)
        else:
            with suppress(ClientDisconnect):
                call = Call(Request(scope, receive), path, upstream.base, self._clock())
                response = await self._serve(call, send)
        if response:
            await response(scope, receive, send)
        return None

    async def _serve(self, call: Call, send: Send) -> Response | None:
        """Return an answer, unless the server's has been passed on."""
        await call.read_form()
        song = call.get("id") if call.name in _SOUND else ""
        waiting = partial(self._outages.waiting, claimant(call), song) if song else nullcontext
        passage = ProxyRequest(self._upstream, call, waiting)
        callback = call.get("callback") if call.get("f") == "jsonp" else ""
        try:
            if answer := await self._answer(call):
                return answer.response(callback)
            await passage.run(send)
        except RefusedLoginError as refusal:  # Passing it on would be a second failed login.
            return refusal.answer.response(callback)
        except ServerError as error:
            self._tell(str(error))
            self._missed(call, song)
            return None if passage.response else _failed(call, error, callback)
        if song and passage.response and _is_no_song(passage.response):
            self._missed(call, song)
        return None

    def _missed(self, call: Call, song: str = "") -> None:
        """A call has failed. If it was for a song's sound, or a report, a verdict is in doubt."""
        if song or call.name in REPORTS:
            self._outages.note(claimant(call), song)

    async def _answer(self, call: Call) -> Node | None:
        if not (call.is_read and call.method in ("GET", "POST")):
            return None
        if call.name == "getopensubsonicextensions":
            return await _extensions(Caller(self._upstream, call))
        if call.name not in (*REPORTS, *ANSWERERS):
            return None
        caller, registry = Caller(self._upstream, call), self._registry
        is_ordered = call.name in REPORTS or call.name.startswith("getsimilarsongs")
        key = (claimant(call), caller.app) if is_ordered else call
        with self._turns.take(key) as turn:
            if not await caller.check(registry.catalogue.owner):
                self._missed(call)
                return None
            await turn()
            visible = UserCatalogue(registry.catalogue, caller)
            work = (
                partial(learn, registry, self._outages, visible)
                if call.name in REPORTS
                else partial(ANSWERERS[call.name], registry, visible)
            )
            answer = await run_in_threadpool(self._attempt, work, call)
        if not answer and call.name in _SONIC:
            return await _sonic_fallback(caller, call)
        return answer

    def _attempt(self, work: Callable[[Call], Node | None], call: Call) -> Node | None:
        """Whatever goes wrong in Segue, the music must go on, with the server's answer."""
        try:
            return work(call)
        except (ServerError, RefusedLoginError):
            raise
        except SegueError as error:
            self._tell(f"The server answers in Segue's place. {error}")
        except (ValueError, KeyError):
            pass  # The server will say what is wrong with the call.
        except Exception:  # noqa: BLE001
            sys.excepthook(*sys.exc_info())
        self._missed(call)
        return None

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await self._upstream.close()
        await send({"type": "lifespan.shutdown.complete"})


async def _extensions(caller: Caller) -> Node:
    """The server's list, if it has one, with sonicSimilarity. It needs no login."""
    name, answer = "openSubsonicExtensions", None
    with suppress(RefusedLoginError):
        answer = await caller.ask("getOpenSubsonicExtensions")
    listed = answer.children(name) if answer else []
    own = Node.new(caller.is_xml, name="sonicSimilarity").put("versions", [1])
    others = [each for each in listed if each["name"] != own["name"]]
    return envelope(caller.is_xml, answer).put(name, [*others, own])


async def _sonic_fallback(caller: Caller, call: Call) -> Node:
    """The relay has promised the extension, so a server that lacks it must not say so."""
    names = "id", "startSongId", "endSongId", "count"
    asked = {name: call.get(name) for name in names if name in call.parameters}
    is_path = call.name == "findsonicpath"
    answer = await caller.ask("findSonicPath" if is_path else "getSonicSimilarTracks", **asked)
    if answer and answer["status"] == "ok":
        return answer
    if not asked.keys() >= ({"startSongId", "endSongId"} if is_path else {"id"}):
        return failure(caller.is_xml, 10, "A song's id is missing.")
    return failure(caller.is_xml, 70, "There is no such song, or Segue has not analysed it.")


def _is_no_song(response: httpx.Response) -> bool:
    status, kind = response.status_code, response.headers.get("content-type", "")
    return status >= 500 or status == 404 or "xml" in kind or "json" in kind


def _failed(call: Call, error: ServerError, callback: str) -> Response:
    """Subsonic's errors come with status 200, but an app must not keep one as a song."""
    status = 504 if isinstance(error, HangError) else 502
    if not call.name:
        return PlainTextResponse(str(error), status)
    answer = failure(call.get("f") not in ("json", "jsonp"), 0, str(error))
    return answer.response(callback, status if call.name in _MEDIA else 200)
