"""Finding MPD as its other clients do, and logging in."""

import os
from collections.abc import Mapping
from contextlib import ExitStack

from segue.errors import InputError
from segue.mpd.client import Address, Client, LostError, MpdError, RefusedError

_NEEDED = {"status", "playlistid", "find", "addid", "deleteid", "moveid", "prioid", "playid"}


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
    """Return a client that may do all that the radio needs, or raise LostError or MpdError."""
    places, password = addresses(environment)
    for place in places:
        try:
            return _logged_in(Client(place), place, password)
        except LostError as error:
            message = f"Cannot reach MPD at {' or '.join(map(str, places))}: {error}."
    raise LostError(f"{message} Start it, or set MPD_HOST and MPD_PORT.")


def _logged_in(client: Client, place: Address, password: str | None) -> Client:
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


def _accepts(client: Client, password: str) -> bool:
    try:
        client.run("password", password)
    except RefusedError:
        return False
    return True
