"""The `facets` method, from songs to distances, and its anchors."""

import subprocess
import sys

import av
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.facets import method
from segue.analysis.facets.method import Facets
from tests.music import RATE, STYLES, Samples, song, write

FACETS = Facets()
SONGS = [(style, seed) for style in STYLES for seed in range(4)]
TIME = np.arange(12 * RATE) / RATE


def describe(samples, rate=RATE):
    return FACETS.describe(Samples(samples, rate))


def points_of(fit, tracks):
    return FACETS.project(fit, np.array([track.summary for track in tracks]))


def distances(sample, tracks):
    fit = FACETS.fit(sample)
    points = points_of(fit, tracks)
    return np.array([FACETS.distances(fit, point, points) for point in points])


def encoded(path, samples, **options):
    with av.open(str(write(path, samples, **options))) as file:
        mono = av.AudioResampler("flt", "mono", RATE)
        frames = [part for frame in file.decode(audio=0) for part in mono.resample(frame)]
    return describe(np.concatenate([frame.to_ndarray()[0] for frame in frames]))


@pytest.fixture(scope="module")
def songs():
    return [song(*which, seconds=45) for which in SONGS]


@pytest.fixture(scope="module")
def tracks(songs):
    return [describe(samples) for samples in songs]


def test_descriptions_are_small_and_repeat(songs, tracks):
    again = describe(songs[0])
    assert again.summary.dtype == again.detail.dtype == FACETS.dtype
    assert again.summary.nbytes < 3100
    assert np.array_equal(again.summary, tracks[0].summary)
    assert np.array_equal(again.detail, tracks[0].detail)


def test_songs_of_one_style_are_nearest(tracks):
    nearest = distances(tracks, tracks).argsort(axis=1)[:, :4]
    assert (nearest // 4 == np.arange(12)[:, None] // 4).all()


COPIES = {
    "quiet": lambda x, folder: describe(x / 1000),
    "offset": lambda x, folder: describe(x + 0.3),
    "22 kHz": lambda x, folder: describe(soxr.resample(x, RATE, 22050), 22050),
    "8 kHz": lambda x, folder: describe(soxr.resample(x, RATE, 8000), 8000),
    "late start": lambda x, folder: describe(np.pad(x, (2 * RATE, 0))),
    "cut start": lambda x, folder: describe(x[3 * RATE :]),
    "8 bits": lambda x, folder: encoded(folder / "a.wav", x, codec="pcm_u8"),
    "mp3": lambda x, folder: encoded(folder / "a.mp3", x),
    "opus": lambda x, folder: encoded(folder / "a.opus", x),
}


@pytest.mark.parametrize("change", COPIES)
@pytest.mark.parametrize("original", [0, 5, 10])
def test_a_copy_is_clearly_nearest_to_its_original(songs, tracks, change, original, tmp_path):
    row = distances(tracks, [*tracks, COPIES[change](songs[original], tmp_path)])[-1, :-1]
    assert row[original] < 0.5 * np.delete(row, original).min()


@pytest.mark.parametrize(
    "samples",
    [
        song(seconds=1),
        song(seconds=3),
        np.sin(2 * np.pi * 1000 * TIME),
        np.sin(2 * np.pi * 12000 * TIME),
        np.sign(np.sin(2 * np.pi * 5 * TIME)),
        np.arange(len(TIME)) % (3 * RATE) == 100,
        np.linspace(-1, 1, len(TIME)),
        song() * 30000,
    ],
    ids=["1 s", "jingle", "tone", "whistle", "square", "clicks", "ramp", "too loud"],
)
@pytest.mark.filterwarnings("error")
def test_odd_sounds_give_finite_results(samples, tracks):
    odd = describe(samples)
    assert np.isfinite(odd.summary).all()
    assert np.isfinite(odd.detail).all()
    for sample in ([odd], [odd, *tracks]):
        row = distances(sample, [odd, *tracks])[0]
        assert row[0] < 1e-5 < row[1:].min()


@given(st.lists(st.integers(0, 11), min_size=1, max_size=8))
def test_any_sample_gives_unit_vectors_that_tell_all_tracks_apart(tracks, chosen):
    fit = FACETS.fit([tracks[i] for i in chosen])
    points = points_of(fit, tracks)
    assert points.dtype == np.float32
    assert points.shape == (12, 128)
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1, atol=1e-5)
    apart = (1 - points @ points.T) / 2
    style = np.arange(12) // 4
    assert apart[~np.eye(12, dtype=bool)].min() > 1e-3
    assert apart[style == style[:, None]].mean() < apart[style != style[:, None]].mean()


