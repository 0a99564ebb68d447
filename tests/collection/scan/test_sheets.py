import os
from unittest import mock

import numpy as np
import pytest

from tests.music import song, with_cue_block, write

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
    nearest = [scanned.similar(track)[0].track.title for track in scanned.tracks_of(sheet)]
    assert nearest == ["Étude organ1", "Étude dance2"]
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


@pytest.mark.parametrize(
    ("tracks", "expected"),
    [
        ([(0, {1: 0}), (10, {0: 0, 1: 2})], [(0, 12, 1), (12, 24, 2)]),
        ([(0, {0: 0, 1: 6}), (12, {1: 0})], [(0, 6, None), (6, 12, 1), (12, 24, 2)]),
        ([(12, {1: 0}), (0, {1: 0})], [(None, None, None)]),
    ],
)
def test_flacs_own_cue_block(empty_library, tmp_path, tracks, expected):
    empty_library.add(with_cue_block(write(tmp_path / "image.flac", BOTH, album="A"), tracks, 24))
    assert [(t.start, t.end, t.track_number) for t in empty_library.tracks()] == expected
    assert {track.album for track in empty_library.tracks()} == {"A"}


@pytest.mark.parametrize(
    ("seconds", "level", "hidden"), [(6, 1, True), (2, 1, False), (6, 0, False), (6, 0.002, False)]
)
def test_a_pregap_is_a_track_only_if_it_holds_music(empty_library, sheet, seconds, level, hidden):
    write(sheet.with_name("image.flac"), np.concatenate([level * song(seconds=seconds), BOTH]))
    sheet.write_text(SHEET.replace("01 00:00:00", f"00 00:00:00\nINDEX 01 00:0{seconds}:00"))
    assert empty_library.add([sheet.parent]).failed == 0
    found = [(t.start, t.artist, t.title, t.track_number) for t in empty_library.tracks()]
    assert found[:-2] == [(0, "Band", "Hidden track", None)] * hidden
    assert found[-2] == (seconds, "Band", "First", 1)


def test_a_stale_sheet_leaves_the_only_song_as_it_is(empty_library, sheet):
    sheet.with_name("image.flac").unlink()
    write(sheet.with_name("song.flac"), BOTH, title="Low Tide")
    empty_library.add([sheet.parent])
    assert [(t.title, t.artist, t.start) for t in empty_library.tracks()] == [
        ("Low Tide", None, None)
    ]


def test_a_song_that_kept_its_albums_sheet_in_its_tags(empty_library, tmp_path):
    empty_library.add(write(tmp_path / "image.flac", song(), title="Second", CUESHEET=SHEET))
    assert [(t.title, t.start) for t in empty_library.tracks()] == [("Second", None)]


def test_the_sheet_that_names_the_image_beats_a_longer_one(empty_library, sheet):
    other = SHEET.replace("image", "disc 2") + "TRACK 03 AUDIO\nINDEX 01 00:18:00"
    sheet.with_name("a.cue").write_text(other)
    empty_library.add([sheet.parent])
    assert ranges(empty_library) == [(0, 12), (12, 24)]


@pytest.mark.parametrize("singly", [False, True])
def test_a_folder_is_not_listed_for_each_of_its_sheets(empty_library, tmp_path, singly):
    (music := tmp_path / "music").mkdir()
    for n in range(20):
        (music / f"{n}.flac").touch()
        (music / f"{n}.cue").write_text(SHEET.replace("image", str(n)))
    with mock.patch("os.listdir", wraps=os.listdir) as listdir:
        assert empty_library.add(list(music.glob("*.flac")) if singly else [music]).failed == 20
    assert 1 <= listdir.call_args_list.count(mock.call(music)) <= 2


def test_a_new_sheet_divides_an_image_that_lies_unchanged_in_another_folder(empty_library, sheet):
    sheet.unlink()
    empty_library.add([sheet.parents[1] / "album"])
    sheet.with_name("audio").mkdir()
    sheet.with_name("image.flac").rename(sheet.parent / "audio/image.flac")
    empty_library.add()
    sheet.write_text(SHEET.replace("image.wav", "audio/image.flac"))
    report = empty_library.add()
    assert (report.new, report.unchanged, ranges(empty_library)) == (2, 0, [(0, 12), (12, 24)])
