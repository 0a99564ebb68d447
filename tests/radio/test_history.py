"""A long history stays in the store, and the radio chooses as if it had read all of it."""

import random
import shutil
import time
from itertools import islice

import numpy as np
import pytest

from segue import Library
from segue.radio import history, preferences
from segue.radio.strategies import STRATEGIES
from segue.radio.strategies.gaussian import Memory
from segue.store.database import Database
from segue.store.plays import StoredPlay
from segue.store.ratings import Rating
from tests.stations import write_song


def add_plays(library, store, n, station="Long"):
    """Give a station plays of all but six tracks, which end two days ago."""
    library.radio("organ 0", station=station)
    radio_id, ids = store.radios.named(station).id, store.tracks.ids()[3:-3]
    draw, began = random.Random(n), time.time() - 2 * 24 * 3600 - 10 * n
    verdicts = draw.choices(["accepted", "skipped", None], [6, 3, 1], k=n)
    verdicts[n // 2] = "seed"
    with store.transaction():
        store.plays.save(
            StoredPlay(draw.choice(ids), at, verdict, verdict and at + 5, 5, radio_id)
            for number, verdict in enumerate(verdicts)
            for at in [began + 10 * number]
        )


def make_copies(store, *track_ids):
    members = [store.recordings.cluster(track_id)[0] for track_id in track_ids]
    label = store.recordings.new_label()
    store.recordings.save(m._replace(cluster=label, recording=label, confirmed=1) for m in members)


def listen(folder, strategy, monkeypatch):
    """Return all that is chosen in a scripted listen, with the strategy's last costs."""
    costs, chosen = [], []
    with Library(folder) as library, monkeypatch.context() as patch:
        kind = getattr(STRATEGIES[strategy], "func", STRATEGIES[strategy])
        real = kind.costs
        patch.setattr(kind, "costs", lambda self: costs.append(real(self)) or real(self))
        session = library.listen(station="Long", strategy=strategy)
        for step in "ysnuysRyysuusmy":
            track = session.advance()
            chosen.append((track, session.choices(24), session.why(track), costs[-1].tolist()))
            if step in "ys":
                session.leave(track, None, skipped=step == "s")
            elif step == "R":
                library.rewind_station("Long")
            elif step == "u":
                session.undo()
            else:
                (session.never if step == "n" else session.more_like)(track)
        return chosen, [(play.track, play.verdict) for play in session.trail()]


@pytest.mark.parametrize(("strategy", "plays"), [("gp", 1600), ("s2-adaptive", 4300)])
def test_an_archive_changes_no_choice(library, store, tmp_path, monkeypatch, strategy, plays):
    add_plays(library, store, plays)
    make_copies(store, 1, 9, 17)
    library.never("id:12")
    store.close(), library.close()
    twin = shutil.copytree(library.folder, tmp_path / "twin")
    with_archive = listen(library.folder, strategy, monkeypatch)
    monkeypatch.setattr(history, "MOST_PLAYS_LOADED", 10**6)
    assert listen(twin, strategy, monkeypatch) == with_archive


def test_a_track_whose_archived_play_is_undone_is_new_again(library, store, monkeypatch):
    monkeypatch.setattr(history, "MOST_PLAYS_LOADED", 0)
    library.radio("organ 0", station="s").accept(track := library.track("organ 1"))
    played = history.RadioHistory(store, store.radios.named("s").id)
    played.remove(played.find(track))
    played.record(track, "skipped")
    assert list(played.backwards()) == [("skipped", False), ("seed", False)]


def test_another_version_of_an_archived_song_comes_last(library, tmp_path, monkeypatch):
    live = write_song(tmp_path, "organ", 20, artist="organ band 1", title="organ 1 (Live)")
    library.add(live, jobs=1)
    radio = library.radio("organ 0", station="s", spacing=1)
    radio.accept("organ1.flac"), radio.accept("organ 2")
    monkeypatch.setattr(history, "MOST_PLAYS_LOADED", 0)
    titles = [track.title for track in library.radio(station="s").choices(30)]
    assert titles.index("organ 1 (Live)") == 21


@pytest.mark.parametrize(
    "begin",
    [
        lambda library: library.listen("dance 0").advance(),
        lambda library: library.listen(station="Long").advance(),
        lambda library: library.radio(station="Long").next(),
        lambda library: library.latest_session("player").advance(),
    ],
    ids=["a new radio", "a station's session", "a station", "a session"],
)
def test_the_rows_read_do_not_grow_with_the_history(library, store, monkeypatch, begin):
    def rows_read(plays):
        add_plays(library, store, plays)
        library.listen(station="Long", player="player")
        counts, rows = [], Database.rows

        def counting(database, *query):
            counts.append(len(found := rows(database, *query)))
            return found

        with Library(library.folder) as restarted, monkeypatch.context() as patch:
            patch.setattr(Database, "rows", counting)
            patch.setattr(Database, "each", counting)
            assert begin(restarted)
        return sum(counts)

    assert rows_read(2000) * 1.2 > rows_read(6000)


def test_past_likings_are_the_opinions_through_every_change(library, store):
    def check():
        expected = np.zeros(30, np.float32)
        for track_id, opinion in store.ratings.opinions().items():
            expected[track_id] = opinion.liking
        likings = preferences.past_likings(store, None)
        assert np.pad(likings, (0, 30 - len(likings))).tolist() == expected.tolist()

    check()
    add_plays(library, store, 200)
    check()
    make_copies(store, 2, 5, 24), make_copies(store, 7, 8)
    store.ratings.replace("one", {5: Rating(5), 7: Rating(None, 9), 11: Rating(0.5)})
    store.ratings.replace("two", {24: Rating(2), 8: Rating(None, 4), 11: Rating(None, 3)})
    check()
    first, second, *_ = store.plays.all()
    store.plays.set_verdict(first.track_id, first.time, "unlike", 1)
    store.plays.remove(second.track_id, second.time)
    store.history.hand_over(14, 15)
    library.forget("id:16")
    library.delete_station("Long")
    check()


def test_idle_radios_free_their_rows_and_choose_the_same(library, monkeypatch):
    memories, recall = [], Memory.recall
    monkeypatch.setattr(Memory, "recall", lambda self: memories.append(self) or recall(self))

    def run():
        memories.clear()
        radios = [library.radio(f"id:{number}") for number in range(1, 9)]
        for judge in ("accept", "skip", "accept"):
            for radio in radios:
                getattr(radio, judge)(radio.next())
        chosen = [radio.choices(24, (radio.peek(), False)) for radio in radios]
        return chosen, len({id(memory) for memory in memories if len(memory.rows)})

    chosen, with_rows = run()
    monkeypatch.setattr(preferences, "STRATEGY_BYTES", 0)
    assert run() == (chosen, with_rows - 5)


def test_a_plain_radio_goes_on_when_its_long_station_is_rewound(library, store):
    add_plays(library, store, 400)
    radio = library.radio(station="Long")
    library.rewind_station("Long")
    assert radio.choices(24) == library.radio(station="Long").choices(24)


@pytest.mark.parametrize("plays", [100, 400])
def test_a_plain_radio_does_not_undo_what_another_player_has_judged(library, store, plays):
    add_plays(library, store, plays)
    session = library.listen(station="Long")
    track = session.advance()
    radio = library.radio(station="Long")
    radio.peek()
    session.leave(track, None, skipped=False)
    assert radio.undo() != track
    [last] = library.history(last=1)
    assert (last.track, last.verdict) == (track, "accepted")


@pytest.mark.parametrize("seed", range(3))
def test_a_plain_radio_outlasts_all_that_others_do_to_its_long_station(library, store, seed):
    add_plays(library, store, 700)
    draw, radio = random.Random(seed), library.radio(station="Long")
    with Library(library.folder) as other:
        session = other.listen(station="Long")

        def change_verdict():
            play = draw.choice(other.history("Long"))
            other.sessions.set_verdict(play.track, play.time, draw.choice(["skipped", None]))

        steps = [
            *[lambda: (on := session.advance()) and session.leave(on, None, skipped=False)] * 3,
            session.undo,
            change_verdict,
            lambda: other.forget(f"id:{draw.choice(store.tracks.ids())}"),
            lambda: store.history.hand_over(*draw.sample(store.tracks.ids(), 2)),
        ]
        draw.shuffle(steps)
        steps += [lambda: other.rewind_station("Long"), lambda: other.delete_station("Long")]
        for step in steps:
            step()
            radio.accept(track := radio.next())
            assert (radio.trail(50)[-1].track, radio.undo()) == (track, track)
        other.end_session(session.id)
        assert None not in (radio.undo(), radio.next())


def test_a_plain_radio_does_not_repeat_a_track_that_was_skipped_in_the_history(library, store):
    add_plays(library, store, 400)
    library.rewind_station("Long")
    for play in library.history("Long"):
        library.sessions.set_verdict(play.track, play.time, "accepted")
    radio = library.radio(station="Long")
    for play in library.history("Long"):
        library.sessions.set_verdict(play.track, play.time, "skipped")
    assert len({radio.next().id for _ in range(20)}) == 20


@pytest.mark.parametrize("most_loaded", [0, 300])
def test_a_rewound_station_does_not_stick_on_a_track_that_it_once_skipped(
    library, store, monkeypatch, most_loaded
):
    monkeypatch.setattr(history, "MOST_PLAYS_LOADED", most_loaded)
    library.radio("id:1", station="s")
    radio_id = store.radios.named("s").id
    store.plays.save(
        StoredPlay(2, at, verdict, at, 5, radio_id)
        for at, verdict in [(10, "skipped"), (20, "accepted")]
    )
    library.rewind_station("s")
    played = [track.id for track in islice(iter(library.radio(station="s").next, None), 30)]
    assert sorted(played) == [1, *range(3, 25)]
