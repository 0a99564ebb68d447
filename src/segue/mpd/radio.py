"""The radio in MPD, steered by the ordinary buttons of any client, through restarts."""

import logging
import math
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.errors import SeedError
from segue.jobs import JobReport, JobRunner
from segue.mpd.client import CommandError, Fields, LostError, MpdClient, MpdError, connect
from segue.mpd.monitor import PlaybackMonitor, PlaybackProgress, stopped_on_error
from segue.mpd.queue import AHEAD, Claim, MpdQueue, OutdatedError, SavedQueue, TakenOverError
from segue.mpd.songs import Songs, music_folder
from segue.mpd.stickers import has_stickers, read_stickers
from segue.radio.manager import SessionManager
from segue.radio.session import Session
from segue.reports import Tell
from segue.selection.filters import FILTERS
from segue.selection.seeds import resolve
from segue.store.sessions import Progress
from segue.track import Seed, Track

_LOOK_SECONDS = 0.5
_FIRST_LOOK_SECONDS = 0.05
_RETRY_SECONDS = 0.5
_MOST_REFUSALS = 50
_MOST_SILENT = 10
"""A failed output can race through songs. After so many without a sound, no more are queued."""

_LOOKS_TO_STOP = 3
"""At the end of its queue, MPD shows an ordinary stop for a moment."""

_REFRESH_SECONDS = 30

_log = logging.getLogger(__name__)


class Rescanner:
    """Scans what has been added to the library and lies in MPD's music folder, as a job."""

    def __init__(self, indexes: IndexCache, folder: Path, say: Tell) -> None:
        self._folder, self._say = folder, say
        self._outcomes: SimpleQueue[str] = SimpleQueue()
        self._runner = JobRunner(indexes.store.folder)
        self._scans = self._runner.queue("follow_mpd")
        self._scans.listeners.append(self._on_report)

    def request(self) -> None:
        """Ask for a scan. Requests that come during one are all met by one more."""
        self._scans.submit(music_folder=str(self._folder))

    def has_finished(self) -> bool:
        """Return whether a scan has ended since the last call, and say what it found."""
        lines = [self._outcomes.get() for _ in range(self._outcomes.qsize())]
        for line in filter(None, lines):
            self._say(line)
        return bool(lines)

    def close(self) -> None:
        """Stop any scan that is under way. It keeps what it has."""
        self._runner.close()

    def _on_report(self, report: JobReport) -> None:
        if "error" in report:
            self._outcomes.put(f"Could not scan MPD's new music: {report['error']}")
        elif "counts" in report:
            found = ", ".join(f"{n:,} {kind}" for kind, n in report["counts"].items() if n)
            self._outcomes.put(found and f"Followed MPD's update: {found}.")


