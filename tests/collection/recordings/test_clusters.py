from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import canberra

from segue.analysis.methods import method_named
from segue.collection.recordings.clusters import (
    NEIGHBOURS,
    _exact,
    difference,
    neighbours,
    tolerance,
)
from segue.track import Track
from tests.indexes import Cosine, clustered, index_of
from tests.music import RATE, Samples

FACETS = method_named("facets")
BARE = Track(id=1, path=Path("01.mp3"), duration=200)
SONG = replace(BARE, artist="A", title="Song")


def test_the_difference_is_canberras():
    a, b = np.random.default_rng(0).normal(size=(2, 50))
    assert difference(FACETS, a, b) == pytest.approx(canberra(a, b) / 50, rel=1e-5)
    assert difference(FACETS, np.pad(a, 50), np.pad(b, 50)) == pytest.approx(canberra(a, b) / 50)


def test_even_two_takes_of_white_noise_are_different_recordings():
    takes = np.random.default_rng(0).normal(0, 0.1, (3, 30 * RATE))
    summaries = [FACETS.describe(Samples(take)).summary for take in takes]
    assert min(difference(FACETS, *two) for two in combinations(summaries, 2)) > tolerance(
        BARE, BARE
    )


def test_tags_and_lengths_are_evidence():
    assert tolerance(SONG, SONG) > tolerance(BARE, BARE) > 0
    assert 0 < tolerance(SONG, replace(SONG, title="Another")) < tolerance(BARE, BARE)
    assert tolerance(BARE, replace(BARE, duration=208)) == 0
    assert tolerance(SONG, replace(SONG, duration=260)) == 0


@pytest.mark.parametrize(
    "title",
    [
        "SONG - 2011 Remaster",
        "Song (Remastered Version)",
        "Song [Explicit]",
        "Song (Album Version)",
        "Song (Bonus Track)",
        "Song (feat. B)",
        "Song (Original Mix)",
    ],
)
def test_a_reissue_may_be_a_copy(title):
    reissue = replace(SONG, artist="A feat. B", title=title, duration=208)
    assert tolerance(SONG, reissue) == tolerance(SONG, SONG)


@pytest.mark.parametrize(
    "title",
    [
        "Song (Instrumental Bonus Track)",
        "Song (Instrumental, 2011 Remaster)",
        "Song (Clean)",
        "Song - Live",
        "Song [Edited]",
        "Song (Live, feat. B)",
        "Song Instrumental",
        "song_karaoke",
        "Song (Radio Edit)",
        "Song (Remastered Mono Version)",
        "Song (A Cappella)",
        "Song (Acapella)",
    ],
)
def test_another_version_never_is(title):
    assert tolerance(SONG, replace(SONG, title=title)) == 0
    assert tolerance(SONG, replace(BARE, path=Path(f"{title}.mp3"))) == 0
    assert tolerance(BARE, replace(SONG, title=title)) > 0  # A bare number says nothing.


def test_speech_must_have_the_same_name_too():
    chapter = replace(BARE, speech=0.9)
    assert tolerance(chapter, replace(chapter, path=Path("02.mp3"))) == 0
    assert tolerance(chapter, replace(chapter, path=Path("01.m4a"))) > 0


@pytest.mark.parametrize("new", [20, 300])
def test_planted_pairs_are_found_among_thousands(new):
    points = clustered(np.arange(3000) % 30, size=64).points
    copies = points[:new] + np.random.default_rng(0).normal(0, 0.02, (new, 64))
    copies /= np.linalg.norm(copies, axis=1, keepdims=True)
    pairs = neighbours(index_of([*points, *copies], Cosine()), 3000 + np.arange(new))
    assert {(row, 3000 + row) for row in range(new)} <= set(map(tuple, pairs.tolist()))
    assert len(pairs) <= NEIGHBOURS * new


@pytest.mark.parametrize("name", ["Take That - Song", "Clean Bandit - Song", "Song - Little Mix"])
def test_an_artist_in_a_files_name_is_no_version(name):
    assert tolerance(replace(SONG, artist="Little Mix"), replace(BARE, path=Path(f"{name}.mp3")))


@given(st.integers(0, 99), st.integers(1, 12), st.sampled_from([0, 0.1, 1]))
def test_one_pass_finds_the_neighbours_that_a_pass_for_each_would(seed, new, spread):
    index = clustered(np.arange(20_000) % 7, spread, seed=seed)
    rows = np.random.default_rng(seed).choice(len(index), new, replace=False)
    for row, found in zip(rows, _exact(index, rows), strict=True):
        distances = index.distances(index.points[row])
        assert len(set(found)) == NEIGHBOURS + 1
        np.testing.assert_allclose(distances[found], np.sort(distances)[: len(found)], atol=1e-6)
