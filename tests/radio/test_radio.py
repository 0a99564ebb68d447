import threading
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue import Library
from segue.errors import InputError
from segue.radio.strategies import STRATEGIES
from tests.music import song, write
from tests.stations import own_music, verdicts, write_song


def drain(radio):
    return list(iter(radio.next, None))


def listen(radio, genre, n):
    """Play as a listener who likes one genre, and return the genres that were played."""
    played = []
    for _ in range(n):
        track = radio.next()
        (radio.accept if track.genre == genre else radio.skip)(track)
        played.append(track.genre)
    return played


def test_it_stays_with_a_seed_that_the_listener_likes(library):
    assert listen(library.radio("organ 0"), "organ", 7) == ["organ"] * 7


def test_skips_lead_it_elsewhere_sooner_than_a_fixed_list(library):
    learning = listen(library.radio("organ 0"), "dance", 12)
    fixed = listen(library.radio("organ 0", strategy="fixed"), "dance", 12)
    assert learning.index("dance") < 7 <= fixed.count("organ")
    assert learning.count("dance") > fixed.count("dance")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_track_plays_once_and_then_it_says_so(library, strategy):
    radio = library.radio("organ 0", strategy=strategy)
    listen(radio, "organ", 23)
    assert sorted(step.track.id for step in radio.trail()) == sorted(t.id for t in library.tracks())
    assert radio.next() is None
    assert radio.shortage()


def test_peeking_changes_nothing(library):
    radio, twin = library.radio("organ 0"), library.radio("organ 0")
    for _ in range(5):
        choices = radio.choices(3)
        assert len(set(choices)) == 3
        assert choices[0] == radio.peek() == radio.next() == twin.next()


@pytest.mark.parametrize("liked", [True, False])
def test_supposing_foretells_a_verdict_without_giving_it(library, liked):
    radio, twin = library.radio("organ 0"), library.radio("organ 0")
    track = library.track("dance 1")
    radio.play(track)
    twin.play(track)
    foretold = radio.choices(22, supposing=(track, liked))
    assert radio.choices(22) == twin.choices(22) != foretold
    (twin.accept if liked else twin.skip)(track)
    assert twin.choices(22) == foretold


def test_no_verdict_is_neutral(library):
    radio = library.radio("organ 0")
    assert radio.choices(10) == [radio.next() for _ in range(10)]


def test_several_seeds_all_get_played_to(library):
    radio = library.radio(["organ 0", "dance 0"])
    for _ in range(6):
        radio.accept(radio.next())
    assert {step.track.genre for step in radio.trail()[2:]} == {"organ", "dance"}


@pytest.mark.parametrize("genre", ["dance", "plucked"])
def test_it_stays_away_from_a_track(library, genre):
    tracks = drain(library.radio("organ 0", unlike=f"{genre} 0"))
    assert [track.genre for track in tracks[-7:]] == [genre] * 7
    assert len(tracks) == 22


def test_a_seed_from_outside_the_library(library, tmp_path):
    radio = library.radio(write(tmp_path / "new.flac", song("dance", 99)), history=True)
    assert radio.why(track := radio.next()).closest.path.name == "new.flac"
    assert track.genre == "dance"


def test_undo_takes_back_a_skip_and_the_track_that_followed(library):
    radio = library.radio("organ 0")
    track = radio.next()
    before = radio.choices(22)
    radio.skip(track)
    assert radio.choices(22) != before
    radio.next()
    assert radio.undo() == track
    assert radio.choices(22) == before
    assert verdicts(radio.trail()) == [("organ 0", "seed"), (track.title, None)]
    assert radio.undo() is None


def test_a_changed_verdict_replaces_the_old_one(library):
    radio, twin = library.radio("organ 0"), library.radio("organ 0")
    radio.accept("dance 1")
    radio.skip("dance 1")
    twin.skip("dance 1")
    assert radio.choices(22) == twin.choices(22)


