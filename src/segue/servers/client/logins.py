"""What opens a server. It lies in a file of its own, which only the owner can read."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from segue.errors import LoginError
from segue.paths import replacing


@dataclass(frozen=True)
class Login:
    fields: dict[str, str] = field(default_factory=dict, repr=False)
    """What the client sends with each call."""

    certificate: str | None = None
    """In PEM, if the owner gave one to trust."""


class Logins:
    """They go by address, so a database from a backup cannot send one to another server."""

    def __init__(self, library_folder: Path) -> None:
        self._folder = library_folder / "logins"

    def read(self, url: str) -> Login:
        try:
            return Login(**json.loads(self._file(url).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise LoginError(f"The login for {url} cannot be read. Connect to it again.") from None

    def write(self, url: str, login: Login) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._folder.chmod(0o700)
        with replacing(self._file(url)) as file:
            os.chmod(file.name, 0o600)
            file.write(json.dumps(asdict(login)).encode())

    def remove(self, url: str) -> None:
        self._file(url).unlink(missing_ok=True)

    def _file(self, url: str) -> Path:
        return self._folder / f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.json"
