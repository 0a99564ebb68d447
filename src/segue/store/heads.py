"""How the audio of the described tracks begins. A scan's workers ask, so as to skip what moved."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.store.database import Database

_DESCRIBED = """FROM tracks CROSS JOIN descriptions ON track_id = tracks.id
    WHERE descriptors = ? AND descriptions.id <= ?"""


class KnownHeads:
    """Those up to one description, so that no answer depends on how far a scan has come.

    It can be sent to another process on this machine, which then reads the database itself.
    """

    def __init__(self, database: Database | Path, descriptors: str, last: int) -> None:
        self._database = Database(database) if isinstance(database, Path) else database
        self._values = descriptors, last

    def __reduce__(self) -> tuple[Any, ...]:
        return KnownHeads, (self._database.path, *self._values)

    def __contains__(self, head: object) -> bool:
        sql = f"SELECT 1 {_DESCRIBED} AND head = ? LIMIT 1"
        return bool(self._database.value(sql, [*self._values, head]))

    def all(self) -> NDArray[np.int64]:
        return self._database.integers(f"SELECT head AS n {_DESCRIBED}", self._values)
