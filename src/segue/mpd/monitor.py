"""Telling a session what began in MPD, and which stretches of it sounded.

MPD reports a skip, a natural end and a broken file alike, so its position is followed by a clock.
"""

import logging
import math
from collections import deque
from collections.abc import Mapping, Sequence

from segue.mpd.client import Fields, MpdClient
from segue.mpd.queue import KEPT_BEHIND, MpdQueue
from segue.mpd.songs import Songs
from segue.radio.session import Session
from segue.radio.verdicts import Stretch, merged, seconds_heard, stretches_of
from segue.reports import Tell
from segue.store.sessions import Progress
from segue.track import Track

_SLACK = 0.5
"""By how many seconds MPD's count may differ from the clock, since outputs take sound in blocks."""

PACED_SECONDS = 0.1
"""How long a song must keep to the clock: an output that races is slow too as a song starts."""

_log = logging.getLogger(__name__)


def stopped_on_error(status: Fields) -> bool:
    """Whether MPD has stopped at a file that it cannot play. It does so only after a seek."""
    return status["state"] == "stop" and str(status.get("error")).startswith("Failed to decode")


class PlaybackProgress:
    """One stay on a song of the queue. Times are those of a monotonic clock.

    Of the part that had played when it was first seen, at most `unseen` seconds count as heard.
    `earlier` is what sounded of it before a restart or an undo.
    """

    def __init__(
        self,
        status: Fields,
        now: float,
        track: Track | None,
        unseen: float,
        earlier: Sequence[Stretch] = (),
    ) -> None:
        self.song_id = status["songid"]
        self.track = track
        self.sounded = False
        """Whether it has played at the pace of the clock. A broken file or output never does."""

        self.ever_sounded = False
        """The same, but a stop or an error does not clear it."""

        self.picked = False
        """Whether the listener chose it, and it has yet to get its yes for that."""

        self.looped = False
        self._earlier = earlier
        self._stretches = merged([(max(0, _elapsed(status) - unseen), _elapsed(status))])
        self._paced_since = math.inf
        # MPD goes on showing an error until a client clears it.
        self._old_error = status.get("error")
        self._status, self._time = status, now

    @property
    def next_id(self) -> str | None:
        return self._status.get("nextsongid")

    @property
    def playing(self) -> bool:
        return self._status["state"] == "play"

    def goes_on(self, status: Fields) -> bool:
        broke = self._has_new_error(status) or (self.playing and not self.sounded)
        return status.get("songid") == self.song_id and not (broke and stopped_on_error(status))

    def update(self, status: Fields, now: float) -> None:
        if self._may_be_the_next_song(status, now):
            return
        if "error" not in status:
            self._old_error = None
        advance = _elapsed(status) - _elapsed(self._status)
        if status["state"] == "stop" or self._has_new_error(status):
            self.sounded, self._paced_since = False, math.inf
        elif advance > now - self._time + _SLACK:
            self._stretches = self._stretches_with(self._played_since(now))
            self._paced_since = math.inf
        elif advance < 0:
            self._stretches = self._stretches_with(self._played_since(now))
            self.looped = self.sounded and self._reaches_end(now)
        elif self.playing and advance:
            self._stretches = self._stretches_with(advance)
            self._paced_since = min(self._paced_since, now)
            if now - self._paced_since >= PACED_SECONDS:
                self.sounded = self.ever_sounded = True
        self._status, self._time = status, now

    def at(self, now: float) -> Progress:
        """Return the position and what has been heard."""
        played = self._played_since(now)
        own = self._stretches_with(played) if self.ever_sounded else ()
        stretches = merged([*self._earlier, *own])
        return Progress(_elapsed(self._status) + played, seconds_heard(stretches), stretches)

    def left_at(self, status: Fields, now: float) -> float:
        """Return when the song was over, given the first status with another."""
        return max(self._time, now - _elapsed(status))

    def was_cut_short(self, status: Fields, left_at: float) -> bool:
        """Whether it was left while it played or paused, and did not end, break or stop."""
        return self.sounded and not (self._has_new_error(status) or self._reaches_end(left_at))

    def _stretches_with(self, seconds: float) -> tuple[Stretch, ...]:
        """Return the stretches with one more, that begins at the last look."""
        start = _elapsed(self._status)
        return merged([*self._stretches, (start, start + seconds)])

    def _may_be_the_next_song(self, status: Fields, now: float) -> bool:
        """Whether the position may be the next song's, which MPD shows a moment before its id."""
        is_at_start = _elapsed(status) < min(self._margin(), _elapsed(self._status))
        return status["state"] == "play" and is_at_start and self._reaches_end(now)

    def _has_new_error(self, status: Fields) -> bool:
        return status.get("error") not in (None, self._old_error)

    def _played_since(self, now: float) -> float:
        """Return the seconds that must have sounded since the last look."""
        remaining = max(0, self._length() - _elapsed(self._status))
        return min(now - self._time, remaining) if self.playing and self.sounded else 0

    def _reaches_end(self, now: float) -> bool:
        return _elapsed(self._status) + self._played_since(now) + self._margin() >= self._length()

    def _margin(self) -> float:
        return _SLACK + float(self._status.get("xfade", 0))

    def _length(self) -> float:
        # MPD has no length for a chained Ogg, and a guess for an MP3 that lacks its header.
        return self.track.duration if self.track else float(self._status.get("duration", 0))


def _elapsed(status: Fields) -> float:
    return float(status.get("elapsed", 0))


