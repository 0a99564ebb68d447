"""How another command reaches a library's server: by the token and the address in its folder.

Nothing here loads the server, so that `segue play` is quick when one is running.
"""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from segue.errors import LibraryError, SegueError
from segue.library import Library
from segue.paths import replacing
from segue.store.lock import Lock

TOKEN_BYTES = 32
_ADDRESS, _LOCK = "player.address", "player"


def stored_token(folder: Path, name: str = "token") -> str:
    """Return the library's token, which only its owner can read. It is made on first use."""
    path = folder / name
    with suppress(OSError, ValueError):
        token = path.read_text("ascii").strip()
        private = os.name != "posix" or not path.stat().st_mode & 0o077
        if private and token.isalnum() and len(token) == 2 * TOKEN_BYTES:
            return token
    token = secrets.token_hex(TOKEN_BYTES)
    # With a library that cannot be written, the token lasts as long as the server.
    with suppress(OSError):
        path.unlink(missing_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(token)
    return token


@contextmanager
def announced(library: Library, address: str) -> Iterator[None]:
    """Let other commands find this server, unless the library has one or cannot be written."""
    with ExitStack() as stack:
        with suppress(LibraryError, OSError):
            stack.enter_context(Lock(library.folder / _LOCK).hold())
            with replacing(library.folder / _ADDRESS) as file:
                file.write(address.encode())
            stack.callback((library.folder / _ADDRESS).unlink, missing_ok=True)
        yield


def running_address(library: Library) -> str | None:
    """Return the address of the library's server, if it has one.

    The lock dies with its server, so the token never goes to the next user of its port.
    """
    with suppress(FileNotFoundError):
        if Lock(library.folder / _LOCK).is_held():
            return (library.folder / _ADDRESS).read_text()
    return None


def ask(folder: Path, address: str, path: str, body: dict[str, Any]) -> Any:
    """Post to the running server, and return its answer."""
    headers = {
        "authorization": f"Bearer {stored_token(folder)}",
        "content-type": "application/json",
    }
    try:
        with closing(HTTPConnection(address, timeout=60)) as connection:
            connection.request("POST", path, json.dumps(body), headers)
            response = connection.getresponse()
            answer = json.load(response)
    except (OSError, HTTPException) as error:
        raise SegueError(f"The player at {address} does not answer. Stop it and retry.") from error
    if response.status >= 400:
        raise SegueError(f"The player at {address} refused: {answer['detail']}")
    return answer