class Player:
    """Keeps a radio playing in MPD.

    `options` are those of `Library.listen`. With no seed, the song that plays is the seed.
    A stopped MPD is started if there is a seed, a filter or a stored station, unless told to
    `wait`. A radio that plays in the same MPD is taken over from.
    """

    def __init__(
        self,
        indexes: IndexCache,
        sessions: SessionManager,
        seeds: Sequence[Seed],
        tell: Tell,
        *,
        music_dir: Path | None = None,
        wait: bool = False,
        unlike: Sequence[Seed] = (),
        environment: Mapping[str, str] = os.environ,
        **options: Any,
    ) -> None:
        self._indexes, self._store, self._sessions = indexes, indexes.store, sessions
        self._tell, self._options = tell, options
        self._music_dir, self._wait, self._environment = music_dir, wait, environment
        self._seeds, self._unlike = seeds, unlike
        # A bad seed is refused before MPD is touched.
        named = [resolve(self._store, seed).anchors for seed in (*seeds, *unlike)]
        self._openers = named[0] if seeds else []
        self._first: Track | None = None
        self._judged: dict[int, Progress] = {}
        """The tracks that get a verdict if MPD is found playing one, and what was heard of each."""

        self._last_seen = -math.inf
        self._saved_queue = SavedQueue(self._store, options.get("station"))
        self._claim = Claim()
        self._stopping = False
        self.session: Session | None = None

    def run(self) -> None:
        """Play until `stop`, or until another radio starts. Then take the waiting songs out."""
        store, station = self._store, self._options.get("station")
        self._sessions.check(**self._options)
        client = connect(self._environment)
        try:
            self._songs = Songs(store, music_folder(client, store, self._music_dir))
            self._read_stickers(client)
            if self._seeds or (station and self._sessions.has_station(station)):
                self._start_session(self._seeds)
            self._rescanner = Rescanner(self._indexes, self._songs.folder, self._tell)
            with closing(self._rescanner):
                self._play(client)
        except LostError as error:
            raise MpdError(f"Lost MPD: {error}.") from error
        finally:
            client.close()

    def stop(self) -> None:
        """Make `run` return soon. It may be called from another thread, or a signal handler."""
        self._stopping = True

    def _read_stickers(self, client: MpdClient) -> None:
        """Read the stickers on a connection of their own, since the radio can do without them."""
        if has_stickers(client):
            try:
                with closing(connect(self._environment)) as own:
                    read_stickers(own, self._songs, self._store)
            except MpdError as error:
                self._tell(f"Could not read MPD's stickers: {error}")

    def _play(self, client: MpdClient) -> None:
        queue, updated = MpdQueue(client, self._songs), None
        while True:
            try:
                self._take_mpd(client, queue, is_back=updated is not None)
                before, updated = updated, client.run("stats").get("db_update", "")
                if before not in (None, updated):
                    self._rescanner.request()
                self._follow(client, queue)
                self._remove_waiting(queue)
                break
            except TakenOverError as error:
                if error.may_remove_songs:
                    self._remove_waiting(queue)
                self._tell("Another radio has taken over this MPD.")
                break
            except LostError as error:
                _log.info("Lost the connection to MPD: %s", error)
                self._tell("Lost MPD. Waiting for it to come back.")
            finally:
                client.close()
            if not (again := self._reconnect()):
                return
            client, self._wait, self._first = again, True, None
        if self.session:
            self._sessions.end(self.session.id)

    def _take_mpd(self, client: MpdClient, queue: MpdQueue, *, is_back: bool) -> None:
        if is_back:
            self._claim.renew(client)
        else:
            if self._claim.make(client):
                self._tell("Took over from the radio that was playing in this MPD.")
            earlier = self._saved_queue.read()
            queue.waiting = earlier.waiting
            if not self._seeds:  # To leave a song for a new seed says nothing of the song.
                self._judged, self._last_seen = earlier.own, earlier.time
        queue.reconnect(client)

    def _remove_waiting(self, queue: MpdQueue) -> None:
        queue.drop(queue.waiting.copy())
        self._save(queue, self.session.track if self.session else None, is_last=True)

    def _save(self, queue: MpdQueue, current: Track | None, *, is_last: bool = False) -> None:
        track_id = current.id if current else 0
        progress = self._judged.get(track_id, Progress())
        self._saved_queue.write(queue.waiting, track_id, progress, is_last=is_last)

    def _reconnect(self) -> MpdClient | None:
        is_first = True
        while not self._stopping:
            time.sleep(_RETRY_SECONDS)
            with suppress(LostError):
                client = connect(self._environment, log_absence=is_first)
                self._tell("MPD is back.")
                return client
            is_first = False
        return None

    def _follow(self, client: MpdClient, queue: MpdQueue) -> None:
        if not (session := self.session or self._session_from_song(client)):
            return
        monitor = PlaybackMonitor(client, self._songs, queue, session, self._tell)
        planner = Planner(client, queue, session, self._tell, self._first)
        monitor.join(*self._look(client), self._judged, max(0, time.time() - self._last_seen))
        if not monitor.progress and self._wait:
            self._tell("Waiting for a song to play in MPD.")
        elif not monitor.progress:
            planner.start()
        while not self._stopping:
            status, song, now = self._look(client)
            monitor.look(status, song, now)
            progress = monitor.progress
            if self._rescanner.has_finished():
                session.refresh(self._songs.out_of_reach() | queue.unwanted)
                planner.plan_again()
            planner.look(progress, status, now)
            current = progress.track if progress else None
            self._judged = {current.id: progress.at(now)} if progress and current else {}
            self._last_seen = time.time()
            self._save(queue, current)
            unproven = progress and progress.playing and not progress.sounded
            self._idle(client, _FIRST_LOOK_SECONDS if unproven else _LOOK_SECONDS)

    def _session_from_song(self, client: MpdClient) -> Session | None:
        tried: str | None = ""
        while not self._stopping:
            status, song, _ = self._look(client)
            playing = song["file"] if song and status["state"] != "stop" else None
            if playing != tried:
                tried = playing
                if playing and self._start_from(song):
                    return self.session
                if self._has_filters() and (playing or not self._wait):
                    self._start_session([])
                    return self.session
                self._tell("Waiting for a song to play in MPD.")
            self._rescanner.has_finished()
            self._idle(client, _LOOK_SECONDS)
        return None

    def _has_filters(self) -> bool:
        names = [name for name, option in FILTERS.items() if option.is_criterion]
        return any(self._options.get(name) not in (None, False, [], ()) for name in names)

    def _start_from(self, song: Fields) -> bool:
        path = self._songs.folder / song["file"]
        if not (seed := self._songs.track(song) or (os.path.isfile(path) and path)):
            self._tell(f"{song['file']} is not in the library.")
            return False
        try:
            self._start_session([seed])
        except SeedError as error:
            self._tell(str(error))
        return self.session is not None

    def _start_session(self, seeds: Sequence[Seed]) -> None:
        session = self._sessions.start(seeds, unlike=self._unlike, **self._options)
        session.pass_over(*self._songs.out_of_reach())
        openers = (t for t in self._openers if t.id and session.verdict(t) == "seed")
        self._first = next(openers, None)
        self._judged = {self._first.id: Progress()} if self._first else {}
        self.session = session

    def _look(self, client: MpdClient) -> tuple[Fields, Fields, float]:
        return *self._claim.look(client), time.monotonic()

    def _idle(self, client: MpdClient, seconds: float) -> None:
        if "database" in client.wait(seconds):
            self._rescanner.request()


