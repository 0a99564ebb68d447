"""What the owner thinks of tracks: by tags, by other programs' records, and by plays here."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from segue.store.database import Database
from segue.store.recordings import with_copies

STARS = """CASE WHEN EXISTS (SELECT 1 FROM ratings) THEN coalesce((
    SELECT ratings.stars FROM tracks AS copy CROSS JOIN ratings ON ratings.track_id = copy.id
    WHERE (copy.id = tracks.id OR copy.recording = tracks.recording) AND ratings.stars NOT NULL
    ORDER BY imported DESC LIMIT 1
), stars) ELSE stars END"""
"""A track's rating, in a query of tracks and locations. An imported one is newer than a tag's."""

_LIKED = 2.5
_WAS_PLAYED = "(heard NOT NULL OR verdict IN ('accepted', 'skipped'))"


class Rating(NamedTuple):
    """What another program knows of a track."""

    stars: float | None = None
    play_count: int | None = None
    last_played: float | None = None

    def merged(self, other: "Rating | None") -> "Rating":
        """Add what is known of another file of the same track."""
        if not other:
            return self
        plays = (self.play_count or 0) + (other.play_count or 0)
        latest = max(self.last_played or 0, other.last_played or 0)
        return Rating(max(self.stars or 0, other.stars or 0) or None, plays or None, latest or None)


class Opinion(NamedTuple):
    """All that is known of how the owner likes a recording."""

    stars: float | None
    listens: int
    """Yeses here, and plays elsewhere."""

    skips: int
    last_played: float | None
    """None if it has never played. 0 if it has, at an unknown time."""

    @property
    def liking(self) -> float:
        """How much it is liked, from −1 to 1: by its stars, or else by its yeses and skips."""
        if self.stars:
            return max(-1, (self.stars - 3) / 2)
        return (self.listens - self.skips) / (self.listens + self.skips + 2)


class Ratings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replace(self, source: str, ratings: Mapping[int, Rating]) -> None:
        now = time.time()
        with self._database.transaction():
            self._database.rows("DELETE FROM ratings WHERE source = ?", [source])
            self._database.repeat(
                """INSERT INTO ratings (track_id, source, imported, stars, play_count, last_played)
                SELECT id, ?2, ?3, ?4, ?5, ?6 FROM tracks WHERE id = ?1""",
                ([track_id, source, now, *rating] for track_id, rating in ratings.items()),
            )

    def update(self, source: str, ratings: Mapping[int, Rating]) -> None:
        """Like `replace`, for these tracks only. A rating that is as it was keeps its date."""
        now = time.time()
        with self._database.transaction():
            self._database.repeat(
                "DELETE FROM ratings WHERE track_id = ? AND source = ?",
                ([track_id, source] for track_id, rating in ratings.items() if not any(rating)),
            )
            self._database.repeat(
                """INSERT INTO ratings (track_id, source, imported, stars, play_count, last_played)
                SELECT id, ?2, ?3, ?4, ?5, ?6 FROM tracks WHERE id = ?1
                ON CONFLICT DO UPDATE SET imported = iif(stars IS ?4, imported, ?3),
                    stars = ?4, play_count = ?5, last_played = ?6""",
                ([id, source, now, *rating] for id, rating in ratings.items() if any(rating)),
            )

    def sources(self) -> dict[str, int]:
        """Return how many tracks each source has told of."""
        return dict(self._database.each("SELECT source, count(*) FROM ratings GROUP BY source"))

    def all(self) -> list[tuple[int, float | None, int]]:
        """Return track ids with stars and plays from tags and other programs, the newest last."""
        rows = self._database.rows(
            """SELECT track_id, stars, 0, 0 AS dated FROM locations WHERE stars NOT NULL
            UNION ALL SELECT track_id, stars, coalesce(play_count, 0), imported FROM ratings
            ORDER BY dated"""
        )
        return [row[:3] for row in rows]

    def last_played(self) -> dict[int, float]:
        played = {track_id: each.last_played for track_id, each in self.opinions().items()}
        return {track_id: when for track_id, when in played.items() if when is not None}

    def deprioritised(self, skipped_since: float) -> list[int]:
        """Return the tracks that are rated low or were last skipped, and their copies."""
        low = f"""SELECT tracks.id AS track_id FROM (
                SELECT track_id FROM locations WHERE stars NOT NULL AND stars < {_LIKED}
                UNION SELECT track_id FROM ratings WHERE stars < {_LIKED}
            ) AS rated CROSS JOIN tracks ON tracks.id = rated.track_id
            CROSS JOIN locations ON locations.track_id = tracks.id WHERE {STARS} < {_LIKED}"""
        skipped = """SELECT track_id FROM (
                SELECT track_id, verdict, max(judged) FROM plays INDEXED BY plays_by_time
                WHERE time >= ? AND verdict NOT NULL AND account_id IS NULL GROUP BY track_id
            ) WHERE verdict = 'skipped'"""
        return self._database.column(with_copies(f"{low} UNION {skipped}"), [skipped_since])

    def opinions(self, account: int | None = None) -> dict[int, Opinion]:
        """Return an opinion for each track that has been rated or played, or whose copy has.

        Ratings are the owner's. All that is known of another account is its plays.
        """
        rows = self._database.each(
            f"""WITH facts (track_id, stars, dated, yeses, elsewhere, skips, played) AS (
                SELECT track_id, stars, 0, 0, 0, 0, NULL FROM locations
                WHERE stars NOT NULL AND ?1 IS NULL
                UNION ALL SELECT track_id, stars, imported, 0, coalesce(play_count, 0), 0,
                    coalesce(last_played, CASE WHEN play_count THEN 0 END) FROM ratings
                WHERE ?1 IS NULL
                UNION ALL SELECT track_id, NULL, 0, total(verdict IN ('accepted', 'seed')), 0,
                    total(verdict = 'skipped'), max(time) FILTER (WHERE {_WAS_PLAYED})
                FROM plays WHERE account_id IS ?1 GROUP BY track_id
            ) SELECT coalesce(copy.id, own.id), stars, yeses, elsewhere, skips, played
            FROM facts CROSS JOIN tracks AS own ON own.id = track_id
            LEFT JOIN tracks AS copy ON copy.recording = own.recording ORDER BY dated""",
            [account],
        )
        opinions: dict[int, Opinion] = {}
        elsewhere: dict[int, int] = {}  # Two programs may have counted the same plays.
        for track_id, stars, yeses, count, skips, played in rows:
            old = opinions.get(track_id, Opinion(None, 0, 0, None))
            more = max(0, count - elsewhere.get(track_id, 0))
            elsewhere[track_id] = elsewhere.get(track_id, 0) + more
            opinions[track_id] = Opinion(
                old.stars if stars is None else stars,
                old.listens + int(yeses) + more,
                old.skips + int(skips),
                old.last_played if played is None else max(played, old.last_played or 0),
            )
        return opinions
