import pickle
import subprocess
import sys
from functools import cache

import av
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis import methods
from segue.analysis.methods import method_named
from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import AudioError, NoModelError
from segue.track import Traits
from segue.vocabulary import WORDS, words_in
from tests.models import real_weights, stand_in_weights
from tests.music import RATE, STYLES, Samples, song, write

NEURAL, FACETS = method_named("neural"), method_named("facets")
SONGS = [(style, seed) for style in STYLES for seed in range(4)]
TIME = np.arange(12 * RATE) / RATE


@cache
def equipped(weights):
    return NEURAL.with_weights(weights())


@cache
def long_song(which):
    return song(*SONGS[which], seconds=45)


@cache
def described(weights):
    return [equipped(weights).describe(Samples(long_song(n))) for n in range(len(SONGS))]


@pytest.fixture(params=[stand_in_weights, real_weights], ids=["stand-in", "real"])
def weights(request):
    return request.param


def points_of(fit, tracks):
    return NEURAL.project(fit, np.array([track.summary for track in tracks]))


def distances(sample, tracks):
    fit = NEURAL.fit(sample)
    points = points_of(fit, tracks)
    return np.array([NEURAL.distances(fit, point, points) for point in points])


def encoded(path, samples, **options):
    with av.open(str(write(path, samples, **options))) as file:
        mono = av.AudioResampler("flt", "mono", RATE)
        frames = [part for frame in file.decode(audio=0) for part in mono.resample(frame)]
    return Samples(np.concatenate([frame.to_ndarray()[0] for frame in frames]))


def test_only_describing_needs_the_weights():
    assert NEURAL.needs_weights
    assert not FACETS.needs_weights
    equipped(stand_in_weights)
    with pytest.raises(NoModelError, match="Run: segue model install") as caught:
        NEURAL.describe(Samples(song()))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_one_analysis_holds_the_very_description_of_facets():
    sound = Samples(long_song(0))
    packed = methods.describe(equipped(stand_in_weights), sound)
    alone = methods.describe(FACETS, sound)
    both = methods.by_descriptors(NEURAL, packed)
    assert both == {
        NEURAL.descriptors: packed,
        FACETS.descriptors: alone._replace(traits=packed.traits),
    }
    assert packed.summary.startswith(alone.summary)
    assert packed.traits._replace(vocals=None, words=None) == (alone.traits or Traits())
    assert methods.by_descriptors(FACETS, alone) == {FACETS.descriptors: alone}


