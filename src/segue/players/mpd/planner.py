"""Deciding what waits in MPD's queue."""

from collections.abc import Callable
from contextlib import suppress

import mpd  # type: ignore[import-untyped]

from segue.players.mpd.connection import Client, Fields
from segue.players.mpd.hearing import Hearing, is_aground
from segue.players.mpd.queue import AHEAD, OutdatedError, Queue
from segue.radio.live import Radio
from segue.track import Track

_MOST_REFUSALS = 50
_MOST_RESTARTS = 5
_REFRESH_SECONDS = 30


class Planner:
    """It keeps the radio's best tracks waiting, behind the track `first` until that has played."""

    def __init__(
        self,
        client: Client,
        queue: Queue,
        radio: Radio,
        say: Callable[[str], None],
        first: Track | None,
    ) -> None:
        self._client, self._queue, self._radio, self._say = client, queue, radio, say
        self._first, self._first_is_queued = first, False
        self._planned_for: object = None
        self._announced: object = None
        self._restarts = 0

    def look(self, hearing: Hearing, status: Fields, now: float) -> None:
        """Bring the queue up to date.

        MPD starts the next song before anyone can hear of a verdict. So the song that waits is
        chosen for the verdict that leaving now would give.
        """
        if hearing.sounded:
            self._restarts = 0
        if self._first and hearing.track and hearing.track.id == self._first.id:
            self._first = None
        early = hearing.is_early(now) and not hearing.picked
        song = hearing.song_id, hearing.sounded, early
        situation = song, status["playlist"], status["random"], now // _REFRESH_SECONDS
        if situation != self._planned_for:
            self._planned_for = situation
            with suppress(OutdatedError):
                self._fill(hearing.song_id, (hearing.track, not early) if hearing.track else None)
                self._announce(hearing, early)

    def start(self) -> bool:
        """Fill the queue of an MPD that is stopped, and play. Return whether there was anything."""
        with suppress(OutdatedError):
            self._fill(None, None)
        if not self._queue.waiting:
            self._say(f"Nothing is left to play. {self._radio.shortage()}")
            return False
        self._play(self._queue.waiting[0].song_id)
        return True

    def restart(self, status: Fields) -> bool:
        """Go on if MPD stopped by itself: its songs were broken, or skipped in a flash."""
        self._pass_over_deleted()
        if not self._queue.waiting or ("songid" in status and not is_aground(status)):
            return False
        self._restarts += 1
        if self._restarts > _MOST_RESTARTS:
            self._say("MPD played none of the last songs. Check its log, then play a song.")
            return False
        if "nextsongid" in status:
            self._play(status["nextsongid"])
            return True
        self._radio.pass_over(*(entry.track.id for entry in self._queue.waiting))
        self._queue.drop(self._queue.waiting.copy())
        return self.start()

    def _play(self, song_id: str) -> None:
        # A file that cannot be played is an error here, and then MPD goes on to the next.
        with suppress(mpd.CommandError):
            self._client.playid(song_id)

    def _fill(self, current_id: str | None, supposing: tuple[Track, bool] | None) -> None:
        self._pass_over_deleted()
        for attempt in range(_MOST_REFUSALS):
            if self._first_is_queued and self._first not in [e.track for e in self._queue.waiting]:
                self._first = None
            tracks = [self._first] if self._first else []
            tracks += self._radio.choices(AHEAD - len(tracks), supposing)
            refused = self._queue.hold(tracks, current_id)
            self._first_is_queued = True
            if not refused:
                return
            if not attempt:
                self._say(f"MPD cannot play {refused.path}. If it is new, run: mpc update")
            self._radio.pass_over(refused.id)

    def _pass_over_deleted(self) -> None:
        self._radio.pass_over(*(track.id for track in self._queue.deleted()))

    def _announce(self, hearing: Hearing, early: bool) -> None:
        entry = next(iter(self._queue.waiting), None)
        news = (hearing.song_id, entry.track.id) if entry else "used up"
        status = self._client.status()
        if news == self._announced or status.get("songid") != hearing.song_id:
            return
        self._announced = news
        if entry is None:
            self._say(f"Nothing is left to play. {self._radio.shortage()}")
            return
        if status.get("nextsongid") not in (entry.song_id, hearing.song_id):
            when = "After the songs that you queued"
        elif early and hearing.track and not self._radio.verdict(hearing.track):
            when = "Next, if you skip"
        else:
            when = "Next"
        why = "the seed" if entry.track == self._first else self._radio.why(entry.track)
        self._say(f"{when}: {entry.track.name}{f' ({why})' if why else ''}")
