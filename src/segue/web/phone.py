"""Letting a phone in: answering on one of this computer's networks too, when the owner asks."""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address
from typing import NamedTuple

from starlette.types import ASGIApp

from segue.errors import InputError
from segue.servers.sockets import HttpServer, listen

# Containers, virtual machines and tunnels, which a phone is less likely to be on.
_VIRTUAL = "docker", "br-", "bridge", "podman", "lx", "v", "tun", "utun", "tailscale", "wg", "zt"


def networks() -> dict[str, str]:
    """Return this computer's addresses and their interfaces, the likeliest first."""
    import psutil

    is_up = {name: stats.isup for name, stats in psutil.net_if_stats().items()}
    found = [
        (name.lower().startswith(_VIRTUAL), name, IPv4Address(each.address))
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and is_up.get(name, True)
    ]
    return {
        str(address): name
        for _, name, address in sorted(found)
        if not (address.is_loopback or address.is_link_local)
    }


class _SecondServer(HttpServer):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl-C is for the first.


class _Listening(NamedTuple):
    host: str
    port: int
    server: HttpServer
    serving: asyncio.Task[None]


class LanListener:
    """A second listener. It is shut at each start, since a laptop may have changed networks."""

    def __init__(self, host: str, port: int, app_for: Callable[[str], ASGIApp]) -> None:
        self._host, self._port, self._app_for = host, port, app_for
        self._listening: _Listening | None = None
        self._changing = asyncio.Lock()

    @property
    def opened(self) -> str | None:
        """The address that the owner has opened."""
        return self._listening.host if self._listening else None

    def port_at(self, host: str) -> int | None:
        """Return where the server answers at one of this computer's addresses, if it does."""
        if self._host in (host, "0.0.0.0"):
            return self._port
        return self._listening.port if self._listening and self._listening.host == host else None

    async def open(self, host: str) -> None:
        if host not in networks():
            raise InputError("This computer is not on that network any more.")
        if self.port_at(host):
            return
        if IPv4Address(host).is_global:
            raise InputError(f"{host} is open to the internet, and Segue does not encrypt.")
        async with self._changing:
            await self._shut()
            bound = listen(host, self._port, or_any=True)
            server = _SecondServer(self._app_for(host))
            serving = asyncio.create_task(server.serve([bound]))
            self._listening = _Listening(host, bound.getsockname()[1], server, serving)

    async def shut(self) -> None:
        """Stop listening there, and cut off whoever is connected."""
        async with self._changing:
            await self._shut()

    async def _shut(self) -> None:
        if listening := self._listening:
            self._listening = None
            # It must not wait for its requests to end, since this may be one of them.
            listening.server.should_exit = listening.server.force_exit = True
            await listening.serving
