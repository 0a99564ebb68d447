import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from segue.collection.recordings.contour import LIMIT, RATE, contour, largest_difference
from tests.music import STYLES, song

SONGS = {style: song(style, seconds=20, rate=RATE) for style in STYLES}
styles = st.sampled_from(list(STYLES))


def differs(a, b):
    return largest_difference(contour([a]), contour([b.astype(np.float32)])) >= LIMIT


@given(styles, st.floats(0.01, 2), st.integers(0, 4 * RATE), st.floats(-0.5, 0.5))
def test_level_tone_and_silence_around_do_not_count(style, gain, delay, tilt):
    edition = np.pad(lfilter([gain, gain * tilt], 1, SONGS[style]), (delay, RATE))
    assert not differs(SONGS[style], edition)


@given(styles, st.integers(0, 19 * RATE))
def test_half_a_second_of_silence_anywhere_does(style, start):
    edit = SONGS[style].copy()
    edit[start : start + RATE // 2] = 0
    assert differs(SONGS[style], edit)
    assert differs(edit, SONGS[style])


def test_so_does_an_end_that_is_cut_off():
    assert differs(SONGS["dance"], SONGS["dance"][: 18 * RATE])


@given(st.integers(1, 40))
def test_a_contour_does_not_depend_on_how_the_audio_arrives(blocks):
    samples = SONGS["dance"][:RATE]
    assert np.allclose(
        contour(np.array_split(samples, blocks)), contour([samples]), rtol=1e-3, atol=1e-4
    )