def test_songs_of_one_style_are_nearest(weights):
    tracks = described(weights)
    nearest = distances(tracks, tracks).argsort(axis=1)[:, :4]
    assert (nearest // 4 == np.arange(12)[:, None] // 4).all()


COPIES = {
    "quiet": lambda x, folder: Samples(x / 1000),
    "offset": lambda x, folder: Samples(x + 0.3),
    "22 kHz": lambda x, folder: Samples(soxr.resample(x, RATE, 22050), 22050),
    "8 kHz": lambda x, folder: Samples(soxr.resample(x, RATE, 8000), 8000),
    "late start": lambda x, folder: Samples(np.pad(x, (2 * RATE, 0))),
    "cut start": lambda x, folder: Samples(x[3 * RATE :]),
    "8 bits": lambda x, folder: encoded(folder / "a.wav", x, codec="pcm_u8"),
    "mp3": lambda x, folder: encoded(folder / "a.mp3", x),
    "opus": lambda x, folder: encoded(folder / "a.opus", x),
}


@pytest.mark.parametrize("change", COPIES)
@pytest.mark.parametrize("original", [0, 5, 10])
def test_a_copy_is_nearest_to_its_original(change, original, tmp_path):
    tracks = described(real_weights)
    copy = equipped(real_weights).describe(COPIES[change](long_song(original), tmp_path))
    row = distances(tracks, [*tracks, copy])[-1, :-1]
    assert row[original] < min(0.05, 0.8 * np.delete(row, original).min())


@pytest.mark.parametrize("change", ["quiet", "offset"])
def test_volume_and_offset_change_nothing_that_the_network_hears(change):
    original = described(stand_in_weights)[5]
    copy = equipped(stand_in_weights).describe(COPIES[change](long_song(5), None))
    np.testing.assert_allclose(copy.summary[-200:], original.summary[-200:], atol=0.02)
    assert copy.traits.vocals == pytest.approx(original.traits.vocals, abs=0.01)


ODD = {
    "1 s": lambda: song(seconds=1),
    "jingle": lambda: song(seconds=3),
    "tone": lambda: np.sin(2 * np.pi * 1000 * TIME),
    "whistle": lambda: np.sin(2 * np.pi * 12000 * TIME),
    "square": lambda: np.sign(np.sin(2 * np.pi * 5 * TIME)),
    "clicks": lambda: np.arange(len(TIME)) % (3 * RATE) == 100,
    "ramp": lambda: np.linspace(-1, 1, len(TIME)),
    "too loud": lambda: song() * 30000,
    "pauses": lambda: song(seconds=48) * (np.arange(48 * RATE) // (2 * RATE) % 3 > 0),
}


@pytest.mark.parametrize("kind", ODD)
@pytest.mark.filterwarnings("error")
def test_odd_sounds_give_finite_results(kind, weights):
    odd, tracks = equipped(weights).describe(Samples(ODD[kind]())), described(weights)
    assert np.isfinite(odd.summary).all()
    assert 0 <= odd.traits.vocals <= 1
    assert len(odd.traits.words) == len(WORDS)
    for sample in ([odd], [odd, *tracks]):
        row = distances(sample, [odd, *tracks])[0]
        assert row[0] < 1e-5 < row[1:].min()


def test_silence_is_refused():
    with pytest.raises(AudioError, match="silent"):
        equipped(stand_in_weights).describe(Samples(np.zeros(5 * RATE)))


def test_long_tones_are_ambient_and_quick_notes_are_not_and_neither_is_sung():
    traits = [track.traits for track in described(real_weights)[:8]]
    assert max(each.vocals for each in traits) < 0.5
    assert ["ambient" in words_in(each.words) for each in traits] == 4 * [True] + 4 * [False]


@given(st.lists(st.integers(0, 11), min_size=1, max_size=8))
def test_any_sample_gives_unit_vectors_that_tell_all_tracks_apart(chosen):
    tracks = described(stand_in_weights)
    points = points_of(NEURAL.fit([tracks[i] for i in chosen]), tracks)
    assert points.dtype == np.float32
    assert points.shape[1] <= 128
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1, atol=1e-5)
    apart = (1 - points @ points.T) / 2
    style = np.arange(12) // 4
    assert apart[~np.eye(12, dtype=bool)].min() > 1e-3
    assert apart[style == style[:, None]].mean() < apart[style != style[:, None]].mean()


def test_two_tracks_alone_are_alike_only_if_they_are_copies(weights, tmp_path):
    tracks = described(weights)
    copies = [tracks[5], equipped(weights).describe(encoded(tmp_path / "a.mp3", long_song(5)))]
    assert distances(copies, copies)[0, 1] < 0.05
    assert 0.25 < distances(tracks[::8], tracks[::8])[0, 1] < 0.6


def test_each_facet_means_what_it_does_under_facets_and_can_be_weighted():
    tracks = described(stand_in_weights)
    fit, inner = NEURAL.fit(tracks), [NEURAL.contained(track) for track in tracks]
    index = EmbeddingIndex(NEURAL, fit, np.arange(12), points_of(fit, tracks), np.arange(0))
    point, inner_fit = index.points[0], FACETS.fit(inner)
    theirs = FACETS.project(inner_fit, np.array([track.summary for track in inner]))
    features = index.compare(point)
    np.testing.assert_allclose(
        features[:-1], FACETS.compare(inner_fit, theirs[0], theirs), atol=1e-4
    )
    np.testing.assert_allclose(NEURAL.shares(fit) @ features, index.distances(point), atol=1e-6)
    only_rhythm = {name: float(name == "rhythm") for name in NEURAL.features}
    rhythm = features[NEURAL.features.index("rhythm")]
    np.testing.assert_allclose(index.weighted(only_rhythm).distances(point), rhythm, atol=1e-6)


def test_the_fit_repeats_and_rows_do_not_depend_on_each_other():
    tracks = described(stand_in_weights)
    fit, again = NEURAL.fit(tracks), NEURAL.fit(tracks)
    assert all(np.array_equal(fit[name], again[name]) for name in fit)
    alone = np.vstack([points_of(fit, [track]) for track in tracks])
    np.testing.assert_allclose(points_of(fit, tracks), alone, atol=1e-4)
    assert not len(NEURAL.project(fit, np.empty((0, len(tracks[0].summary)), np.float16)))


def test_a_query_loads_no_network():
    code = "import sys, segue.analysis.neural; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {
        "scipy",
        "av",
        "segue.analysis.musicnn",
        "segue.analysis.facets.description",
    } & set(loaded)
