"""Who may use the server: whoever has its token."""

import hmac
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

_TOKEN_BYTES = 32
_TICKET_SECONDS = 120


def stored_token(folder: Path, name: str = "token") -> str:
    """Return the library's token, which only its owner can read. It is made on first use."""
    path = folder / name
    with suppress(OSError, ValueError):
        token = path.read_text("ascii").strip()
        private = os.name != "posix" or not path.stat().st_mode & 0o077
        if private and token.isalnum() and len(token) == 2 * _TOKEN_BYTES:
            return token
    token = secrets.token_hex(_TOKEN_BYTES)
    # With a library that cannot be written, the token lasts as long as the server.
    with suppress(OSError):
        path.unlink(missing_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(token)
    return token


class Access:
    """A browser is started with a ticket, since other users can read its command line."""

    def __init__(self, token: str) -> None:
        self.token = token
        self.media_key = hmac.new(token.encode(), b"media", "sha256").hexdigest()[:32]
        """Opens pictures and sound alone: a browser sends no header for them, only an address."""

        self._tickets: dict[str, float] = {}

    def is_token(self, text: str) -> bool:
        return _same(text, self.token)

    def is_media_key(self, text: str) -> bool:
        return _same(text, self.media_key)

    def new_ticket(self) -> str:
        """Return something that stands for the token once, and only for a short time."""
        now, ticket = time.monotonic(), secrets.token_hex(_TOKEN_BYTES)
        self._tickets = {old: end for old, end in self._tickets.items() if end > now}
        self._tickets[ticket] = now + _TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return self._tickets.pop(ticket, 0) > time.monotonic()


def _same(text: str, secret: str) -> bool:
    return text.isascii() and secrets.compare_digest(text, secret)
