"""The stereo that the page and the MP3 encoder are given."""

import numpy as np
import pytest
import soundfile

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from tests.music import RATE
from tests.programs import ffmpeg


def noise(channels):
    return np.random.default_rng(0).integers(-32768, 32768, (RATE // 2, channels), np.int16)


def stereo(path, rate=RATE, start=0.0, span=()):
    with open_audio(path, exact=True) as decoder:
        frames = DecodedSound(decoder, *span).stereo(rate, start)
        return np.vstack([frame.to_ndarray().reshape(-1, 2) for frame in frames]).astype(int)


def saved(folder, samples, subtype=None):
    """Return a WAV file that states no layout."""
    soundfile.write(folder / "plain.wav", samples, RATE, subtype)
    return folder / "plain.wav"


def with_layout(path, layout):
    named = path.with_name("named.wav")
    ffmpeg("-i", path, "-af", f"channelmap=channel_layout={layout}", named)
    return named


def mixed_by_ffmpeg(path):
    ffmpeg("-i", path, "-ac", "2", mixed := path.with_name("mixed.wav"))
    return soundfile.read(mixed, dtype="int16")[0]


@pytest.mark.parametrize(
    ("layout", "channels"),
    [("2.1", 3), ("3.0", 3), ("4.0", 4), ("quad", 4), ("5.1", 6), ("5.1(side)", 6), ("7.1", 8)],
)
def test_surround_is_mixed_as_the_ffmpeg_program_mixes_it(tmp_path, layout, channels):
    path = with_layout(saved(tmp_path, noise(channels)), layout)
    assert np.abs(stereo(path) - mixed_by_ffmpeg(path)).max() <= 2


@pytest.mark.parametrize("channels", range(3, 9))
def test_unnamed_channels_are_in_the_order_of_flac(tmp_path, channels):
    soundfile.write(flac := tmp_path / "a.flac", noise(channels), RATE)
    assert np.abs(stereo(saved(tmp_path, noise(channels))) - mixed_by_ffmpeg(flac)).max() <= 2


@pytest.mark.parametrize(("channels", "sides"), [(1, [0, 0]), (2, [0, 1]), (11, [0, 1])])
def test_mono_stereo_and_the_first_of_many_channels_keep_every_sample(tmp_path, channels, sides):
    samples = noise(channels)
    assert np.array_equal(stereo(saved(tmp_path, samples)), samples[:, sides])


def test_a_downmix_of_channels_at_full_scale_does_not_clip(tmp_path):
    ramp = np.linspace(-32768, 32767, RATE // 2).astype(np.int16)
    mixed = stereo(saved(tmp_path, np.tile(ramp[:, None], 6)))
    assert np.abs(mixed - ramp[:, None]).max() <= 1


def test_samples_beyond_full_scale_are_clipped_and_nan_is_silence(tmp_path):
    samples = np.zeros(RATE // 2, np.float32)
    samples[:5] = [3, -3, np.inf, np.nan, 0.5]
    mixed = stereo(saved(tmp_path, samples, "FLOAT"))
    assert mixed[:5, 0].tolist() == [32767, -32768, 32767, 0, 16384]


def test_a_start_counts_from_that_of_the_track(tmp_path):
    samples = noise(2)
    mixed = stereo(saved(tmp_path, samples), start=0.1, span=(0.1, 0.4))
    assert np.array_equal(mixed, samples[round(0.2 * RATE) : round(0.4 * RATE)])


def test_another_rate_keeps_the_length(tmp_path):
    assert len(stereo(saved(tmp_path, noise(6)), rate=48000)) == 24000