class PlaybackMonitor:
    """Follows MPD from song to song, for one connection: a restart gives the songs new ids."""

    def __init__(
        self,
        client: MpdClient,
        songs: Songs,
        queue: MpdQueue,
        session: Session,
        tell: Tell,
    ) -> None:
        self._client, self._songs, self._queue = client, songs, queue
        self._session, self._tell = session, tell
        self.progress: PlaybackProgress | None = None
        self._song_path: deque[str] = deque(maxlen=KEPT_BEHIND)
        """The songs that led here, which Previous goes back through."""

        self._seen: set[str] = set()
        self._looked = 0.0
        self._just_skipped: Track | None = None

    def join(
        self,
        status: Fields,
        song: Fields,
        now: float,
        judged: Mapping[int, Progress],
        unseen: float,
    ) -> None:
        """Begin in the middle of a song. It gets a verdict only if its track is among `judged`.

        Each comes with what was last known of it, and has played at most `unseen` seconds since.
        """
        self._looked = now
        if song and status["state"] != "stop":
            own = self._queue.begin(song["id"])
            if track := own or self._songs.track(song):
                self._session.play(track)
            is_judged = own or (track and track.id in judged)
            known = judged.get(track.id, Progress()) if track else Progress()
            if (advance := _elapsed(status) - known.seconds) > -_SLACK:
                unseen = min(unseen, advance)  # It may have stood still.
            self._arrive(status, now, track if is_judged else None, unseen, known.stretches)
            self._tell(f"Playing: {track.name if track else song['file']}")

    def look(self, status: Fields, song: Fields, now: float) -> None:
        old, unseen, self._looked = self.progress, now - self._looked, now
        if old and old.goes_on(status):
            old.update(status, now)
            if old.track and old.sounded and old.picked:
                old.picked, self._just_skipped = False, None
                self._session.accept(old.track)
                self._tell(f"Your pick: {old.track.name}")
            if old.track and old.looped:
                old.looped = False
                self._report(old.track, old.at(now), skipped=False)
                self._session.play(old.track)
            return
        back = bool(old and song and self._is_previous(old, status))
        if old and not back:
            self._leave(old, status, now)
        self.progress = None
        if song and status["state"] != "stop":
            self._begin(old, status, song, now, unseen, back=back)

    def _leave(self, old: PlaybackProgress, status: Fields, now: float) -> None:
        self._just_skipped = None
        if old.track:
            left_at = old.left_at(status, now)
            replaced = status.get("songid") != old.next_id and not self._client.song(old.song_id)
            skipped = old.was_cut_short(status, left_at) and not replaced
            self._report(old.track, old.at(left_at), skipped=skipped)

    def _report(self, track: Track, progress: Progress, *, skipped: bool) -> None:
        earlier, heard = self._session.verdict(track), progress.heard
        self._session.note_progress(track, progress)  # For an undo.
        verdict = self._session.leave(track, heard, skipped=skipped)
        outcome = verdict or "no verdict"
        _log.info(
            "MPD left %s: %s, %.1f of %.1f s heard", track.name, outcome, heard, track.duration
        )
        if verdict == "skipped":
            self._just_skipped = track
        if verdict and verdict != earlier:
            self._tell(f"{verdict.capitalize()}: {track.name}")

    def _begin(
        self,
        old: PlaybackProgress | None,
        status: Fields,
        song: Fields,
        now: float,
        unseen: float,
        *,
        back: bool,
    ) -> None:
        song_id, waiting = song["id"], [entry.song_id for entry in self._queue.waiting]
        if song_id in waiting[1:]:
            # MPD could not play the one before, or the listener did not want it to.
            self._session.pass_over(self._queue.waiting[0].track.id)
            self._queue.drop(self._queue.waiting[:1])
        own = self._queue.begin(song_id)
        track = own or self._songs.track(song)
        in_turn = old is not None and old.next_id == song_id
        is_known = song_id in self._seen or song_id in self._queue.strays
        picked = not (own or back or (in_turn and is_known))
        if back and old:
            self._go_back(old, track)
        self._arrive(status, now, track, unseen).picked = picked
        why = self._session.why(own) if own else None if track else "not in the library"
        self._tell(f"Playing: {track.name if track else song['file']}{f' ({why})' if why else ''}")

    def _arrive(
        self,
        status: Fields,
        now: float,
        track: Track | None,
        unseen: float,
        earlier: Sequence[Stretch] = (),
    ) -> PlaybackProgress:
        if track:
            self._session.play(track)
            earlier = [*earlier, *stretches_of(self._session.progress)]
        else:
            self._session.interrupt()
        self.progress = PlaybackProgress(status, now, track, unseen, earlier)
        self._song_path.append(status["songid"])
        self._seen.add(status["songid"])
        return self.progress

    def _is_previous(self, old: PlaybackProgress, status: Fields) -> bool:
        if status["songid"] == old.next_id:
            return False
        if status["random"] == "1":
            return len(self._song_path) > 1 and self._song_path[-2] == status["songid"]
        left = self._client.song(old.song_id)
        return left is not None and int(left["pos"]) - 1 == int(status["song"])

    def _go_back(self, old: PlaybackProgress, track: Track | None) -> None:
        for _ in range(min(2, len(self._song_path))):
            self._song_path.pop()
        if track and self._just_skipped and track.id == self._just_skipped.id:
            self._session.undo()
            self._queue.wait_again(old.song_id)
            self._tell(f"Skip taken back: {track.name}")
        self._just_skipped = None
