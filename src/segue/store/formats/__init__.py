"""The library's formats. N.sql is the schema of format N, and never changes once it is released.

A new format is a schema here, and a migration that brings the format before it to the same place.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from segue.store.database import Database


class Migration(NamedTuple):
    run: Callable[[Database], None]
    """It runs in a transaction with foreign keys off, so it may rebuild any table."""

    renamed: Mapping[str, str] = {}
    """The new names of tables. Every table must have as many rows afterwards as it had before."""


MIGRATIONS = ["segue.store.formats.to_2:MIGRATION"]
"""The first turns format 1 into format 2, and so on. Each is imported only when it is due."""


def schema(version: int) -> Iterator[str]:
    """Yield the statements that create a format. Run as one script, they would commit."""
    statement = ""
    for piece in Path(__file__).with_name(f"{version}.sql").read_text("utf-8").split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