def test_a_seed_stays_a_seed(library):
    radio = library.radio("organ 0")
    radio.more_like("dance 0")
    radio.accept("dance 0")
    radio.skip("organ 0")
    assert verdicts(radio.trail()) == [("organ 0", "seed"), ("dance 0", "seed")]


ACTIONS = ["accept", "skip", "more_like", "less_like", "never"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 23)), max_size=8))
def test_undoing_every_verdict_restores_the_radio(library, actions):
    tracks, radio = library.tracks(), library.radio("organ 0", history=True)
    before = radio.choices(23), library.history(), []
    for action, index in actions:
        getattr(radio, action)(tracks[index])
    assert list(iter(radio.undo, None)) == [tracks[index] for _, index in reversed(actions)]
    assert (radio.choices(23), library.history(), library.never_tracks()) == before


def test_why_names_the_closest_accepted_track(library):
    radio = library.radio("organ 0")
    radio.accept("dance 0")
    radio.skip("dance 1")
    reason = radio.why("dance 2")
    [match] = [m for m in library.similar("dance 2", 23) if m.track.title == "dance 0"]
    assert reason.closest == match.track
    assert reason.similarity == pytest.approx(match.similarity, abs=1e-5)
    assert str(reason) == f"sounds like dance band 0 - dance 0, most in {reason.facet}"
    assert reason.facet in match.facets
    assert library.radio("organ 0").why("organ 0") is None


def test_never_holds_for_running_radios_and_can_be_taken_back(library):
    radio = library.radio("organ 0")
    track = radio.peek()
    library.radio("dance 0").never(track)
    assert track not in radio.choices(23)
    assert track not in drain(library.radio("organ 0"))
    library.never(track, False)
    assert radio.next() == track


def test_filters_apply(library):
    assert {t.genre for t in drain(library.radio("organ 0", genre="dance"))} == {"dance"}


def test_artists_are_spaced_and_copies_left_out(library, tmp_path):
    for number in range(20, 24):
        write_song(tmp_path / "more", "organ", number, artist="One")
    write(tmp_path / "more/copy.mp3", song("organ", 1), artist="organ band 1", title="organ 1")
    library.add([tmp_path / "more"], jobs=1)
    tracks = drain(library.radio("organ 20"))
    places = [-1] + [place for place, track in enumerate(tracks) if track.artist == "One"]
    assert len(places) == 4
    assert all(later - earlier > 3 for earlier, later in pairwise(places))
    assert [track.title for track in tracks].count("organ 1") == 1


def test_a_bare_radio_stores_nothing_and_owes_nothing_to_others(library):
    first = drain(library.radio("organ 0"))
    assert library.history() == []
    listen(library.radio("organ 0", history=True), "dance", 5)
    assert drain(library.radio("organ 0")) == first


def test_players_hold_back_the_last_day_until_nothing_else_is_left(library, database):
    earlier = library.radio("organ 0", history=True)
    heard = {earlier.next() for _ in range(3)}
    assert set(library.radio("organ 0", history=True).choices(23)[-3:]) == heard
    database.rows("UPDATE plays SET time = time - 25 * 3600")
    assert set(library.radio("organ 0", history=True).choices(3)) == heard


def test_tracks_that_go_meanwhile_are_not_played(library, analysed, tmp_path):
    music = own_music(library, analysed, tmp_path / "music")
    radio = library.radio("organ 0", station="s")
    playing = radio.next()
    forgotten, lost, *rest = radio.choices(22)
    for track in (playing, forgotten):
        track.path.unlink()
        library.forget(track)
    lost.path.unlink()
    library.add([music], jobs=1)
    radio.skip(playing)
    assert set(drain(radio)) == set(rest)


def test_it_takes_in_new_tracks_and_keeps_what_it_learned(library, tmp_path, monkeypatch):
    monkeypatch.setattr("segue.radio.radio._SECONDS_A_TRACK", 0)
    radio = library.radio("organ 0")
    radio.skip("dance 0")
    before = radio.choices(30)
    library.add([write_song(tmp_path / "more", "organ", 50)], jobs=1)
    after = [track.title for track in radio.choices(30)]
    assert after.index("organ 50") < 8
    assert sorted(after) == sorted([*(track.title for track in before), "organ 50"])


