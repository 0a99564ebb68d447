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


def test_an_image_that_is_moved_and_mended_at_once(empty_library, image, tmp_path):
    image.with_suffix(".cue").write_text(SHEET.format("00:12:00"))
    empty_library.add(tmp_path / "m")
    empty_library.never("track 2")
    (image.parent.rename(tmp_path / "n") / "image.cue").write_text(SHEET.format("00:11:00"))
    assert empty_library.add([tmp_path / "m", tmp_path / "n"]).missing == 0
    assert starts(empty_library.never_tracks()) == [11]


def test_a_download_that_is_finished_and_filed(empty_library, tmp_path):
    partial = write(tmp_path / "m/b.flac", song(seconds=30), title="Low Tide")
    partial.write_bytes((data := partial.read_bytes())[: len(data) // 2])
    empty_library.add(tmp_path / "m")
    partial.rename(tmp_path / "m/01 Low Tide.flac").write_bytes(data)
    assert empty_library.add().missing == 0


def test_other_music_with_a_rippers_tags_inherits_nothing(empty_library, tmp_path):
    for style in ("organ", "dance"):
        write(tmp_path / "m/1.flac", song(style), artist="Unknown Artist", title="Track 01")
        empty_library.add(tmp_path / "m")
        empty_library.never("id:1")
    assert [track.missing for track in empty_library.never_tracks()] == [True]
