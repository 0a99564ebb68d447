"""Telling a session what began in MPD, and how much of it was heard."""

from collections import deque
from collections.abc import Callable, Collection

from segue.library.types import Session
from segue.mpd.client import Client, Fields
from segue.mpd.radio.progress import PlaybackProgress
from segue.mpd.radio.queue import KEPT_BEHIND, Queue
from segue.mpd.songs import Songs
from segue.track import Track


class PlaybackMonitor:
    """It lasts for one connection, since MPD gives its songs new ids when it restarts."""

    def __init__(
        self,
        client: Client,
        songs: Songs,
        queue: Queue,
        session: Session,
        say: Callable[[str], None],
    ) -> None:
        self._client, self._songs, self._queue = client, songs, queue
        self._session, self._say = session, say
        self.progress: PlaybackProgress | None = None
        self._way: deque[str] = deque(maxlen=KEPT_BEHIND)
        """The songs that led here, which Previous goes back through."""

        self._seen: set[str] = set()
        self._looked = 0.0
        self._just_skipped: Track | None = None

    def join(
        self, status: Fields, song: Fields, now: float, judged: Collection[int], unseen: float
    ) -> None:
        """Begin in the middle of a song. It gets a verdict only if its track is among `judged`.

        It can have played for `unseen` seconds at most.
        """
        self._looked = now
        if song and status["state"] != "stop":
            own = self._queue.begin(song["id"])
            if track := own or self._songs.track(song):
                self._session.play(track)
            is_judged = own or (track and track.id in judged)
            self._arrive(status, now, track if is_judged else None, unseen)
            self._say(f"Playing: {track.name if track else song['file']}")

    def look(self, status: Fields, song: Fields, now: float) -> None:
        old, unseen, self._looked = self.progress, now - self._looked, now
        if old and old.goes_on(status):
            old.update(status, now)
            if old.track and old.sounded and old.picked:
                old.picked, self._just_skipped = False, None
                self._session.accept(old.track)
                self._say(f"Your pick: {old.track.name}")
            if old.track and old.looped:
                old.looped = False
                self._report(old.track, old.heard(now), skipped=False)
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
            self._report(old.track, old.heard(left_at), skipped=skipped)

    def _report(self, track: Track, heard: float, *, skipped: bool) -> None:
        earlier = self._session.verdict(track)
        verdict = self._session.leave(track, heard, skipped=skipped)
        if verdict == "skipped":
            self._just_skipped = track
        if verdict and verdict != earlier:
            self._say(f"{verdict.capitalize()}: {track.name}")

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
        self._say(f"Playing: {track.name if track else song['file']}{f' ({why})' if why else ''}")

    def _arrive(
        self, status: Fields, now: float, track: Track | None, unseen: float
    ) -> PlaybackProgress:
        if track:
            self._session.play(track)
        else:
            self._session.interrupt()
        self.progress = PlaybackProgress(status, now, track, unseen)
        self._way.append(status["songid"])
        self._seen.add(status["songid"])
        return self.progress

    def _is_previous(self, old: PlaybackProgress, status: Fields) -> bool:
        if status["songid"] == old.next_id:
            return False
        if status["random"] == "1":
            return len(self._way) > 1 and self._way[-2] == status["songid"]
        left = self._client.song(old.song_id)
        return left is not None and int(left["pos"]) - 1 == int(status["song"])

    def _go_back(self, old: PlaybackProgress, track: Track | None) -> None:
        for _ in range(min(2, len(self._way))):
            self._way.pop()
        if track and self._just_skipped and track.id == self._just_skipped.id:
            self._session.undo()
            self._queue.wait_again(old.song_id)
            self._say(f"Skip taken back: {track.name}")
        self._just_skipped = None
