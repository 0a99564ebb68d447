from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.playlists.mixes.clusters import centres_of
from segue.playlists.mixes.daily import DUE, draws, turns
from segue.playlists.mixes.names import distinct, name_of
from segue.track import Track
from tests.indexes import clustered

IDS = np.arange(1, 6001)


def test_draws_are_splitmix64():
    # The reference implementation's first outputs from the seed 0.
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [draws([0], stream)[0] for stream in range(3)] == [(x >> 11) / 2**53 for x in expected]


@given(st.dates(max_value=date(9999, 12, 30)))
def test_a_third_is_due_and_none_two_days_running(day):
    today, tomorrow = turns(IDS, day) < DUE, turns(IDS, day + timedelta(1)) < DUE
    assert today.mean() == pytest.approx(DUE, abs=0.03)
    assert not (today & tomorrow).any()


def test_k_means_finds_groups_of_any_size():
    groups = np.repeat(range(4), [200, 60, 30, 20])
    points = clustered(groups, spread=0.5).points
    labels = (points @ centres_of(points, 4, points[:0]).T).argmax(axis=1)
    assert len(set(zip(groups, labels, strict=True))) == len(set(labels)) == 4


def test_k_means_takes_points_that_are_all_the_same():
    points = np.tile(np.float32([0.6, 0.8]), (9, 1))
    assert centres_of(points, 3, points[:0]) == pytest.approx(points[:3])


def tracks(n, path="/music/a.mp3", **values):
    return [Track(id=1, path=Path(path), duration=60, **values)] * n


@pytest.mark.parametrize(
    ("seeds", "name"),
    [
        (
            tracks(3, artist="Evans feat. Hall", genre="Jazz")
            + tracks(2, artist="Baker", genre="jazz; Other")
            + tracks(4, artist="Unknown Artist", genre="Soul")
            + tracks(1, genre="Polka"),
            "Jazz & Soul: Evans, Baker",
        ),
        (tracks(4, words=["female vocals", "folk", "acoustic"]), "Acoustic Folk"),
        (tracks(4, genre="Bebop", words=["jazz", "piano"]), "Piano Bebop"),
        (tracks(4, "/music/CD1/Dub/Live/1.mp3", energy=0.6), "Lively: Dub"),
        (tracks(2, energy=0.2, tempo=68) + tracks(2, energy=0.3, tempo=91), "Calm, 70-90 bpm"),
        (tracks(4), "Mix 1"),
    ],
)
def test_names(seeds, name):
    assert distinct(name_of(seeds, seeds, "", [Path("/music")]).text, 1, []) == name


def test_names_differ_and_last_while_they_fit():
    seeds = tracks(3, artist="Ann", genre="Pop") + tracks(2, artist="Bob", genre="Pop")
    assert name_of(seeds, seeds, "", []) == ("Pop: Ann, Bob", ["Ann", "Bob"])
    assert name_of(seeds, seeds, "Rock: Cy, Bob, Ann", []).text == "Pop: Bob, Ann"
    assert distinct("Pop", 2, ["POP"]) == "Pop (2)"
