import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue import Library
from segue.analysis.methods import method_named
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import InputError, LibraryError, SeedError
from segue.radio import manager
from segue.radio.sources import SourceInfo
from segue.selection.selector import Selector
from segue.store.sessions import Sessions
from tests.music import song, write
from tests.stations import verdicts, write_song

DAY = 24 * 3600


def start(library, seed="organ 0", **options):
    session = library.listen(seed, **options)
    session.advance()
    return session


def leave(session, heard, skipped=True):
    """Leave the track that is on, which lasts 12 s, and return it."""
    track = session.track
    session.leave(track, heard, skipped=skipped)
    session.advance()
    return track


def state(session):
    return session.track, session.trail(), session.source, session.upcoming(24)


@pytest.mark.parametrize(
    ("heard", "if_skipped", "otherwise"),
    [
        (0.1, "skipped", None),
        (5.9, "skipped", None),
        (6, None, None),
        (9.5, None, None),
        (9.7, "accepted", "accepted"),
        (500, "accepted", "accepted"),
        (None, "skipped", "accepted"),
    ],
)
def test_the_verdict_goes_by_the_seconds_heard(library, heard, if_skipped, otherwise):
    session = start(library)
    assert heard is None or session.would_skip(heard) == (if_skipped == "skipped")
    leave(session, heard, skipped=True)
    leave(session, heard, skipped=False)
    stored = [(play.verdict, play.heard) for play in library.history()[1:3]]
    assert stored == [(if_skipped, heard or 0), (otherwise, heard or 0)]


def test_a_track_that_never_sounded_was_not_played_and_does_not_come_back(library):
    session = start(library)
    silent = leave(session, 0)
    assert silent not in [*(play.track for play in library.history()), *session.upcoming(24)]


def test_leaving_a_track_that_is_not_on_does_nothing(library):
    session = start(library)
    track = leave(session, 1)
    before = state(session)
    assert session.leave(track, 12, skipped=False) is None
    assert state(session) == before


def test_passing_again_through_a_track_that_was_heard_out_is_no_skip(library):
    session = start(library)
    track = leave(session, 12)
    session.play(track)
    assert not session.would_skip(1)
    leave(session, 1)
    assert session.verdict(track) == "accepted"


def test_a_track_liked_on_an_earlier_day_can_be_skipped_today(library):
    track = leave(start(library, station="s"), 12)
    session = library.listen(station="s")
    session.play(track)
    assert session.leave(track, 1, skipped=True) == session.verdict(track) == "skipped"


@pytest.mark.parametrize(("heard", "after_skip"), [(1, True), (12, False)])
def test_what_was_foreseen_plays_without_choosing_again(library, monkeypatch, heard, after_skip):
    session = start(library)
    foreseen = {each: session.upcoming(1, after_skip=each) for each in (True, False)}
    monkeypatch.delattr("segue.radio.radio.Radio.choices")
    leave(session, heard)
    assert [session.track] == foreseen[after_skip]


@pytest.mark.parametrize("heard", [0, 1, 7, 12])
@pytest.mark.parametrize("meanwhile", ["nothing", "foreseen", "foreseen and banned"])
def test_moving_on_is_leaving_and_advancing(library, database, heard, meanwhile):
    def left(session, track):
        session.leave(track, heard, skipped=True)
        session.advance()

    def moved(session, track):
        assert session.move_on(track, heard, skipped=True) == session.track != track
        session.move_on(track, heard, skipped=True)  # A double click.

    def after(step):
        session = start(library)
        track = session.track
        if meanwhile != "nothing":
            foreseen = [*session.upcoming(1), *session.upcoming(1, after_skip=True)]
        if meanwhile == "foreseen and banned":
            library.never(foreseen)
        step(session, track)
        plays = [(play.track, play.verdict, play.heard) for play in library.history()]
        result = session.track, plays, session.undo(), session.track
        library.end_session(session.id)
        database.rows("DELETE FROM plays")
        library.never(library.never_tracks(), False)
        return result

    assert after(moved) == after(left)


@pytest.mark.parametrize(
    "step",
    [
        lambda session: leave(session, 0),
        lambda session: leave(session, 1),
        lambda session: leave(session, 7),
        lambda session: leave(session, 12),
        lambda session: session.play("dance 5"),
        lambda session: (session.never(session.track), session.advance()),
    ],
    ids=["silent", "skip", "neutral", "yes", "jump", "never"],
)
def test_undo_takes_back_one_step_and_no_older_one_even_after_a_restart(library, step):
    session = start(library)
    leave(session, 12)
    before = state(session)
    step(session)
    with Library(library.folder) as restarted:
        resumed = restarted.session(session.id)
        assert resumed.undo() == before[0]
        assert state(resumed)[:3] == before[:3]
    assert library.never_tracks() == []


