"""Other audio must not spoil the fit."""

from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.facets.method import VIEWS
from segue.analysis.methods import method_named
from segue.collection.index.fits import load_index
from segue.radio.strategies.contract import typical_distance
from segue.store import Store
from segue.track import Identity, Traits

FACETS = method_named("facets")
WIDTH = sum(size for views in VIEWS.values() for size in views.values())
SONG, CHAPTER, CLIP = (200, 0.0), (900, 0.9), (3, 0.0)


def put(store, head, duration, traits, summary=b"", detail=b""):
    track_id = store.locations.new_track(Identity(head, duration, ()))
    store.descriptions.add(track_id, FACETS.descriptors, summary, detail, traits)
    return track_id


def add(store, count, kind, *, seed=0, alike=False, change=0.1, size=FACETS.sample_size):
    """Store random descriptions, or near-copies of one, and return their ids."""
    rng, (duration, speech), ids = np.random.default_rng(seed), kind, []
    centre = 10 * rng.normal(size=WIDTH) * alike
    with store.transaction():
        for _ in range(count):
            values = rng.normal(size=(4, WIDTH))
            arrays = (
                part.astype("<f2").tobytes() for part in (values[0] + centre, values[1:] * change)
            )
            traits = (
                Traits(120, 0.5, speech)
                if alike
                else Traits(rng.uniform(60, 180), rng.random(), speech)
            )
            ids.append(put(store, int(rng.integers(2**62)), duration, traits, *arrays))
        store.descriptions.trim_sample(FACETS.descriptors, size)
    return ids


def fitted_on(store):
    index = load_index(store, FACETS)
    return index.ids[index.typical_rows()].tolist()


@pytest.mark.parametrize("other", [CHAPTER, CLIP])
def test_speech_and_clips_leave_the_songs_and_the_radio_as_they_were(store, tmp_path, other):
    with closing(Store(tmp_path / "alone")) as alone:
        add(alone, 40, SONG)
        expected = load_index(alone, FACETS)
    add(store, 200, other, seed=1, alike=True, size=100)
    songs = add(store, 40, SONG, size=100)
    index = load_index(store, FACETS)
    np.testing.assert_allclose(index.points[index.rows(songs)], expected.points, atol=1e-4)
    assert typical_distance(index) == pytest.approx(typical_distance(expected), abs=1e-4)


@pytest.mark.parametrize("other", [CHAPTER, CLIP])
def test_a_library_of_little_else_is_fitted_on_what_it_has(store, other):
    everything = add(store, 80, other) + add(store, 3, SONG, seed=1)
    assert fitted_on(store) == everything


def test_a_block_of_long_near_copies_neither_fills_the_sample_nor_the_fit(store):
    add(store, 600, SONG, seed=1, alike=True, size=100)
    songs = add(store, 80, SONG, size=100)
    chosen = set(fitted_on(store))
    assert len(chosen.intersection(songs)) >= 78
    assert len(chosen.difference(songs)) <= 4


def test_loops_and_drones_do_not_fill_the_fit_however_they_differ(store):
    songs = add(store, 80, SONG)
    add(store, 200, SONG, seed=1, change=0.001)
    chosen = fitted_on(store)
    assert (chosen[:80], len(chosen)) == (songs, 84)


def test_near_copies_alone_still_give_a_fit(store):
    add(store, 100, SONG, alike=True)
    assert len(fitted_on(store)) == 100


def test_varied_music_fills_the_sample(store):
    add(store, 150, SONG, size=100)
    assert len(fitted_on(store)) == 100


def test_music_added_to_many_books_brings_a_refit(store):
    add(store, 300, CHAPTER, alike=True)
    load_index(store, FACETS)
    songs = add(store, 30, SONG, seed=1)
    assert fitted_on(store) == songs
    more = add(store, 6, SONG, seed=2)
    assert fitted_on(store) == songs
    more += add(store, 1, SONG, seed=3)
    assert fitted_on(store) == songs + more


TRAITS = st.builds(Traits, st.sampled_from([None, 90, 120]), *[st.sampled_from([0.1, 0.9])] * 2)


@given(st.lists(st.tuples(st.sampled_from([5, 50]), st.none() | TRAITS), max_size=40), st.randoms())
def test_the_sample_does_not_depend_on_the_order_of_scanning(tmp_path_factory, tracks, random):
    with closing(Store(tmp_path_factory.mktemp("library"))) as store, store.transaction():
        descriptions, samples = store.descriptions, []
        for one_by_one in (False, True):
            for head, track in random.sample(list(enumerate(tracks)), len(tracks)):
                put(store, head, *track, bytes([head]))
                if one_by_one:
                    descriptions.trim_sample(FACETS.descriptors, 9)
            descriptions.trim_sample(FACETS.descriptors, 9)
            samples.append([track.summary for track in descriptions.sample(FACETS.descriptors)])
            descriptions.drop(FACETS.descriptors)
    assert samples[0] == samples[1]
    assert len(samples[0]) == min(9, len(tracks))
