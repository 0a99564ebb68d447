"""What was heard in each track, and can be named."""

from segue.store.database import Database
from segue.track import Traits

VERSION = 1
"""Of the estimators and the vocabulary."""


class StoredTraits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, track_id: int, traits: Traits) -> None:
        """What only the model can hear is kept through an analysis without it."""
        self._database.rows(
            """INSERT INTO traits VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
            ON CONFLICT DO UPDATE SET version = ?2, tempo = ?3, energy = ?4, speech = ?5,
                vocals = coalesce(?6, vocals), words = coalesce(?7, words)""",
            [track_id, VERSION, *traits],
        )
