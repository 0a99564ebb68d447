"""Deciding what waits in MPD's queue."""

from collections.abc import Callable
from contextlib import suppress

from segue.mpd.client import CommandError, Fields, MpdClient
from segue.mpd.monitor import PlaybackProgress, stopped_on_error
from segue.mpd.queue import AHEAD, MpdQueue, OutdatedError
from segue.radio.session import Session
from segue.track import Track

_MOST_REFUSALS = 50
_MOST_SILENT = 10
"""A failed output can race through songs. After so many without a sound, no more are queued."""

_LOOKS_TO_STOP = 3
"""At the end of its queue, MPD shows an ordinary stop for a moment."""

_REFRESH_SECONDS = 30


class Planner:
    """It keeps the radio's best tracks waiting, behind the track `first` until that has played."""

    def __init__(
        self,
        client: MpdClient,
        queue: MpdQueue,
        session: Session,
        say: Callable[[str], None],
        first: Track | None,
    ) -> None:
        self._client, self._queue, self._session, self._say = client, queue, session, say
        self._first, self._first_is_queued = first, False
        self._planned_for: object = None
        self._announced: object = None
        self._silent: set[str] = set()
        self._stopped_looks = _LOOKS_TO_STOP

    def look(self, progress: PlaybackProgress | None, status: Fields, now: float) -> None:
        self._stopped_looks = self._stopped_looks + 1 if status["state"] == "stop" else 0
        if progress and progress.ever_sounded:
            self._silent.clear()
        elif progress:
            self._silent.add(progress.song_id)
        if len(self._silent) > _MOST_SILENT:
            self._tell("silent", "MPD played none of the last songs. Check its log and its output.")
        elif progress:
            self._plan(progress, status, now)
        elif 0 < self._stopped_looks <= _LOOKS_TO_STOP:
            self._restart(status)

    def plan_again(self) -> None:
        self._planned_for = None

    def start(self) -> None:
        """Fill the queue of an MPD that is stopped, and play."""
        with suppress(OutdatedError):
            self._fill(None, after_skip=False)
        if self._queue.waiting:
            self._play(self._queue.waiting[0].song_id)
        else:
            self._tell_used_up()

    def _plan(self, progress: PlaybackProgress, status: Fields, now: float) -> None:
        """MPD starts the next song before anyone can hear of a verdict.

        So the song that waits is chosen for the verdict that leaving now would give.
        """
        if self._first and progress.track and progress.track.id == self._first.id:
            self._first = None
        early = self._session.would_skip(progress.heard(now)) and not progress.picked
        song = progress.song_id, progress.sounded, early
        situation = song, status["playlist"], status["random"], now // _REFRESH_SECONDS
        if situation != self._planned_for:
            self._planned_for = situation
            with suppress(OutdatedError):
                self._fill(progress.song_id, after_skip=early)
                self._announce(progress, early)

    def _restart(self, status: Fields) -> None:
        """Go on if MPD stopped by itself: its songs were broken, or skipped in a flash."""
        self._pass_over_deleted()
        if not self._queue.waiting or ("songid" in status and not stopped_on_error(status)):
            return
        if "nextsongid" in status:
            self._play(status["nextsongid"])
        else:
            self._session.pass_over(*(entry.track.id for entry in self._queue.waiting))
            self._queue.drop(self._queue.waiting.copy())
            self.start()

    def _play(self, song_id: str) -> None:
        self._stopped_looks = 0
        self._silent.add(song_id)
        # A file that cannot be played is an error here, and then MPD goes on to the next.
        with suppress(CommandError):
            self._client.run("playid", song_id)

    def _fill(self, current_id: str | None, *, after_skip: bool) -> None:
        self._pass_over_deleted()
        for attempt in range(_MOST_REFUSALS):
            if self._first_is_queued and self._first not in [e.track for e in self._queue.waiting]:
                self._first = None
            tracks = [self._first] if self._first else []
            tracks += self._session.upcoming(AHEAD - len(tracks), after_skip=after_skip)
            refused = self._queue.hold(tracks, current_id)
            self._first_is_queued = True
            if not refused:
                return
            if not attempt:
                self._say(f"MPD cannot play {refused.path}. {self._queue.songs.advice(refused)}")
            self._session.pass_over(refused.id)

    def _pass_over_deleted(self) -> None:
        self._session.pass_over(*(track.id for track in self._queue.deleted()))

    def _announce(self, progress: PlaybackProgress, early: bool) -> None:
        status = self._client.run("status")
        if not self._queue.waiting:
            self._tell_used_up()
        elif status.get("songid") == progress.song_id:
            entry, when = self._queue.waiting[0], "Next"
            if status.get("nextsongid") not in (entry.song_id, progress.song_id):
                when = "After the songs that you queued"
            elif early and progress.track and not self._session.verdict(progress.track):
                when = "Next, if you skip"
            why = "the seed" if entry.track == self._first else self._session.why(entry.track)
            line = f"{when}: {entry.track.name}{f' ({why})' if why else ''}"
            self._tell((progress.song_id, entry.track.id), line)

    def _tell_used_up(self) -> None:
        self._tell("used up", f"Nothing is left to play. {self._session.shortage()}")

    def _tell(self, news: object, line: str) -> None:
        if news != self._announced:
            self._announced = news
            self._say(line)
