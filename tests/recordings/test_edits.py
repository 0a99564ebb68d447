"""An edit agrees with its original in every place that a scan reads."""

import shutil

import pytest
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3, TIT2

from segue.recordings import upkeep
from tests.music import RATE, song, write

EXPLICIT = song("dance", 1, seconds=50)
CLEAN = EXPLICIT.copy()
CLEAN[17 * RATE : int(17.5 * RATE)] = CLEAN[31 * RATE : int(31.5 * RATE)] = 0
TAGS = {"artist": "Band", "title": "Song"}


def pair(folder, clean=".flac", explicit=".flac"):
    return [
        write(folder / f"b{clean}", CLEAN, **TAGS),
        write(folder / f"a{explicit}", EXPLICIT, **TAGS),
    ]


@pytest.mark.parametrize("suffix", [".flac", ".mp3", ".m4a", ".opus", ".wav", ".wv"])
def test_they_are_two_recordings(empty_library, tmp_path, suffix):
    clean, explicit = pair(tmp_path / "m", suffix, suffix)
    assert empty_library.add(tmp_path / "m").new == 2
    assert [track.path for track in empty_library.playlist(clean)] == [clean, explicit]
    assert empty_library.duplicates() == []


@pytest.mark.parametrize("ask", ["duplicates", "never", "words"])
def test_what_a_scan_had_no_time_to_hear_is_heard_when_it_matters(
    empty_library, tmp_path, monkeypatch, ask
):
    monkeypatch.setattr(upkeep, "CONFIRMED_SECONDS", 0)
    clean, explicit = pair(tmp_path / "m", ".mp3")
    copy = write(tmp_path / "m/c.m4a", EXPLICIT)
    empty_library.add(tmp_path / "m")
    assert len(empty_library.playlist(clean)) == 1
    if ask == "duplicates":
        assert [[t.path for t in group] for group in empty_library.duplicates()] == [
            [explicit, copy]
        ]
    elif ask == "never":
        empty_library.never(copy)
        assert [empty_library.is_banned(t) for t in empty_library.tracks()] == [True, False, True]
    else:
        with pytest.raises(LookupError, match="2 tracks"):
            empty_library.track("band song")


def test_each_keeps_its_id_through_a_move_with_no_analysis(empty_library, tmp_path, workers):
    clean, explicit = pair(tmp_path / "m")
    empty_library.add(tmp_path / "m")
    ids = [empty_library.track(path).id for path in (clean, explicit)]
    workers.clear()
    moved = [clean.rename(tmp_path / "m/1.flac"), explicit.rename(tmp_path / "m/2.flac")]
    assert (empty_library.add().missing, workers.analysed) == (0, [])
    assert [empty_library.track(path).id for path in moved] == ids
    assert empty_library.track(shutil.copy(moved[0], tmp_path / "outside.flac")).id == ids[0]


def test_tags_at_either_end_do_not_part_identical_audio(empty_library, tmp_path, workers):
    empty_library.add(original := write(tmp_path / "m/a.mp3", EXPLICIT[: 10 * RATE]))
    workers.clear()
    front, back = ID3(), APEv2()
    front.add(TIT2(text="Song " * 99))
    back["Title"] = "Song"
    back.save(copy := shutil.copy(original, tmp_path / "m/b.mp3"))
    front.save(copy, v1=2)
    assert (empty_library.add(copy).new, workers.analysed, empty_library.count()) == (0, [], 1)


def test_an_edit_that_came_while_the_original_was_unplugged(empty_library, tmp_path):
    write(tmp_path / "drive/a.flac", EXPLICIT)
    empty_library.add(tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "away")
    empty_library.add([tmp_path / "drive", write(tmp_path / "m/b.flac", CLEAN)])
    (tmp_path / "away").rename(tmp_path / "drive")
    empty_library.add()
    assert [(t.id, t.path.name) for t in empty_library.tracks()] == [(1, "a.flac"), (2, "b.flac")]


def test_an_older_librarys_join_is_undone(empty_library, tmp_path, monkeypatch):
    clean, explicit = pair(tmp_path / "m")
    with monkeypatch.context() as older:
        older.setattr("segue.scan.recorder.comparison", lambda *_: None)
        empty_library.add(tmp_path / "m")
    empty_library.never(clean)
    assert (empty_library.count(), empty_library.duplicates()) == (1, [])
    empty_library._store._database.rows("UPDATE files SET tag_reader = 0")
    assert empty_library.add().missing == 0
    assert [(t.id, t.path) for t in empty_library.never_tracks()] == [(1, explicit), (2, clean)]
