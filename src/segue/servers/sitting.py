"""The one listening session that an app of a user has at a time."""

import time
from collections.abc import Sequence

from segue.library import Library
from segue.library.types import Session
from segue.track import Track

LONGEST_HOURS = 12
MOST_PLAYS = 300
"""A session plays no track twice, so past either of these it gives way to a new one."""

_SEEDS_CARRIED_OVER = 3
_RECENT_PLAYS = 500
_SKIPS_REMEMBERED_DAYS = 3


class Sitting:
    """It holds nothing itself, so it goes on after a restart."""

    def __init__(self, library: Library, player: str, account: int | None) -> None:
        self._library, self._player, self._account = library, player, account

    def find(self) -> Session | None:
        return self._library.latest_session(self._player, self._account)

    def start(self, seeds: Sequence[Track] = ()) -> Session:
        """Put a new session in place of the last. A track that is on stays on."""
        old = self.find()
        new = self._library.listen(seeds, player=self._player, account=self._account)
        if old:
            if track := old.track:
                old.pass_over(track.id)  # Or it would be in the history twice.
                new.play(track)
            self._library.end_session(old.id)
        return new

    def current(self, *, steered: bool) -> Session:
        """Return the session. If it must be renewed, a radio that is `steered` keeps its course."""
        session = self.find()
        if session and not _is_worn(session):
            return session
        return self.renew() if steered else self.start()

    def renew(self) -> Session:
        """Start again from what was liked last, so that tracks which have played may return."""
        trail = session.trail() if (session := self.find()) else []
        liked = [play.track for play in trail if play.verdict in ("seed", "accepted")]
        return self.start(liked[-_SEEDS_CARRIED_OVER:])

    def skipped_lately(self) -> set[int]:
        """Return the tracks that this user has turned down in any app, and not heard out since."""
        since = time.time() - _SKIPS_REMEMBERED_DAYS * 24 * 3600
        plays = self._library.history(last=_RECENT_PLAYS, account=self._account)
        verdicts = {p.track.id: p.verdict for p in plays if p.verdict and p.time > since}
        return {track_id for track_id, verdict in verdicts.items() if verdict == "skipped"}


def _is_worn(session: Session) -> bool:
    trail = session.trail()
    is_old = bool(trail) and time.time() - trail[0].time > LONGEST_HOURS * 3600
    return is_old or len(trail) >= MOST_PLAYS
