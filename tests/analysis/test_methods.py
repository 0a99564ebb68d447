"""What the methods do with music, and with what is hardly music."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from segue.analysis.methods import method_named
from segue.errors import AudioError
from tests.music import RATE, Samples, song, write

NAMES = ["moc", "moc-auto", "gaertner", "gaertner-mfcc", "gaertner-mflc"]
pytestmark = pytest.mark.filterwarnings("error")

TIME = np.arange(3 * RATE) / RATE
SOUNDS = {
    "tone": 0.5 * np.sin(2 * np.pi * 1000 * TIME),
    "loud high tone": np.sin(2 * np.pi * 7000 * TIME),
    "clipped": 100 * np.sin(2 * np.pi * 440 * TIME),
    "constant": np.full_like(TIME, 0.25),
    "click": np.eye(1, len(TIME), RATE)[0],
    "song then silence": song("dance", seconds=3) * (TIME < 1),
    "one second": song(seconds=1),
} | {
    (style, seed): song(style, seed, seconds=6)
    for style in ("plucked", "dance")
    for seed in range(3)
}
SONGS = [key for key in SOUNDS if isinstance(key, tuple)]


@pytest.fixture(params=NAMES)
def method(request):
    return method_named(request.param)


@cache
def described(method, key):
    return method.describe(Samples(SOUNDS[key]))


def table(method, keys, fitted_on=None):
    fit = method.fit([described(method, key) for key in fitted_on or keys])
    points = method.project(fit, np.stack([described(method, key).summary for key in keys]))
    assert method.compare(fit, points[0], points).shape == (len(method.features), len(keys))
    assert method.distances(fit, points[0], points[:0]).shape == (0,)
    return np.stack([method.distances(fit, point, points) for point in points])


def test_the_nearest_song_is_in_the_same_style(method):
    found = table(method, SONGS)
    np.fill_diagonal(found, np.inf)
    assert [SONGS[row][0] for row in found.argmin(axis=1)] == [style for style, _ in SONGS]


def test_a_description_repeats(method):
    again = method.describe(Samples(SOUNDS[SONGS[0]]))
    np.testing.assert_array_equal(again.summary, described(method, SONGS[0]).summary)


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (0 * TIME, "silent"),
        (1e-6 * SOUNDS["tone"], "silent"),
        (TIME[:9000], "second"),
        ([], "second"),
    ],
)
def test_nothing_to_hear_is_refused(method, samples, reason):
    with pytest.raises(AudioError, match=reason):
        method.describe(Samples(samples))


@pytest.mark.parametrize(
    "fitted_on",
    [["tone"], ["constant"], SONGS[:1], SONGS[:2], SONGS[:1] * 3, ["tone", "click"], list(SOUNDS)],
)
def test_odd_sounds_and_tiny_libraries_give_true_distances(method, fitted_on):
    found = table(method, list(SOUNDS), fitted_on)
    assert found.dtype == np.float32
    assert np.isfinite(found).all()
    assert found.min() >= 0
    np.testing.assert_allclose(found, found.T, rtol=1e-4)
    np.testing.assert_allclose(found.diagonal(), 0, atol=0.01)


def test_a_query_imports_no_slow_library():
    program = f"""
import sys
import numpy as np
from segue.analysis.methods import method_named
for name in {NAMES}:
    method_named(name)
moc = method_named("moc")
points = moc.project({{}}, np.ones((2, 51), np.float32))
moc.distances({{}}, points[0], points)
assert not {{"scipy", "sklearn", "av"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("method", ["facets", "moc", "gaertner"])
def test_music_before_a_long_silence_finds_its_source(empty_library, songs, tmp_path, method):
    empty_library.add([songs], method)
    hidden = write(tmp_path / "a.flac", np.r_[song("plucked", 2), np.zeros(150 * RATE)])
    assert empty_library.similar(hidden, 1, method)[0].track.title == "Étude plucked2"


def test_music_after_a_long_hiss_finds_its_source(scanned, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 2e-4, 80 * RATE)
    hidden = write(tmp_path / "a.flac", np.r_[hiss, song("plucked", 2)])
    assert scanned.similar(hidden, 1)[0].track.title == "Étude plucked2"