class Planner:
    """Keeps the radio's best tracks waiting, behind the track `first` until that has played."""

    def __init__(
        self,
        client: MpdClient,
        queue: MpdQueue,
        session: Session,
        tell: Tell,
        first: Track | None,
    ) -> None:
        self._client, self._queue, self._session, self._tell = client, queue, session, tell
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
            self._tell_once(
                "silent", "MPD played none of the last songs. Check its log and its output."
            )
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
        """Queue the songs for the verdict that leaving now would give.

        MPD starts the next song before anyone can hear of a verdict.
        """
        if self._first and progress.track and progress.track.id == self._first.id:
            self._first = None
        early = self._session.would_skip(progress.at(now).heard) and not progress.picked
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
            refused = self._queue.set_waiting(tracks, current_id)
            self._first_is_queued = True
            if not refused:
                return
            if not attempt:
                self._tell(f"MPD cannot play {refused.path}. {self._queue.songs.advice(refused)}")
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
            self._tell_once((progress.song_id, entry.track.id), line)

    def _tell_used_up(self) -> None:
        self._tell_once("used up", f"Nothing is left to play. {self._session.shortage()}")

    def _tell_once(self, subject: object, line: str) -> None:
        if subject != self._announced:
            self._announced = subject
            self._tell(line)
