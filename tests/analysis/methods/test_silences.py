import numpy as np
import pytest

from tests.music import RATE, song, write


@pytest.mark.parametrize("method", ["facets", "moc", "gaertner"])
def test_music_before_a_long_silence_finds_its_source(empty_library, songs, tmp_path, method):
    empty_library.add([songs], method)
    hidden = write(tmp_path / "a.flac", np.r_[song("plucked", 2), np.zeros(150 * RATE)])
    assert empty_library.similar(hidden, 1, method)[0].track.title == "Étude plucked2"


def test_music_after_a_long_hiss_finds_its_source(scanned, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 2e-4, 80 * RATE)
    hidden = write(tmp_path / "a.flac", np.r_[hiss, song("plucked", 2)])
    assert scanned.similar(hidden, 1)[0].track.title == "Étude plucked2"
