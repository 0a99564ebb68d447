"""The relay as an ASGI application.

It never uses the owner's login: each call goes to the server with its caller's.
"""

import asyncio
import logging
import socket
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
from segue.reports import log_fault, without_repeats
from segue.servers.relay.calls import ANSWERERS, REPORTS, learn
from segue.servers.relay.protocol import BadCallError, Call, DeclinedError, Node, envelope, failure
from segue.servers.relay.proxy import HangError, Outages, ProxyRequest, Tunnel, Upstream
from segue.servers.relay.users import (
    Caller,
    RefusedLoginError,
    UserCatalogue,
    claimant,
    claimed_name,
)
from segue.servers.scrobbles import AppRegistry
from segue.servers.sockets import hosted

_SOUND = "stream", "download"
_MEDIA = *_SOUND, "getcoverart", "getavatar", "gettranscodestream", "hls"
_EXTENSIONS = "getopensubsonicextensions"
_SONIC = "getsonicsimilartracks", "findsonicpath"
_LOOP = "Segue's relay has its own server's address. Run segue connect with the server's new one."

_log = logging.getLogger(__name__)


@contextmanager
def relaying(
    registry: AppRegistry, listening: socket.socket, clock: Callable[[], float] = time.time
) -> Iterator[None]:
    """Serve the relay on a socket while the block runs."""
    with registry.catalogue.client() as client:
        upstream = Upstream(client.url, client.tls)
    relay = Relay(registry, upstream, clock)
    with without_repeats(_log), hosted(relay, listening, ws=partial(Tunnel, upstream)):
        yield


class Relay:
    def __init__(
        self, registry: AppRegistry, upstream: Upstream, clock: Callable[[], float] = time.time
    ) -> None:
        self._registry, self._upstream, self._clock = registry, upstream, clock
        self._outages, self._order = Outages(clock), RequestOrder()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        upstream = self._upstream
        response: Response | None = None
        path = upstream.path(scope["raw_path"])
        if not path or scope["method"] in ("CONNECT", "TRACE"):
            _log.info("Refused a request that could lead past the server")
            response = PlainTextResponse("The relay leads to its music server only.", 400)
        elif upstream.has_passed(scope["headers"]):
            _log.warning(_LOOP)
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
        proxied = ProxyRequest(self._upstream, call, waiting)
        began, outcome = time.monotonic(), "broken off"
        try:
            try:
                with self._declining_on_faults(call):
                    response = (await self._answer(call)).response(call.callback)
                outcome = "answered by Segue"
                return response
            except DeclinedError as reason:
                outcome = f"passed on, as {reason}"
            await proxied.run(send)
            if song and proxied.response and _is_no_song(proxied.response):
                self._note_failure(call, song)
            return None
        except RefusedLoginError as refusal:  # Passing it on would be a second failed login.
            outcome = "the server refused its login"
            return refusal.answer.response(call.callback)
        except ServerError as error:
            outcome = f"failed ({error})"
            _log.warning("%s", error)
            self._note_failure(call, song)
            return None if proxied.response else _failed(call, error)
        finally:
            status = f", HTTP {proxied.response.status_code}" if proxied.response else ""
            who = f"{claimed_name(call)[:40] or 'someone'} in {call.get('c')[:40] or 'an app'}"
            milliseconds = 1000 * (time.monotonic() - began)
            _log.info("%s from %s: %s%s in %.0f ms", call.label, who, outcome, status, milliseconds)

    async def _answer(self, call: Call) -> Node:
        """Return Segue's own answer, or raise DeclinedError."""
        if call.name not in (*REPORTS, *ANSWERERS, _EXTENSIONS):
            raise DeclinedError("it is the server's to answer")
        if not (call.is_read and call.method in ("GET", "POST")):
            raise DeclinedError("its method or its body is not one that Segue reads")
        caller, registry = Caller(self._upstream, call), self._registry
        if call.name == _EXTENSIONS:
            return await _extensions(caller)
        is_ordered = call.name in REPORTS or call.name.startswith("getsimilarsongs")
        with self._order.take((claimant(call), caller.app) if is_ordered else call) as turn:
            if not await caller.check(registry.catalogue.owner):
                self._note_failure(call)
                raise DeclinedError("the server did not confirm who is calling")
            await turn()
            user_catalogue = UserCatalogue(registry.catalogue, caller)
            if call.name in REPORTS:
                await run_in_threadpool(learn, registry, self._outages, user_catalogue, call)
                raise DeclinedError("Segue has noted it, and the server needs it too")
            try:
                with self._declining_on_faults(call):
                    answerer = ANSWERERS[call.name]
                    return await run_in_threadpool(answerer, registry, user_catalogue, call)
            except DeclinedError as reason:
                if call.name not in _SONIC:
                    raise
                _log.info("%s: asking the server, as %s", call.label, reason)
        return await _sonic_fallback(caller, call)

    @contextmanager
    def _declining_on_faults(self, call: Call) -> Iterator[None]:
        """Log whatever goes wrong in Segue and decline the call, so that the music goes on."""
        try:
            yield
        except BadCallError:
            self._note_failure(call)
            raise
        except (DeclinedError, ServerError, RefusedLoginError):
            raise
        except Exception as error:  # noqa: BLE001
            if isinstance(error, SegueError):
                _log.warning("The server answers in Segue's place. %s", error)
            else:
                log_fault(_log, "The server answers in Segue's place.", call.secrets())
            self._note_failure(call)
            raise DeclinedError("Segue failed") from None

    def _note_failure(self, call: Call, song: str = "") -> None:
        """Note a failed call, if it was for a song's sound or a report: it may cost a verdict."""
        if song or call.name in REPORTS:
            self._outages.note(claimant(call), song)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await self._upstream.close()
        await send({"type": "lifespan.shutdown.complete"})


class RequestOrder:
    """Keeps an app's calls in order.

    An app reports a song and asks for more at the same moment, and logins take their time.
    """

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


async def _extensions(caller: Caller) -> Node:
    """Return the server's extensions, if any, with sonicSimilarity. The call needs no login."""
    name, answer = "openSubsonicExtensions", None
    with suppress(RefusedLoginError):
        answer = await caller.ask("getOpenSubsonicExtensions")
    listed = answer.children(name) if answer else []
    own = Node.new(caller.is_xml, name="sonicSimilarity").put("versions", [1])
    others = [each for each in listed if each["name"] != own["name"]]
    return envelope(caller.is_xml, answer).put(name, [*others, own])


async def _sonic_fallback(caller: Caller, call: Call) -> Node:
    """Return the server's answer, or else an error that does not deny the promised extension."""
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


def _failed(call: Call, error: ServerError) -> Response:
    """Return an error for the app. Its status is 200, unless the app might keep it as a song."""
    status = 504 if isinstance(error, HangError) else 502
    if not call.name:
        return PlainTextResponse(str(error), status)
    answer = failure(call.get("f") not in ("json", "jsonp"), 0, str(error))
    return answer.response(call.callback, status if call.name in _MEDIA else 200)
