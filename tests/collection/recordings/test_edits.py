"""An edit agrees with its original in every place that a scan reads."""

import os
import shutil

import numpy as np
import pytest
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3, TIT2

import segue
from segue.analysis.audio.decoder import BLOCK
from segue.collection.recordings import copies
from tests.music import RATE, song, write

EXPLICIT = song("dance", 1, seconds=50)
CLEAN = EXPLICIT.copy()
CLEAN[17 * RATE : int(17.5 * RATE)] = CLEAN[31 * RATE : int(31.5 * RATE)] = 0
TAGS = {"artist": "Band", "title": "Song"}

_encoded = {}


def version(path, name, **tags):
    """Write "clean" or "explicit". Each is encoded once, since that takes as long as a test."""
    if (key := (name, path.suffix, *tags.items())) not in _encoded:
        samples = {"clean": CLEAN, "explicit": EXPLICIT}[name]
        _encoded[key] = write(path, samples, **tags).read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_encoded[key])
    return path


def pair(folder, clean=".flac", explicit=".flac"):
    return [
        version(folder / f"b{clean}", "clean", **TAGS),
        version(folder / f"a{explicit}", "explicit", **TAGS),
    ]


@pytest.mark.parametrize("suffix", [".flac", ".mp3", ".m4a", ".opus", ".wav", ".wv"])
def test_they_are_two_recordings(empty_library, tmp_path, suffix):
    clean, explicit = pair(tmp_path / "m", suffix, suffix)
    assert empty_library.add(tmp_path / "m").new == 2
    assert [track.path for track in empty_library.playlist(clean)] == [clean, explicit]
    assert empty_library.duplicates() == []


