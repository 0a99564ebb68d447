import numpy as np
import pytest

from tests.music import song, write

SHEET = 'FILE "image.flac" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 {}\n'


@pytest.fixture
def image(tmp_path):
    return write(tmp_path / "m/image.flac", np.concatenate([song("organ"), song("dance")]))


def starts(tracks):
    return [round(track.start, 2) for track in tracks]


@pytest.mark.parametrize(("index", "start"), [("00:12:01", 12.01), ("00:08:00", 8)])
def test_history_follows_a_moved_index(empty_library, image, index, start):
    image.with_suffix(".cue").write_text(SHEET.format("00:12:00"))
    empty_library.add(image.parent)
    empty_library.radio("track 1", station="Night")
    empty_library.never("track 2")
    image.with_suffix(".cue").write_text(SHEET.format(index))
    assert (empty_library.add().missing, empty_library.count()) == (0, 2)
    assert starts(empty_library.station_tracks("Night")) == [0]
    assert starts(empty_library.never_tracks()) == [start]


def test_mending_a_sheet_leaves_no_trace_of_the_undivided_image(empty_library, image):
    image.with_suffix(".cue").write_text(SHEET.format("twelve"))
    assert empty_library.add(image.parent).failed == 1
    empty_library.never(image)
    image.with_suffix(".cue").write_text(SHEET.format("00:12:00"))
    assert empty_library.add().missing == 0
    assert starts(empty_library.never_tracks()) == [0, 12]


@pytest.mark.parametrize("suffix", [".flac", ".mp3", ".opus"])
@pytest.mark.parametrize("early", ["", ".!qB"])
def test_a_download_that_finishes(empty_library, tmp_path, suffix, early):
    whole = write(tmp_path / f"m/song{suffix}", song(seconds=30))
    data, partial = whole.read_bytes(), whole.with_name(whole.name + early)
    whole.rename(partial).write_bytes(data[: len(data) // 2])
    empty_library.add(whole.parent)
    empty_library.never(partial)
    partial.rename(whole).write_bytes(data)
    assert empty_library.add().missing == 0
    assert [round(track.duration) for track in empty_library.never_tracks()] == [30]
