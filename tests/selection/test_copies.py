from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import canberra

from segue.methods import method_named
from segue.selection import copies
from segue.selection.copies import Copies, differences
from segue.track import Track
from tests.music import RATE, Samples

BARE = Track(id=1, path=Path("a"), duration=200)
SONG = replace(BARE, artist="A", title="Song")
tolerance = partial(copies.tolerance, method_named("facets"))


def test_the_difference_is_canberras():
    a, b = np.random.default_rng(0).normal(size=(2, 50))
    assert differences(a, b) == pytest.approx(canberra(a, b) / 50, rel=1e-5)
    assert differences(np.pad(a, 50), np.pad(b, 50)) == pytest.approx(differences(a, b))


def test_even_two_takes_of_white_noise_are_different_recordings():
    takes = np.random.default_rng(0).normal(0, 0.1, (3, 30 * RATE))
    summaries = [method_named("facets").describe(Samples(take)).summary for take in takes]
    assert min(differences(a, b) for a, b in combinations(summaries, 2)) > tolerance(BARE, BARE)


def test_tags_and_lengths_are_evidence():
    reissue = replace(SONG, artist="A feat. B", title="SONG - 2011 Remaster", duration=208)
    assert tolerance(SONG, reissue) > tolerance(BARE, BARE) > 0
    assert tolerance(SONG, replace(SONG, title="Song (Instrumental)")) < tolerance(BARE, BARE)
    assert 0 < tolerance(SONG, replace(SONG, title="Another")) < tolerance(BARE, BARE)
    assert tolerance(BARE, replace(BARE, duration=208)) == 0
    assert tolerance(SONG, replace(SONG, duration=260)) == 0


def test_the_memory_is_bounded(scanned):
    memory, tracks = Copies(scanned._store, scanned._indexes.get("facets"), 3), scanned.tracks()
    for track in tracks[:5]:
        memory.add(track)
    assert [track for track in tracks if memory.holds(track)] == tracks[2:5]
