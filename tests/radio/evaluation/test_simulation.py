"""Simulated listeners, and the skips that they count."""

import numpy as np
import pytest

from segue.radio.evaluation import simulation
from segue.radio.evaluation.labels import Label, Labels
from segue.radio.evaluation.simulation import (
    Mood,
    Simulation,
    Skips,
    Trial,
    by_genre,
    by_mood,
    changing,
    fickle,
    one_facet,
    play,
    run_trials,
    tabulated,
)
from segue.radio.strategies import strategy_named
from tests.indexes import clustered, index_of

ROWS = np.arange(2029)
INDEX = index_of(np.c_[ROWS, ROWS * 2 % 2029])
LABELS = Labels(ROWS // 1000, ROWS, ["a", "b", "small"], np.c_[ROWS, ROWS].astype(float))


@pytest.mark.parametrize("listener", [by_genre, fickle, changing])
def test_a_small_genre_gives_no_seeds(listener):
    assert listener(INDEX, LABELS, 2010) == []


def test_the_fickle_listener_refuses_15_percent_of_the_genre():
    (first,), (second,) = fickle(INDEX, LABELS, 0), fickle(INDEX, LABELS, 1)
    assert (first.wanted == (ROWS < 1000)).all()
    assert not first.accepted[1000:].any()
    assert first.accepted.sum() == pytest.approx(850, abs=35)
    assert (first.accepted != second.accepted).any()


def test_the_mood_listener_accepts_the_nearest_fifth():
    (mood,) = by_mood(INDEX, LABELS, 1000)
    assert list(ROWS[mood.accepted]) == list(range(1000 - 202, 1000 + 203))


def test_the_changing_listener_turns_to_another_large_genre_after_ten():
    for seed in range(20):
        before, after = changing(INDEX, LABELS, seed)
        assert (before.length, after.length) == (9, 10)
        assert (before.accepted == (ROWS < 1000)).all()
        assert (after.accepted == (ROWS // 1000 == 1)).all()


def test_the_facet_listener_goes_round_the_features():
    for seed in (0, 1):
        (mood,) = one_facet(INDEX, LABELS, seed)
        assert (mood.accepted == (INDEX.points[:, seed] < 405)).all()
    assert one_facet(index_of(ROWS), LABELS, 0) == []


TABLE_1 = {"CL": 320, "EL": 115, "JB": 26, "MP": 45, "RP": 101, "WO": 122}


def labels_of(genres, artists=None):
    artists = [None] * len(genres) if artists is None else map(str, artists)
    return Labels.of([Label(str(g), artist) for g, artist in zip(genres, artists, strict=True)])


def test_random_choice_on_the_papers_genres(monkeypatch):
    monkeypatch.setattr(simulation, "REPETITIONS", 30)  # The standard error of the ASM is 0.4.
    genres = np.repeat([*TABLE_1], [*TABLE_1.values()])
    skips = Simulation(index_of(np.arange(729)), labels_of(genres)).skips("random")
    expected = {genre: 19 * (729 - n) / n for genre, n in TABLE_1.items() if genre != "JB"}
    assert skips.means == pytest.approx(expected, rel=0.02)
    assert skips.asm == pytest.approx(125.4, abs=1)
    # The paper's Table 2 counts the 19 accepted songs too.
    assert (skips.asm + 19, skips.msm + 19) == pytest.approx((144.4, 143.5), abs=1.5)


def test_each_genre_counts_alike_whatever_its_size():
    skips = Skips.of({"a": [[0, 0], [1, 3], [8, 6]], "b": [[10, 20]]})
    assert skips == Skips({"a": 3, "b": 15}, {"a": 2, "b": 15}, asm=9, msm=8.5)


@pytest.mark.parametrize("strategy", ["fixed", "s1"])
def test_only_unwanted_tracks_count_and_a_mood_ends_when_it_is_met(strategy):
    index, rows = index_of(np.arange(20) ** 2), np.arange(20)
    # Row 2 is skipped on a whim, 4 and 6 are accepted, and then 9; 1, 3, 5, 7 and 8 count.
    moods = [Mood(rows % 2 == 0, (rows % 2 == 0) & (rows != 2), 2), Mood(rows > 8, rows > 8, 1)]
    assert play(strategy_named(strategy)(index, 0), 0, moods, rows == 0) == 5


def test_a_session_ends_when_the_tracks_run_out():
    index, rows = index_of(np.arange(5)), np.arange(5)
    assert play(strategy_named("s2")(index, 0), 0, [Mood(rows < 2, rows < 2)], rows == 0) == 3


def test_leaving_out_the_seeds_artist():
    # Two artists share a genre, and five tracks of another lie between them.
    points = np.r_[np.zeros(20), np.ones(5), np.full(20, 2)]
    index, labels = index_of(points), labels_of(points % 2, points)
    assert Simulation(index, labels).skips("fixed").means == {"0.0": 5}
    assert Simulation(index, labels, other_artists=False).skips("fixed").means == {"0.0": 0}


def test_a_seed_needs_19_tracks_that_may_follow_it():
    index, labels = index_of(np.arange(40)), labels_of([0] * 40, [0] * 22 + [1] * 18)
    ticks, trial = [], Trial(Simulation(index, labels), "s2")
    results = run_trials(
        [trial, trial, trial._replace(listener="mood")], lambda *t: ticks.append(t)
    )
    assert results == {trial: Skips({"0": 0}, {"0": 0}, 0, 0)}
    assert ticks == [(done, 80) for done in range(1, 81)]
    assert Simulation(index, labels_of([0] * 40, [0] * 40)).skips("s2") is None


def test_a_large_collection_is_sampled_with_its_labels(monkeypatch):
    monkeypatch.setattr(simulation, "MOST_TRACKS", 80)
    genres = np.arange(200) // 100
    sample = Simulation(index_of(genres), labels_of(genres))
    assert len(sample.index) == 80
    assert sample.skips("fixed").means == {"0": 0, "1": 0}


@pytest.mark.parametrize("strategy", ["gp", "s2:1,1,1,2"])
def test_a_table_of_distances_plays_like_the_index_itself(strategy):
    groups = np.arange(90) % 3
    index = clustered(groups, spread=2.5)
    skips = [
        [
            play(strategy_named(strategy)(each, 0), seed, [Mood(*[groups == 0] * 2)], groups < 0)
            for seed in (0, 3, 6)
        ]
        for each in (index, tabulated(index))
    ]
    assert skips[0] == skips[1] != [0, 0, 0]


def test_the_default_beats_s2_and_s2_the_fixed_list():
    groups = np.arange(90) % 3
    made = Simulation(clustered(groups, spread=2.5), labels_of(groups))
    default, s2, fixed = (made.skips(name, "changing").asm for name in ("gp", "s2", "fixed"))
    assert default < s2 < fixed
