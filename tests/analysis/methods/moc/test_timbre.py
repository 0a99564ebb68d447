import tracemalloc

import numpy as np

from segue.analysis.moc import RATE, listen
from tests.music import Samples, song

SONG = song("dance", seconds=5, rate=RATE)


def test_replaygain_undoes_a_change_of_volume():
    loud, quiet = listen(Samples(SONG, RATE)), listen(Samples(SONG / 8, RATE))
    assert (loud.frames[:, 0] - quiet.frames[:, 0]).min() > 5
    np.testing.assert_allclose(quiet.normalised(), loud.normalised(), atol=0.05)


def test_the_whole_track_is_heard_but_never_held():
    class Loop:
        def stream(self, rate):
            yield from [SONG] * 120

    listen(Samples(SONG, RATE))
    tracemalloc.start()
    try:
        frames = listen(Loop()).frames
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert frames.shape == (120 * len(SONG) // 1024 - 1, 8)
    assert peak < 120 * SONG.nbytes / 5
