"""Finding the server that a library already has, and asking things of it."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from segue.errors import LibraryError, SegueError
from segue.library import Library
from segue.paths import replacing
from segue.store.lock import Lock
from segue.web.guard import stored_token

_ADDRESS, _LOCK = "player.address", "player"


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
    """The lock dies with its server, so the token never goes to the next user of its port."""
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
