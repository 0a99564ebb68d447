import numpy as np
import pytest

from tests.music import song, write

SHEET = """PERFORMER "Band"
FILE "image.wav" WAVE
TRACK 01 AUDIO
TITLE "First"
INDEX 01 00:00:00
TRACK 02 AUDIO
TITLE "Second"
INDEX 01 00:12:00
"""
BOTH = np.concatenate([song("organ", 1), song("dance", 2)])


@pytest.fixture
def sheet(tmp_path):
    write(tmp_path / "album" / "image.flac", BOTH)
    (tmp_path / "album" / "album.cue").write_text(SHEET)
    return tmp_path / "album" / "album.cue"


def ranges(library):
    return [(t.start, t.end) for t in library.tracks() if t.path.stem == "image"]


def test_each_cue_track_is_its_own_range_of_the_image(scanned, sheet, workers):
    assert scanned.add([sheet.parent]).new == 2
    assert ranges(scanned) == [(0, 12), (12, 24)]
    assert scanned.similar("band first")[0].track.title == "Étude organ1"
    assert scanned.similar("band second")[0].track.title == "Étude dance2"
    workers.clear()
    assert (scanned.add().unchanged, workers.opened) == (14, [])


@pytest.mark.parametrize("name", ["album.cue", "image.flac"])
def test_naming_only_the_sheet_or_only_the_image(empty_library, sheet, name):
    assert empty_library.add([sheet.with_name(name)]).new == 2
    assert empty_library.add([sheet.parent]).unchanged == 2
    assert ranges(empty_library) == [(0, 12), (12, 24)]


def test_of_two_sheets_the_one_with_more_tracks_wins(empty_library, sheet):
    empty_library.add([sheet.parent])
    sheet.with_name("a.cue").write_text(SHEET.split("TRACK 02")[0])
    empty_library.add()
    assert ranges(empty_library) == [(0, 12), (12, 24)]


def test_a_leftover_sheet_does_not_divide_the_song_that_it_is_named_after(empty_library, sheet):
    sheet.write_text(SHEET + "".join(f"TRACK 0{n} AUDIO\nINDEX 01 0{n}:00:00\n" for n in (3, 4, 5)))
    empty_library.add([sheet.parent])
    assert ranges(empty_library) == [(None, None)]


def test_a_sheet_is_edited_removed_and_restored(empty_library, sheet):
    empty_library.add([sheet.parent])
    second = empty_library.track("second")
    sheet.write_text(SHEET.replace("Second", "Renamed at last"))
    assert empty_library.add().new == 0
    assert empty_library.track("renamed").id == second.id
    sheet.unlink()
    empty_library.add()
    assert ranges(empty_library) == [(None, None)]
    sheet.write_text(SHEET)
    empty_library.add()
    assert ranges(empty_library) == [(0, 12), (12, 24)]
    assert empty_library.track("second").id == second.id


def test_a_forgotten_image_returns_divided(empty_library, sheet):
    empty_library.add([sheet.parent])
    assert empty_library.forget(sheet.with_name("image.flac")) == 2
    assert empty_library.add().new == 2


def test_a_sheet_without_its_audio_is_a_listed_failure(empty_library, sheet):
    sheet.with_name("image.flac").unlink()
    [failure] = empty_library.add([sheet.parent]).failures
    assert (failure.path, "image.wav" in failure.reason) == (sheet, True)
    write(sheet.with_name("image.flac"), BOTH)
    assert (empty_library.add().new, empty_library.failures()) == (2, [])


def test_a_track_past_the_end_fails_alone(empty_library, sheet):
    sheet.write_text(SHEET + "TRACK 03 AUDIO\nINDEX 01 05:00:00\n")
    report = empty_library.add([sheet.parent])
    assert report.new == 2
    assert report.failures[0].reason == "the track at 5:00: the audio ends before it starts"
    assert ranges(empty_library) == [(0, 12), (12, 24)]


def test_a_sheet_in_the_tags(empty_library, tmp_path):
    empty_library.add([write(tmp_path / "image.flac", BOTH, CUESHEET=SHEET)])
    assert ranges(empty_library) == [(0, 12), (12, 24)]