@pytest.mark.parametrize("step", ["never", "more_like"])
def test_undoing_a_step_on_another_track_leaves_the_one_that_is_on(library, step):
    session = start(library)
    before = state(session)
    getattr(session, step)("dance 5")
    assert session.undo().title == "dance 5"
    assert state(session) == before


def test_a_resumed_station_has_nothing_to_undo(library):
    leave(start(library, station="s"), 12)
    assert library.listen(station="s").undo() is None


def test_an_unnamed_session_survives_a_crash(library):
    script = f"""import os, segue
session = segue.Library({str(library.folder)!r}).listen("organ 0", exclude_genre="organ")
session.leave(session.advance(), 1, skipped=True)
print(session.id, session.advance().id, flush=True)
os.kill(os.getpid(), 9)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL
    session_id, track_id = done.stdout.split()
    session = library.session(session_id)
    assert session.track.id == int(track_id)
    assert [play.verdict for play in session.trail()] == ["seed", "skipped", None]
    assert {track.genre for track in session.upcoming(24)} == {"dance", "plucked"}


def test_a_seed_from_outside_the_library_outlasts_a_restart_but_makes_no_station(library, tmp_path):
    session = start(library, seed := write(tmp_path / "new.flac", song("dance", 99)))
    with Library(library.folder) as restarted:
        assert restarted.session(session.id).why(session.track).closest.path == seed
    with pytest.raises(SeedError, match="segue add"):
        session.keep_as("s")
    seed.unlink()
    with Library(library.folder) as restarted:
        assert restarted.session(session.id).upcoming(1)


def test_naming_copies_nothing_and_empties_nothing(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = start(library, exclude_folder="dance", weights={"rhythm": 2})
    leave(session, 12)
    session.never(banned := session.track)
    plays = library.history()
    session.keep_as("Evening")
    assert library.history("evening") == library.history() == plays
    assert session.undo() == banned
    assert library.never_tracks() == []

    monkeypatch.chdir(library.folder)
    resumed, plays = library.listen(station="evening"), library.history("evening")
    resumed.keep_as("Night")
    [station] = library.stations()
    assert resumed.source == session.source == SourceInfo("radio", "Night", "Night", station.id)
    assert (library.history("night"), station.settings["weights"]) == (plays, {"rhythm": 2})
    assert "dance" not in {track.genre for track in library.radio(station="night").choices(24)}


def test_a_name_that_is_taken_is_refused(library):
    library.radio("dance 0", station="One")
    with pytest.raises(InputError, match="already"):
        start(library).keep_as("ONE")
    assert verdicts(library.history("one")) == [("dance 0", "seed")]


def test_two_players_on_one_station_each_have_their_own_track(library):
    first, second = start(library, station="s"), start(library, (), station="s")
    track = second.track
    leave(first, 1)
    library.end_session(first.id)
    assert (library.session(first.id), library.session(second.id).track) == (None, track)


def test_players_on_one_station_learn_together_and_undo_alone(library):
    first, second = start(library, station="s"), start(library, (), station="s")
    skipped, halfway = leave(first, 1), leave(second, 7)
    assert second.verdict(skipped) == "skipped"
    assert len({skipped, halfway, first.track, second.track}) == 4
    library.listen(skipped, station="s")
    assert first.undo() == skipped
    assert [(play.track, play.verdict) for play in library.history()[1:]] == [
        (skipped, "seed"),
        (halfway, None),
        (second.track, None),
    ]


def test_it_follows_a_rewind_and_undo_still_stores_verdicts(library):
    session = start(library, station="s")
    liked, skipped, on = leave(session, 12), leave(session, 1), session.track
    library.rewind_station("s")
    assert {liked, skipped, on} & set(session.upcoming(24)) == {liked}
    assert session.undo() == skipped
    leave(session, 1)
    assert library.stations()[0].skipped == 1


def test_it_goes_on_when_the_track_that_is_on_is_forgotten(library):
    session = start(library)
    liked = leave(session, 12)
    library.forget(gone := session.track)
    assert session.track is None
    assert session.advance() not in (None, gone)
    assert session.undo() == liked


def test_only_seeds_that_played_are_held_back_and_kept_apart(library, tmp_path):
    library.add(write_song(tmp_path, "organ", 20, artist="organ band 0"), jobs=1)
    session = library.listen([f"organ{number}.flac" for number in range(6)])
    session.play("organ0.flac")
    assert "organ 20" not in [track.title for track in session.upcoming(3)]
    titles = [track.title for track in library.listen("organ7.flac").upcoming(24)]
    assert (titles[-1], "organ 1" in titles[:8]) == ("organ 0", True)


def test_nothing_slow_happens_while_the_store_is_locked(library, tmp_path, monkeypatch):
    calls = set()

    def watch(owner, name):
        real = getattr(owner, name)

        def watched(*arguments, **keywords):
            with closing(sqlite3.connect(library.folder / "library.sqlite", timeout=0)) as other:
                other.execute("BEGIN IMMEDIATE")  # Raises if the store is locked.
            calls.add(name)
            return real(*arguments, **keywords)

        monkeypatch.setattr(owner, name, watched)

    library.radio("organ 0").next()
    slow = {
        "describe": method_named("facets"),
        "distances": EmbeddingIndex,
        "get": IndexCache,
        "__init__": Selector,
    }
    for name, owner in slow.items():
        watch(owner, name)
    seed, guest = (write(tmp_path / f"{n}.flac", song("dance", n)) for n in (98, 99))
    session = start(library, seed, weights={"rhythm": 2})
    session.upcoming(1)
    session.move_on(session.track, 12, skipped=False)
    session.undo()
    session.play(guest)
    session.never(session.peek())
    start(library, station="s", stay_in_genre=True).more_like("dance 0")
    library.radio(station="s").undo()
    assert calls == slow.keys()


def test_resuming_one_session_holds_up_no_other(library, monkeypatch):
    slow, quick = start(library).id, start(library).id
    is_loading, may_finish, get = threading.Event(), threading.Event(), IndexCache.get

    def held_up(*arguments):
        is_loading.set()
        assert may_finish.wait(60)
        return get(*arguments)

    with Library(library.folder) as restarted, ThreadPoolExecutor(3) as pool:
        loaded = restarted.session(quick)
        monkeypatch.setattr(IndexCache, "get", held_up)
        resumed = [pool.submit(restarted.session, slow) for _ in range(2)]
        assert is_loading.wait(60)
        assert restarted.session(quick) is loaded
        may_finish.set()
        assert resumed[0].result() is resumed[1].result()


def test_a_radio_that_cannot_start_stores_nothing(library):
    for begin in (library.listen, library.radio):
        with pytest.raises(InputError, match="no facet"):
            begin("organ 0", station="s", weights={"smell": 2})
    assert (library.stations(), library.history()) == ([], [])


def test_sessions_expire_and_their_plays_and_stations_stay(library, database, monkeypatch):
    unnamed, named, lively = start(library), start(library, station="s"), start(library)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 29 * DAY)
    leave(lively, 12)
    plays = library.history()
    monkeypatch.setattr(time, "time", lambda: now + 31 * DAY)
    library.listen("dance 0")
    assert [library.session(each.id) for each in (unnamed, named, lively)] == [None, None, lively]
    assert library.history()[:-1] == plays
    assert len(library.history("s")) == 2
    assert database.value("SELECT count(*) FROM radios") == 3


def test_a_session_that_was_dropped_from_memory_goes_on(library, monkeypatch):
    monkeypatch.setattr(manager, "MOST_LOADED", 1)
    with Library(library.folder) as small:
        session = start(small)
        start(small)
        resumed = small.session(session.id)
        assert resumed is not session
        assert state(resumed)[:3] == state(session)[:3]


def test_another_process_may_move_it_on(library):
    session = start(library)
    with Library(library.folder) as other:
        leave(elsewhere := other.session(session.id), 1)
        assert session.leave(elsewhere.trail()[1].track, 12, skipped=False) is None
        assert state(session)[:2] == (elsewhere.track, elsewhere.trail())


def test_a_step_that_could_not_be_stored_did_not_happen(library, monkeypatch):
    session = start(library)
    before = state(session)[:3]

    def fail(*_, **__):
        raise LibraryError("full")

    with monkeypatch.context() as patch:
        patch.setattr(Sessions, "update", fail)
        with pytest.raises(LibraryError):
            leave(session, 1)
    assert state(session)[:3] == before


STEPS = {
    "skip": lambda session: leave(session, 1),
    "neutral": lambda session: leave(session, 7),
    "yes": lambda session: leave(session, 12),
    "more": lambda session: session.more_like(session.track),
    "never": lambda session: (session.never(session.track), session.advance()),
    "undo": lambda session: session.undo(),
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), st.booleans()), max_size=10))
def test_restarts_and_looking_ahead_change_nothing(analysed, steps):
    def played(disturbed):
        with tempfile.TemporaryDirectory() as scratch:
            library = Library(shutil.copytree(analysed / "library", Path(scratch, "library")))
            session = start(library)
            for step, restart in steps:
                if disturbed and restart:
                    library.close()
                    session = (library := Library(library.folder)).session(session.id)
                if disturbed:
                    session.upcoming(3), session.upcoming(1, after_skip=True)
                STEPS[step](session)
            with library:
                return verdicts(library.history()), library.never_tracks(), session.track

    assert played(disturbed=True) == played(disturbed=False)
