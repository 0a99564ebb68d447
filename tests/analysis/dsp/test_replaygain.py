import re

import av
import av.filter
import av.logging
import numpy as np
import pytest

from segue.analysis.dsp.replaygain import RATE, ReplayGain
from tests.music import STYLES, song


def gain(*pieces):
    meter = ReplayGain()
    for piece in pieces:
        meter.add(piece)
    return meter.gain()


def run_ffmpeg_filter(samples):
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="stereo")
    graph.link_nodes(source, graph.add("replaygain"), graph.add("abuffersink")).configure()
    # The filter takes only stereo, and measures each frame that it is given as one block.
    for block in np.split(samples, len(samples) // (RATE // 20)):
        frame = av.AudioFrame.from_ndarray(block.repeat(2)[None], "flt", "stereo")
        frame.sample_rate = RATE
        graph.push(frame)
        graph.pull()
    graph.push(None)
    with pytest.raises(av.EOFError):
        graph.pull()


def ffmpeg_gain(samples):
    """The filter states its result only in the log, at the end of the stream."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    try:
        with av.logging.Capture() as log:
            run_ffmpeg_filter(samples)
    finally:
        av.logging.set_level(level)
    return float(re.search(r"track_gain = (\S+) dB", str(log))[1])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("volume", [0.03, 1])
def test_agrees_with_ffmpeg(style, volume):
    samples = volume * song(style, seconds=21, rate=RATE)[: 400 * (RATE // 20)]
    assert gain(samples) == pytest.approx(ffmpeg_gain(samples), abs=0.1)


def test_how_the_track_is_cut_does_not_matter():
    samples = song(seconds=3, rate=RATE)
    assert gain(*np.split(samples, [0, 1, 700, 5000, 5001])) == pytest.approx(gain(samples))


def test_half_the_amplitude_needs_six_decibels_more():
    samples = song(seconds=3, rate=RATE)
    assert gain(samples / 2) - gain(samples) == pytest.approx(20 * np.log10(2))


def test_silence_counts_as_one_step_of_16_bits():
    assert gain(np.zeros(RATE, np.float32)) == 64.82
