"""The names in the library that fit what someone has begun to type."""

from collections.abc import Sequence
from typing import Literal

from segue.store.artists import Role
from segue.store.database import Database

_MOST_WORDS = 16
_USES = {
    "artists": f"credits WHERE artist_id = artists.id AND roles != {Role.JOINT.value}",
    "genres": "location_genres WHERE genre_id = genres.id",
}


class Suggestions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self, table: Literal["artists", "genres"], key: str, limit: int) -> list[str]:
        """Return those with words that begin with each word of a key, the commonest first."""
        words: Sequence[str] = key.split()[:_MOST_WORDS]
        fits = " AND ".join(["instr(' ' || key, ' ' || ?)"] * len(words)) or "1"
        return self._database.column(
            f"""SELECT name FROM (
                SELECT name, key, (SELECT count(*) FROM {_USES[table]}) AS uses
                FROM {table} WHERE {fits} LIMIT -1
            ) WHERE uses ORDER BY key != ?, uses DESC, key LIMIT ?""",
            [*words, key, limit],
        )