def test_two_different_tracks_are_neither_alike_nor_opposite(tracks):
    pair = [tracks[0], tracks[8]]
    assert distances(pair, pair)[0, 1] == pytest.approx(0.5, abs=0.1)


def test_copies_stay_alike_in_a_library_of_nothing_else(songs, tracks, tmp_path):
    pair = [tracks[5], encoded(tmp_path / "a.mp3", songs[5])]
    assert distances(pair, pair)[0, 1] < 0.05


def test_the_distance_is_the_weighted_mean_of_the_facets(tracks):
    fit = FACETS.fit(tracks)
    points = points_of(fit, tracks)
    overall, facets = (f(fit, points[0], points) for f in (FACETS.distances, FACETS.compare))
    assert facets.shape == (len(FACETS.features), 12)
    assert overall.dtype == facets.dtype == np.float32
    np.testing.assert_allclose(overall, (1 - points @ points[0]) / 2, atol=1e-6)
    np.testing.assert_allclose(np.average(facets, 0, [2, 1, 1, 1]), overall, atol=1e-6)
    np.testing.assert_allclose(FACETS.similarity(overall), 1 - overall)


def test_the_fit_repeats_and_rows_do_not_depend_on_each_other(tracks):
    fit, again = FACETS.fit(tracks), FACETS.fit(tracks)
    assert all(np.array_equal(fit[name], again[name]) for name in fit)
    alone = np.vstack([points_of(fit, [track]) for track in tracks])
    np.testing.assert_allclose(points_of(fit, tracks * 50), np.tile(alone, (50, 1)), atol=1e-4)
    assert FACETS.project(fit, np.empty((0, len(fit["mean"])), np.float16)).shape == (0, 128)


def test_a_fit_outlives_its_layout(tracks, monkeypatch):
    older = [(t.summary[:150], t.detail.reshape(3, -1)[:, :150].ravel()) for t in tracks]
    older = [type(tracks[0])(*arrays) for arrays in older]
    with monkeypatch.context() as patch:
        patch.setattr(method, "VIEWS", {"a": {"b": 40, "c": 30}, "d": {"e": 50, "f": 30}})
        patch.setattr(method, "SHARES", {"a": 1, "d": 2})
        fit = FACETS.fit(older)
        expected = points_of(fit, older)
    assert np.array_equal(points_of(fit, older), expected)


def test_a_query_loads_no_slow_module():
    code = "import sys, segue.analysis.facets.method; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "av", "segue.analysis.facets.description"} & set(loaded)


def test_a_fit_of_the_first_release_draws_points_as_far_as_it_did(tracks):
    fit = dict(FACETS.fit(tracks))
    expected = points_of(fit | {"step": 0.6}, tracks)
    assert not np.allclose(points_of(fit, tracks), expected, atol=1e-3)
    del fit["step"]
    np.testing.assert_array_equal(points_of(fit, tracks), expected)


def on_circle(*distances):
    angles = np.arccos(1 - 2 * np.array(distances))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


@pytest.mark.parametrize(("distance", "step"), [(0, 0), (method.KERNEL_PEAK, 1), (0.7, 0)])
def test_only_a_neighbour_draws_a_point(distance, step):
    anchor = on_circle(distance)
    moved = method.shift(on_circle(0), anchor, np.ones(1, np.float32))
    np.testing.assert_allclose(moved, step * anchor, atol=1e-3)


def test_anchors_in_a_crowd_weigh_less():
    _, weights = method.choose_anchors(on_circle(0, *[method.KERNEL_PEAK] * 9))
    np.testing.assert_allclose(weights, [1 / 9, *[1] * 9], rtol=0.02)


def test_a_large_sample_is_thinned():
    chosen, weights = method.choose_anchors(on_circle(*np.linspace(0, 1, 2000)))
    assert len(np.unique(chosen, axis=0)) == len(weights) == method.MOST_ANCHORS