def test_a_passage_with_opposed_channels_is_no_edit(empty_library, tmp_path):
    """It fills one block of the decoder in one file, and half of two in the other."""
    side, other = np.zeros_like(EXPLICIT), song("organ", 1)[:BLOCK]
    side[5 * BLOCK : 6 * BLOCK] = 2.2 * other * EXPLICIT.std() / other.std()
    wide = np.stack([EXPLICIT + side, EXPLICIT - side]) / 4
    original = write(tmp_path / "m/a.flac", wide, **TAGS)
    later = write(tmp_path / "m/b.flac", np.pad(wide, [(0, 0), (BLOCK // 2, 0)]), **TAGS)
    empty_library.add(tmp_path / "m")
    assert [{t.path for t in group} for group in empty_library.duplicates()] == [{original, later}]


def test_an_edit_is_heard_where_the_channels_cancel_throughout(empty_library, tmp_path):
    for name, samples in {"a.flac": EXPLICIT, "b.flac": CLEAN, "c.mp3": EXPLICIT}.items():
        write(tmp_path / "m" / name, np.stack([samples, -samples]), **TAGS)
    empty_library.add(tmp_path / "m")
    assert [[t.path.name for t in same] for same in empty_library.duplicates()] == [
        ["a.flac", "c.mp3"]
    ]


@pytest.mark.parametrize("ask", ["duplicates", "never", "words"])
def test_what_a_scan_had_no_time_to_hear_is_heard_when_it_matters(
    empty_library, tmp_path, monkeypatch, ask
):
    monkeypatch.setattr(copies, "CONFIRMED_SECONDS", 0)
    clean, explicit = pair(tmp_path / "m", ".mp3")
    copy = version(tmp_path / "m/c.m4a", "explicit")
    empty_library.add(tmp_path / "m")
    assert len(empty_library.playlist(clean)) == 1
    if ask == "duplicates":
        assert [[t.path for t in group] for group in empty_library.duplicates()] == [
            [explicit, copy]
        ]
    elif ask == "never":
        empty_library.never(copy)
        assert [empty_library.browse.is_banned(t) for t in empty_library.tracks()] == [
            True,
            False,
            True,
        ]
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
    version(tmp_path / "drive/a.flac", "explicit")
    empty_library.add(tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "away")
    empty_library.add([tmp_path / "drive", version(tmp_path / "m/b.flac", "clean")])
    (tmp_path / "away").rename(tmp_path / "drive")
    empty_library.add()
    assert [(t.id, t.path.name) for t in empty_library.tracks()] == [(1, "a.flac"), (2, "b.flac")]


def test_an_older_librarys_join_is_undone(empty_library, database, tmp_path, monkeypatch):
    clean, explicit = pair(tmp_path / "m")
    with monkeypatch.context() as older:
        older.setattr("segue.collection.scan.recorder._comparison", lambda *_: None)
        empty_library.add(tmp_path / "m")
    empty_library.never(clean)
    assert (empty_library.count(), empty_library.duplicates()) == (1, [])
    database.rows("UPDATE files SET tag_reader = 0")
    assert empty_library.add().missing == 0
    assert [(t.id, t.path) for t in empty_library.never_tracks()] == [(1, explicit), (2, clean)]


@pytest.fixture
def unconfirmed(empty_library, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "CONFIRMED_SECONDS", 0)
    version(tmp_path / "m/kids/1.mp3", "clean", **TAGS)
    version(tmp_path / "m/mine/1.flac", "explicit", **TAGS)
    empty_library.add(tmp_path / "m")
    return empty_library


def test_no_unconfirmed_copy_takes_the_place_of_what_was_asked_for(unconfirmed, tmp_path):
    kids = tmp_path / "m/kids"
    unconfirmed.close()
    for number in range(2):
        with segue.Library(shutil.copytree(unconfirmed.folder, tmp_path / str(number))) as library:
            if number:
                assert library.playlist(kids)[0].path == kids / "1.mp3"
            else:
                with pytest.raises(ValueError, match="No track is within"):
                    library.export(library.tracks_of(kids), relative_to=tmp_path / "m/mine")


@pytest.mark.parametrize("trouble", ["unplugged", "read-only"])
def test_what_cannot_be_confirmed_is_no_duplicate(unconfirmed, tmp_path, monkeypatch, trouble):
    unconfirmed.close()
    if trouble == "unplugged":
        (tmp_path / "m/kids").rename(tmp_path / "away")
    else:
        monkeypatch.setattr(os, "access", lambda *_: False)
    with segue.Library(unconfirmed.folder) as library:
        assert library.duplicates() == []


@pytest.mark.parametrize("banned", ["a", "b"])
def test_a_ban_stays_with_its_version_through_a_conversion(empty_library, tmp_path, banned):
    originals = pair(tmp_path / "m")
    empty_library.add(tmp_path / "m")
    empty_library.never(tmp_path / f"m/{banned}.flac")
    pair(tmp_path / "m", ".mp3", ".mp3")
    for path in originals:
        path.unlink()
    empty_library.add()
    empty_library.removing([], missing=True).carry_out()
    assert [track.path.name for track in empty_library.never_tracks()] == [f"{banned}.mp3"]


@pytest.mark.parametrize(("suffix", "edit"), [(".flac", "a"), (".mp3", "a (Clean)")])
def test_an_edit_that_arrives_as_the_original_moves(empty_library, tmp_path, suffix, edit):
    empty_library.add(version(tmp_path / f"m/song{suffix}", "explicit").parent)
    empty_library.never("song")
    moved = (tmp_path / f"m/song{suffix}").rename(tmp_path / f"m/z{suffix}")
    version(tmp_path / f"m/{edit}{suffix}", "clean")
    empty_library.add()
    assert [(track.id, track.path) for track in empty_library.never_tracks()] == [(1, moved)]


def test_an_imported_ban_finds_its_version(empty_library, tmp_path):
    empty_library.add(version(tmp_path / "old/x.flac", "explicit", **TAGS))
    empty_library.never("song")
    (tmp_path / "history.json").write_text(empty_library.export_history())
    with segue.Library(tmp_path / "other") as other:
        other.add(version(tmp_path / "m/x.flac", "clean", **TAGS))
        other.add(explicit := version(tmp_path / "m/y.flac", "explicit", **TAGS))
        other.import_history(tmp_path / "history.json")
        assert [track.path for track in other.never_tracks()] == [explicit]
