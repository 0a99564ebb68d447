"""All that a listener did to a track, taken together."""

from collections.abc import Iterable

from segue.store.database import Database, json_array

_KEPT = "plays", "bans", "ratings", "playlist_entries", "playlist_removals"
_POINTING = "sessions", "server_songs", "playlist_seeds", "mix_seeds"
_BY_CHOICE = {
    "playlist_entries": """AND (edit NOT NULL
        OR playlist_id IN (SELECT id FROM playlists WHERE kind = 'saved'))"""
}
"""To be put in a daily mix or a draft by Segue is nothing that the listener did."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, track_ids: Iterable[int]) -> int:
        """Return how many plays, bans, ratings and places in playlists these tracks have."""
        counts = (
            f"""(SELECT count(*) FROM {table} WHERE track_id IN (SELECT value FROM json_each(?1))
            {_BY_CHOICE.get(table, "")})"""
            for table in _KEPT
        )
        count: int = self._database.value(f"SELECT {' + '.join(counts)}", [json_array(track_ids)])
        return count

    def lost_tracks(self) -> list[int]:
        """Return the missing tracks that have any, and no known copy."""
        has_any = " OR ".join(
            f"EXISTS (SELECT 1 FROM {table} WHERE track_id = tracks.id)" for table in _KEPT
        )
        return self._database.column(
            f"SELECT id FROM tracks WHERE missing AND recording IS NULL AND ({has_any})"
        )

    def hand_over(self, track_id: int, heir_id: int) -> None:
        """Give it to another track, which also dates from when the older of the two was added."""
        for table in (*_KEPT, *_POINTING):
            self._database.rows(
                f"UPDATE OR IGNORE {table} SET track_id = ? WHERE track_id = ?", [heir_id, track_id]
            )
        self._database.rows(
            """UPDATE tracks SET added = (SELECT min(added) FROM tracks WHERE id IN (?1, ?2))
            WHERE id = ?1""",
            [heir_id, track_id],
        )
