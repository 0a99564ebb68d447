import librosa
import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.dsp import spectrum


@given(st.integers(0, 200), st.integers(1, 40), st.integers(1, 40))
def test_frames_are_every_whole_slice(length, size, hop):
    samples = np.arange(length, dtype=np.float32)
    slices = [samples[i : i + size] for i in range(0, length - size + 1, hop)]
    assert np.array_equal(spectrum.frames(samples, size, hop), np.reshape(slices, (-1, size)))


@pytest.mark.parametrize(("size", "hop"), [(768, 512), (1024, 256)])
def test_magnitudes_match_librosa(size, hop):
    samples = np.random.default_rng(0).standard_normal(9000, np.float32)
    sizes = spectrum.magnitudes(samples, spectrum.hann(size), hop)
    expected = np.abs(librosa.stft(samples, n_fft=size, hop_length=hop, center=False)).T
    assert sizes.dtype == np.float32
    np.testing.assert_allclose(sizes, expected, atol=1e-4)


def test_a_sine_on_a_bin_fills_three_bins():
    sine = np.sin(2 * np.pi * 20 * np.arange(256) / 256).astype(np.float32)
    expected = np.zeros(129)
    expected[19:22] = 32, 64, 32
    sizes = spectrum.magnitudes(sine, spectrum.hann(256), 256)
    np.testing.assert_allclose(sizes, [expected], atol=1e-4)


def test_mel_filters_match_librosa():
    expected = librosa.filters.mel(
        sr=16000, n_fft=768, n_mels=48, fmin=30, fmax=7300, htk=True, norm=None
    )
    np.testing.assert_allclose(
        spectrum.mel_filters(16000, 768, 48, 30, 7300), expected.T, atol=1e-6
    )


@given(st.lists(st.integers(0, 1000), min_size=4, max_size=12, unique=True).map(sorted))
def test_triangles_sum_to_one_between_their_peaks(corners):
    positions = np.linspace(corners[1], corners[-2], 50)
    np.testing.assert_allclose(spectrum.triangles(positions, corners).sum(axis=1), 1, atol=1e-6)


@given(st.integers(1, 80))
def test_the_cosine_transform_matches_scipy(size):
    expected = scipy.fft.dct(np.eye(size), norm="ortho")[:, :20]
    np.testing.assert_allclose(spectrum.dct_matrix(size, min(size, 20)), expected, atol=1e-6)


def test_cached_arrays_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        spectrum.hann(8)[0] = 1
