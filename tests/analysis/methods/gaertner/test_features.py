import numpy as np

from segue.analysis.dsp.spectrum import to_16_bits
from segue.analysis.gaertner import RATE, feature_frames, middle
from tests.music import Samples, song

TONE = 0.5 * np.sin(2 * np.pi * 1250 * np.arange(RATE) / RATE).astype(np.float32)


def test_only_the_middle_30_seconds_are_heard():
    samples = song(seconds=50, rate=RATE)
    expected = to_16_bits(samples[10 * RATE : 40 * RATE])
    np.testing.assert_array_equal(middle(Samples(samples, RATE)), expected)


def test_a_shorter_track_is_heard_whole():
    assert len(middle(Samples(song(seconds=3, rate=RATE), RATE))) == 3 * RATE


def test_the_mel_bands_hold_all_the_power_of_a_tone():
    # By Parseval's theorem, and because neighbouring triangles sum to 1.
    expected = 256 / 2 * np.sum(np.hamming(256) ** 2) * np.mean(TONE**2)
    power = np.exp(feature_frames(TONE)["mel"])
    assert power.shape == (99, 40)
    np.testing.assert_allclose(power.sum(axis=1), expected, rtol=1e-3)


def test_a_tone_is_the_centroid_of_its_sub_band():
    # Bins are 62.5 Hz apart, so the tone is in bin 20, and the third sub-band starts at bin 17.
    np.testing.assert_allclose(feature_frames(TONE)["centroid"][:, 2], 3, atol=0.01)
