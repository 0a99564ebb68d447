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


class _Opening(NamedTuple):
    host: str
    port: int
    server: HttpServer
    serving: asyncio.Task[None]


class LanListener:
    """It is shut at each start, since by then a laptop may be on another network."""

    def __init__(self, host: str, port: int, app_for: Callable[[str], ASGIApp]) -> None:
        self._host, self._port, self._app_for = host, port, app_for
        self._opening: _Opening | None = None
        self._changing = asyncio.Lock()

    @property
    def opened(self) -> str | None:
        """The address that the owner has opened."""
        return self._opening.host if self._opening else None

    def port_at(self, host: str) -> int | None:
        """Return where the server answers at one of this computer's addresses, if it does."""
        if self._host in (host, "0.0.0.0"):
            return self._port
        return self._opening.port if self._opening and self._opening.host == host else None

    async def open(self, host: str) -> None:
        if host not in networks():
            raise InputError("This computer is not on that network any more.")
        if self.port_at(host):
            return
        if IPv4Address(host).is_global:
            raise InputError(f"{host} is open to the internet, and Segue does not encrypt.")
        async with self._changing:
            await self._shut()
            listening = listen(host, self._port, or_any=True)
            server = _SecondServer(self._app_for(host))
            serving = asyncio.create_task(server.serve([listening]))
            self._opening = _Opening(host, listening.getsockname()[1], server, serving)

    async def shut(self) -> None:
        """Stop listening there, and cut off whoever is connected."""
        async with self._changing:
            await self._shut()

    async def _shut(self) -> None:
        if opening := self._opening:
            self._opening = None
            # It must not wait for its requests to end, since this may be one of them.
            opening.server.should_exit = opening.server.force_exit = True
            await opening.serving
