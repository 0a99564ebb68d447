"""The names in the library that fit what someone has begun to type."""

from typing import Literal

from segue.store.artists import Role
from segue.store.database import Database

_MOST_WORDS = 16
_USES = {
    "artists": "credits WHERE artist_id = artists.id",
    "genres": "location_genres WHERE genre_id = genres.id",
}
_IS_ONE_NAME = {"artists": f"roles != {Role.JOINT.value}", "genres": "1"}


class Suggestions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self, table: Literal["artists", "genres"], key: str, limit: int) -> list[str]:
        """Return those with words that begin with each word of a key, the commonest first."""
        words = key.split()[:_MOST_WORDS]
        fits = " AND ".join(["instr(' ' || key, ' ' || ?)"] * len(words)) or "1"
        return self._database.column(
            f"""SELECT name FROM {table}
            WHERE {fits} AND EXISTS (SELECT 1 FROM {_USES[table]} AND {_IS_ONE_NAME[table]})
            ORDER BY key != ?, (SELECT count(*) FROM {_USES[table]}) DESC, key LIMIT ?""",
            [*words, key, limit],
        )
