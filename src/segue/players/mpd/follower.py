"""Turning what happens in MPD into verdicts."""

from collections import deque
from collections.abc import Callable

from segue.players.mpd.connection import Client, Fields
from segue.players.mpd.hearing import Hearing
from segue.players.mpd.queue import KEPT_BEHIND, Queue
from segue.players.mpd.songs import Songs
from segue.radio.live import Radio
from segue.track import Track


class Follower:
    """It lasts for one connection, since MPD gives its songs new ids when it restarts."""

    def __init__(
        self, client: Client, songs: Songs, queue: Queue, radio: Radio, say: Callable[[str], None]
    ) -> None:
        self._client, self._songs, self._queue = client, songs, queue
        self._radio, self._say = radio, say
        self.hearing: Hearing | None = None
        self._way: deque[str] = deque(maxlen=KEPT_BEHIND)
        """The songs that led here, which Previous goes back through."""

        self._seen: set[str] = set()
        self._heard_out: set[int] = set()
        self._just_skipped: Track | None = None

    def join(self, status: Fields, song: Fields, now: float, judged: Track | None) -> None:
        """Begin in the middle of a song. It gets a verdict only if it is the track `judged`."""
        if song and status["state"] != "stop":
            own = self._queue.begin(song["id"])
            if track := own or self._songs.track(song):
                self._radio.play(track)
            self._arrive(status, now, own or (track if track == judged else None))
            self._say(f"Playing: {track.name if track else song['file']}")

    def look(self, status: Fields, song: Fields, now: float) -> None:
        old = self.hearing
        if old and old.goes_on(status):
            old.update(status, now)
            if old.track and old.sounded and old.picked:
                old.picked, self._just_skipped = False, None
                self._radio.accept(old.track)
                self._say(f"Your pick: {old.track.name}")
            if old.track and old.looped:
                self._judge(old.track, liked=True)
            return
        back = bool(old and song and self._is_previous(old, status))
        if old and not back:
            self._leave(old, status, now)
        self.hearing = None
        if song and status["state"] != "stop":
            self._begin(old, status, song, now, back=back)

    def _leave(self, old: Hearing, status: Fields, now: float) -> None:
        verdict = old.verdict(status, now)
        replaced = status.get("songid") != old.next_id and not self._client.song(old.song_id)
        self._just_skipped = None
        if old.track and not old.ever_sounded:
            self._radio.pass_over(old.track.id)
        elif old.track and verdict and not (replaced and verdict == "skipped"):
            self._judge(old.track, liked=verdict == "accepted")

    def _judge(self, track: Track, *, liked: bool) -> None:
        # Passing a second time through a track that was heard out says nothing new.
        if track.id in self._heard_out:
            return
        if liked:
            self._radio.accept(track)
            self._heard_out.add(track.id)
        else:
            self._radio.skip(track)
            self._just_skipped = track
        self._say(f"{'Accepted' if liked else 'Skipped'}: {track.name}")

    def _begin(
        self, old: Hearing | None, status: Fields, song: Fields, now: float, *, back: bool
    ) -> None:
        song_id, waiting = song["id"], [entry.song_id for entry in self._queue.waiting]
        if song_id in waiting[1:]:
            # MPD could not play the one before, or the listener did not want it to.
            self._radio.pass_over(self._queue.waiting[0].track.id)
            self._queue.drop(self._queue.waiting[:1])
        own = self._queue.begin(song_id)
        track = own or self._songs.track(song)
        in_turn = old is not None and old.next_id == song_id
        picked = not (own or back or (in_turn and song_id in self._seen))
        if back and old:
            self._go_back(old, track)
        if track:
            self._radio.play(track)
        self._arrive(status, now, track).picked = picked
        why = self._radio.why(own) if own else None if track else "not in the library"
        self._say(f"Playing: {track.name if track else song['file']}{f' ({why})' if why else ''}")

    def _arrive(self, status: Fields, now: float, track: Track | None) -> Hearing:
        self.hearing = Hearing(status, now, track)
        self._way.append(status["songid"])
        self._seen.add(status["songid"])
        return self.hearing

    def _is_previous(self, old: Hearing, status: Fields) -> bool:
        if status["songid"] == old.next_id:
            return False
        if status["random"] == "1":
            return len(self._way) > 1 and self._way[-2] == status["songid"]
        left = self._client.song(old.song_id)
        return left is not None and int(left["pos"]) - 1 == int(status["song"])

    def _go_back(self, old: Hearing, track: Track | None) -> None:
        for _ in range(min(2, len(self._way))):
            self._way.pop()
        if track and self._just_skipped and track.id == self._just_skipped.id:
            self._radio.undo()
            self._queue.wait_again(old.song_id)
            self._say(f"Skip taken back: {track.name}")
        self._just_skipped = None