def test_it_keeps_its_fit_until_nothing_else_is_left(library, tmp_path, monkeypatch):
    monkeypatch.setattr("segue.radio.radio._SECONDS_A_TRACK", 0)
    radio = library.radio("organ 0")
    before = radio.choices(30)
    library.add([write_song(tmp_path / "more", "organ", n) for n in range(50, 56)], jobs=1)
    tracks = drain(radio)
    assert tracks[:23] == before
    assert len(tracks) == 29


def test_threads_that_share_a_radio_never_get_the_same_track(library):
    radio, played = library.radio("organ 0", station="shared"), []

    def work():
        for track in iter(radio.next, None):
            played.append(track.id)
            radio.skip(track)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(played) == len(set(played)) == library.stations()[0].skipped == 23


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"station": "new"}, "no station"),
        ({"seed": "organ 0", "station": " "}, "1 to 100"),
        ({"seed": "organ 0", "unlike": "organ 0"}, "both"),
        ({"seed": "organ 0", "strategy": "psychic", "station": "new"}, "no strategy"),
    ],
)
def test_bad_requests_are_refused_and_leave_nothing(library, arguments, message):
    with pytest.raises(InputError, match=message):
        library.radio(**arguments)
    assert library.stations() == library.history() == []


def test_it_plays_while_a_scan_is_under_way(analysed, tmp_path):
    radios, played = [], []

    def step(done, total):
        if not radios:
            radios.append(library.radio("organ 0", station="early"))
        if track := radios[0].next():
            radios[0].accept(track)
            played.append(track.id)

    with Library(tmp_path / "filling") as library:
        library.add([analysed / "music/organ"], jobs=1)
        library.add([analysed / "music"], jobs=1, progress=step)
        assert played
        played += [track.id for track in drain(radios[0])]
    assert len(played) == len(set(played)) == 23


@pytest.mark.parametrize("genre", ["dance", "plucked"])
def test_less_like_steers_away_for_good_and_can_be_undone(library, genre):
    radio = library.radio("organ 0", station="s")
    before = radio.choices(23)
    radio.less_like(f"{genre} 0")
    radio.accept(f"{genre} 0")
    for each in (radio, library.radio(station="s")):
        assert [track.genre for track in each.choices(23)[-7:]] == [genre] * 7
        assert verdicts(each.trail())[1:] == [(f"{genre} 0", "unlike")]
    radio.undo(), radio.undo()
    assert radio.choices(23) == before


@pytest.mark.parametrize("strategy", ["gp", "s2", "fixed"])
def test_it_takes_weights_and_a_station_keeps_them(library, strategy):
    weights = {"timbre": 0, "texture": 0, "harmony": 0}
    by_rhythm = [match.track for match in library.similar("dance 1", 23, weights=weights)]
    library.radio("dance 1", strategy=strategy, weights=weights, station="s")
    radio = library.radio(station="s")
    assert radio.choices(23)[16:] == by_rhythm[16:] != library.radio("dance 1").choices(23)[16:]
    assert radio.peek() == by_rhythm[0]
    assert {radio.why(track).facet for track in by_rhythm} == {"rhythm"}


def test_a_set_is_a_seed(library, analysed):
    radio = library.radio(analysed / "music/dance", unlike=["artist:organ band 1", "dance 7"])
    assert verdicts(radio.trail()) == [
        ("organ 1", "unlike"),
        ("dance 7", "unlike"),
        *((f"dance {number}", "seed") for number in range(7)),
    ]


def test_a_step_ranks_once_and_reads_the_store_once(library, monkeypatch):
    radio, calls = library.radio("organ 0"), []
    radio.skip(radio.next())
    for owner, name in [
        (radio._preferences.strategy, "costs"),
        (library._store.tracks, "copies_of_each"),
    ]:
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, f=real: calls.append(f.__name__) or f(*a))
    assert radio.next()
    assert calls == ["costs", "copies_of_each"]
