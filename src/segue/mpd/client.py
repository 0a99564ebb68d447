"""MPD's protocol, and finding MPD as its other clients do.

A command on a line is answered by lines of "key: value", and then OK or ACK. The client libraries
cannot both read and write file names that are not UTF-8, which MPD passes on byte for byte.
"""

import logging
import os
import re
import select
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from segue.errors import InputError, SegueError, reason

Fields = dict[str, str]
"""One of MPD's answers: its status, or a song. Keys are in lower case."""

Command = tuple[object, ...]

NO_SUCH_THING = 50
"""The code of a refusal to find a song or a file."""

_TIMEOUT = 15
_LONGEST_LINE = 1 << 20
_REFUSAL = re.compile(r"ACK \[(\d+)@\d+\] \{(\w*)\} (.*)")
_NEEDED = {"status", "playlistid", "find", "addid", "deleteid", "moveid", "prioid", "playid"}

_log = logging.getLogger(__name__)


class MpdError(SegueError):
    """MPD cannot be used. The message names the cause."""


class LostError(MpdError):
    """The connection has failed, which may pass."""


class CommandError(MpdError):
    def __init__(self, code: int, command: str, message: str) -> None:
        super().__init__(f"MPD refused to go on: {message}.")
        self.code, self.command = code, command


class MpdAddress(NamedTuple):
    host: str
    port: int | None = None
    """None for a Unix socket, whose name is an abstract one if it begins with @."""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host


def is_sendable(text: str) -> bool:
    """Whether MPD can be sent a text. A line break would begin another command."""
    return "\n" not in text and "\r" not in text


class MpdClient:
    def __init__(self, address: MpdAddress) -> None:
        with _connected():
            self._socket = _open(address)
        self._address, self._lines = address, self._socket.makefile("rb")
        try:
            if not (greeting := self._line()).startswith("OK MPD "):
                raise LostError("that is not an MPD server")
            self.version = greeting.removeprefix("OK MPD ")
        except LostError:
            self.close()
            raise

    def close(self) -> None:
        if not self._lines.closed:
            _log.debug("Closed the connection to MPD at %s", self._address)
        self._lines.close()
        self._socket.close()

    def run(self, *command: object) -> Fields:
        return self.together(command)[0]

    def together(self, *commands: Command) -> list[Fields]:
        """Run commands with nothing happening between them, and stop at the first that fails."""
        self._send(("command_list_ok_begin",), *commands, ("command_list_end",))
        answers = [dict(self._answer()) for _ in commands]
        self._line()
        return answers

    def pairs(self, *command: object) -> list[tuple[str, str]]:
        self._send(command)
        return self._answer()

    def values(self, *command: object) -> list[str]:
        return [value for _, value in self.pairs(*command)]

    def songs(self, *command: object) -> list[Fields]:
        """Run a command that lists songs. Folders and playlists in the list are left out."""
        listed: list[Fields] = []
        for key, value in self.pairs(*command):
            if not listed or key in ("file", "directory", "playlist"):
                listed.append({})
            listed[-1][key] = value
        return [each for each in listed if "file" in each]

    def song(self, song_id: str) -> Fields | None:
        """Return a song of the queue, or None if it is no longer there."""
        try:
            return self.run("playlistid", song_id)
        except CommandError:
            return None

    def wait(self, seconds: float) -> set[str]:
        """Return what has changed since the last call, or nothing when the time is up."""
        self._send(("idle", "player", "playlist", "options", "database", "message"))
        if not select.select([self._socket], [], [], seconds)[0]:
            self._send(("noidle",))
        return {name for _, name in self._answer()}

    def _send(self, *commands: Command) -> None:
        lines = (" ".join([str(name), *map(_quoted, arguments)]) for name, *arguments in commands)
        data = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
        with _connected():
            self._socket.sendall(data)

    def _answer(self) -> list[tuple[str, str]]:
        pairs = []
        while (line := self._line()) not in ("OK", "list_OK"):
            if refusal := _REFUSAL.fullmatch(line):
                raise CommandError(int(refusal[1]), refusal[2], refusal[3])
            key, _, value = line.partition(": ")
            pairs.append((key.lower(), value))
        return pairs

    def _line(self) -> str:
        with _connected():
            line = self._lines.readline(_LONGEST_LINE)
        if not line.endswith(b"\n"):
            raise LostError("the connection was closed")
        return line[:-1].decode(errors="surrogateescape")


def _open(address: MpdAddress) -> socket.socket:
    if address.port:
        return socket.create_connection((address.host, address.port), _TIMEOUT)
    if not hasattr(socket, "AF_UNIX"):
        raise LostError("this system has no Unix sockets")
    opened = socket.socket(socket.AF_UNIX)
    try:
        opened.settimeout(_TIMEOUT)
        opened.connect(re.sub("^@", "\0", address.host))
    except OSError:
        opened.close()
        raise
    return opened


def _quoted(argument: object) -> str:
    if not is_sendable(text := str(argument)):
        raise CommandError(0, "", "a name holds a line break")
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise LostError(reason(error)) from error


def addresses(environment: Mapping[str, str]) -> tuple[list[MpdAddress], str | None]:
    """Return where to look for MPD, in order, and the password."""
    host, password = environment.get("MPD_HOST", ""), None
    if "@" in host and not host.startswith(("/", "@")):
        password, host = host.split("@", 1)
    if host.startswith(("/", "@", "~")):
        return [MpdAddress(os.path.expanduser(host))], password
    port = environment.get("MPD_PORT", "").strip()
    if port and not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
        raise InputError(f'MPD_PORT must be a number from 1 to 65535, not "{port}".')
    if host or port:
        return [MpdAddress(host or "localhost", int(port or 6600))], password
    folders = filter(None, [environment.get("XDG_RUNTIME_DIR"), "/run"])
    return [
        *(MpdAddress(f"{each}/mpd/socket") for each in folders),
        MpdAddress("localhost", 6600),
    ], None


def connect(environment: Mapping[str, str], *, log_absence: bool = True) -> MpdClient:
    """Return a client that may do all that the radio needs, or raise LostError or MpdError."""
    places, password = addresses(environment)
    for place in places:
        began, outcome = time.monotonic(), "the login was refused"
        try:
            client = _logged_in(MpdClient(place), place, password)
            outcome = f"connected to version {client.version}"
            return client
        except LostError as error:
            outcome = f"not reached ({error})" if log_absence else ""
            message = f"Cannot reach MPD at {' or '.join(map(str, places))}: {error}."
        finally:
            if outcome:
                milliseconds = 1000 * (time.monotonic() - began)
                _log.info("MPD at %s: %s in %.0f ms", place, outcome, milliseconds)
    raise LostError(f"{message} Start it, or set MPD_HOST and MPD_PORT.")


def _logged_in(client: MpdClient, place: MpdAddress, password: str | None) -> MpdClient:
    with ExitStack() as on_failure:
        on_failure.callback(client.close)
        if password and not _accepts(client, password):
            problem = "refused the password in MPD_HOST"
        elif _NEEDED.issubset(client.values("commands")):
            on_failure.pop_all()
            return client
        elif password:
            problem = "does not give this password the permissions read, add and control"
        else:
            problem = f"needs a password. Set MPD_HOST to PASSWORD@{place.host}"
    raise MpdError(f"MPD at {place} {problem}.")


def _accepts(client: MpdClient, password: str) -> bool:
    try:
        client.run("password", password)
    except CommandError:
        return False
    return True
