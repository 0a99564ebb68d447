"""The few things that a library remembers about itself."""

from typing import Literal

from segue.store.database import Database

Name = Literal[
    "method",
    "model mentioned",
    "mixes found in",
    "mix folder",
    "last refresh",
    "last mixing",
    "scan unfinished",
]


class Settings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: Name) -> str | None:
        value: str | None = self._database.value(
            "SELECT value FROM settings WHERE name = ?", [name]
        )
        return value

    def set(self, name: Name, value: str) -> None:
        if value != self.get(name):
            self._database.rows("REPLACE INTO settings VALUES (?, ?)", [name, value])
