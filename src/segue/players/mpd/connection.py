"""Finding MPD as its other clients do, and putting its refusals into words."""

import os
import select
from collections.abc import Mapping
from typing import Any, NamedTuple

import mpd

from segue.errors import InputError, SegueError, reason

Fields = dict[str, Any]
"""One of MPD's answers: its status, or a song."""

_TIMEOUT = 15
_NEEDED = {"status", "playlistid", "find", "addid", "deleteid", "moveid", "prioid", "playid"}


class MpdError(SegueError):
    """MPD cannot be used. The message names the cause."""


class UnreachableError(MpdError):
    """No MPD answers, which may pass."""


class Address(NamedTuple):
    host: str
    port: int | None = None
    """None for a Unix socket."""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host


class Client(mpd.MPDClient):  # type: ignore[misc]
    def connect(self, host: str, port: int | None) -> None:
        super().connect(host, port)
        self._wfile.reconfigure(errors="surrogateescape")

    def wait(self, seconds: float) -> None:
        """Return when the player, its queue or its options change, or when the time is up."""
        # The library's own `idle` cannot time out without breaking the connection.
        self._write_command("idle", ["player", "playlist", "options"])
        if not select.select([self], [], [], seconds)[0]:
            self._write_command("noidle")
        list(self._read_lines())

    def together(self, *commands: tuple[Any, ...]) -> list[Any]:
        """Run commands with nothing happening between them, and stop at the first that fails."""
        self.command_list_ok_begin()
        for name, *arguments in commands:
            getattr(self, name)(*arguments)
        return list(self.command_list_end())

    def song(self, song_id: str) -> Fields | None:
        """Return a song of the queue, or None if it is no longer there."""
        try:
            return dict(self.playlistid(song_id)[0])
        except mpd.CommandError:
            return None

    def _read_line(self) -> Any:
        try:
            return super()._read_line()
        except OSError as error:
            raise mpd.ConnectionError(reason(error)) from error
        except UnicodeDecodeError as error:
            # MPD passes on a file's name byte for byte, even one that is not UTF-8.
            line = error.object.decode("utf-8", "surrogateescape").rstrip("\n")
            if line.startswith("ACK "):
                raise mpd.CommandError(line.removeprefix("ACK ")) from None
            return line


def addresses(environment: Mapping[str, str]) -> tuple[list[Address], str | None]:
    """Return where to look for MPD, in order, and the password."""
    host, password = environment.get("MPD_HOST", ""), None
    if "@" in host and not host.startswith(("/", "@")):
        password, host = host.split("@", 1)
    if host.startswith(("/", "@", "~")):
        return [Address(os.path.expanduser(host))], password
    port = environment.get("MPD_PORT", "").strip()
    if port and not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
        raise InputError(f'MPD_PORT must be a number from 1 to 65535, not "{port}".')
    if host or port:
        return [Address(host or "localhost", int(port or 6600))], password
    folders = filter(None, [environment.get("XDG_RUNTIME_DIR"), "/run"])
    return [*(Address(f"{each}/mpd/socket") for each in folders), Address("localhost", 6600)], None


def connect(environment: Mapping[str, str]) -> Client:
    places, password = addresses(environment)
    for place in places:
        client = Client()
        client.timeout = _TIMEOUT
        try:
            client.connect(*place)
            _log_in(client, place, password)
            return client
        except (OSError, mpd.ConnectionError) as error:
            problem = reason(error)
        except (mpd.ProtocolError, UnicodeError):
            problem = "that is not an MPD server"
        client.disconnect()
    raise UnreachableError(
        f"Cannot reach MPD at {' or '.join(map(str, places))}: {problem}."
        " Start it, or set MPD_HOST and MPD_PORT."
    )


def _log_in(client: Client, place: Address, password: str | None) -> None:
    if password and ("\n" in password or not _accepts(client, password)):
        problem = "refused the password in MPD_HOST"
    elif _NEEDED.issubset(client.commands()):
        return
    elif password:
        problem = "does not give this password the permissions read, add and control"
    else:
        problem = f"needs a password. Set MPD_HOST to PASSWORD@{place.host}"
    client.disconnect()
    raise MpdError(f"MPD at {place} {problem}.")


def _accepts(client: Client, password: str) -> bool:
    try:
        client.password(password)
    except mpd.CommandError:
        return False
    return True
