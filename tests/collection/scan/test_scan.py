"""What a scan finds, and what it leaves alone."""

import os
import shutil

import numpy as np
import pytest

import segue
from segue.analysis.methods import Description, method_named
from segue.collection.scan.plan import Unchanged
from segue.collection.scan.walk import walk
from segue.errors import InputError
from tests.music import RATE, song, write


def counts(report):
    return report.new, report.updated, report.unchanged, report.failed


def test_a_second_scan_opens_nothing(empty_library, songs, workers):
    (songs / "broken.mp3").write_text("This download has expired." * 40)
    (songs / "README").write_text("Not music." * 40)
    assert counts(empty_library.add([songs])) == (12, 0, 0, 1)
    workers.clear()
    assert counts(empty_library.add()) == (0, 0, 12, 1)
    assert workers.opened == []
    empty_library.add(retry=True)
    assert workers.opened == [songs / "broken.mp3"]


def test_the_music_is_never_written(empty_library, songs):
    def state():
        return {path: path.stat().st_ctime_ns for path in [songs, *songs.rglob("*")]}

    before = state()
    empty_library.add([songs])
    empty_library.forget(songs)
    assert state() == before


def test_audio_is_found_under_any_name_and_the_rest_is_passed_over(empty_library, tmp_path):
    names = ["no extension", "LOUD.MP3", "a.dat", "two\nlines.flac", "...And So/100% %s.flac"]
    names += [os.fsdecode(b"caf\xe9.flac"), "-a.flac", "http:a.flac"]
    hidden = ["._a.flac", ".Trash-1000/a.flac", "@eaDir/a.flac", "a.flac.part"]
    music = tmp_path / "music"
    for seed, name in enumerate(names + hidden):
        write(music / name, song(seed=seed, seconds=4), codec="flac", format="flac")
    (music / "cover.jpg").write_bytes(bytes(100))
    report = empty_library.add([music])
    assert {track.path for track in empty_library.tracks()} == {music / name for name in names}
    assert not report.failures


def test_snapshots_and_backups_are_not_entered(tmp_path):
    skipped = """@Recently-Snapshot .@__thumb @Recycle #snapshot @sharesnap ~snapshot .snapshot
        .snapshots @snapshots .zfs .snap @GMT-2024.01.01-01.00.00 timeshift-btrfs Backups.backupdb
        Mac.sparsebundle .recycle RECYCLER/S-1-5-21-1-2-3-500 FileHistory"""
    music = ["Snapshot", "Snapshots", "Recycler", "Time Machine", "Timeshift", "@ the BBC", "#1"]
    for name in skipped.split() + music:
        (tmp_path / "music" / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "music" / name / "a.mp3").touch()
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/a.mp3").touch()
    (tmp_path / "music/#snapshots").symlink_to(tmp_path / "linked")
    found = walk([tmp_path / "music"], {}).files
    assert set(found) == {os.fsencode(tmp_path / "music" / name / "a.mp3") for name in music}


def test_tracker_modules_are_listed_with_the_reason(empty_library, database, tmp_path):
    (music := tmp_path / "music").mkdir()
    for name in ("a.mod", "b.XM", "c.it", "d.s3m"):
        (music / name).write_bytes(b"Extended Module: " + bytes(2000))
    write(music / "camcorder.MOD", song(), codec="mp2", format="mpeg")
    report = empty_library.add([music])
    assert (report.new, ["tracker module" in f.reason for f in report.failures]) == (1, [True] * 4)
    database.rows("UPDATE scan_results SET failure = NULL")  # As 0.1.0 did.
    assert empty_library.add().failed == 4


def test_links_are_followed_once_and_never_upwards(empty_library, songs, tmp_path):
    outside = write(tmp_path / "elsewhere" / "a.flac", song(seed=9))
    write(tmp_path / "beside.flac", song(seed=8))
    (songs / "organ" / "loop").symlink_to("..")
    (songs / "up").symlink_to("..")
    (songs / "alias").symlink_to("organ")
    (songs / "self").symlink_to("self")
    (songs / "more").symlink_to(outside.parent)
    assert counts(empty_library.add([songs])) == (13, 0, 0, 0)
    folders = {track.path.parent.name for track in empty_library.tracks()}
    assert folders == {"organ", "dance", "plucked", "more"}


def test_each_failure_has_its_reason(empty_library, songs, monkeypatch):
    write(songs / "silent.flac", np.zeros(5 * RATE))
    (songs / "empty.mp3").touch()
    (songs / "dangling.mp3").symlink_to("gone")
    os.mkfifo(songs / "pipe.mp3")
    scandir = os.scandir

    def guarded(path):  # Permissions do not bind root, who may be running the tests.
        if path == os.fsencode(songs / "organ"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded)
        assert empty_library.add([songs]).new == 8
    reasons = {failure.path.name: failure.reason for failure in empty_library.failures()}
    assert "silen" in reasons.pop("silent.flac")
    assert reasons == {
        "empty.mp3": "the file is empty",
        "dangling.mp3": "it is a link to nothing",
        "pipe.mp3": "it is not a regular file",
        "organ": "permission denied",
    }
    (songs / "empty.mp3").unlink()
    assert empty_library.add().new == 4
    assert len(empty_library.failures()) == 3


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e9])
def test_a_description_that_is_not_finite_is_never_stored(scanned, songs, monkeypatch, value):
    write(songs / "new.flac", song(seed=9))
    monkeypatch.setattr(
        method_named("facets"), "describe", lambda _: Description(np.full(4, value))
    )
    [failure] = scanned.add().failures
    assert "not finite" in failure.reason
    assert len(scanned.tracks()) == 12


def test_identical_audio_at_two_paths_is_one_track(empty_library, songs):
    original = songs / "dance" / "0.flac"
    copy = shutil.copy(original, songs / "z.flac")
    assert empty_library.add([songs]).new == 12
    track = empty_library.track(original)
    assert empty_library.paths(track) == [original, copy]
    original.unlink()
    assert empty_library.add().missing == 0
    assert empty_library.track(f"id:{track.id}").path == copy


def test_a_file_that_only_begins_like_a_track_is_analysed(scanned, songs):
    write(songs / "cut.flac", song("dance", 0)[: 8 * RATE])
    assert counts(scanned.add()) == (1, 0, 12, 0)


@pytest.mark.parametrize("pattern", ["organ", "ORGAN/", "or*", "organ/*.flac", "{music}/organ"])
def test_excluded_patterns_are_remembered(empty_library, songs, pattern):
    assert empty_library.add([songs], exclude=[pattern.format(music=songs)]).new == 8
    assert empty_library.add().new == empty_library.add([songs.parent]).new == 0
    assert empty_library.add([songs], reset_excludes=True).new == 4


@pytest.mark.parametrize("paths", [["no such folder"], [""], []])
def test_nothing_to_scan_is_an_error(empty_library, paths):
    with pytest.raises(InputError):
        empty_library.add(paths)


@pytest.mark.parametrize("method", ["moc", "gaertner"])
def test_every_method_gives_the_same_traits(empty_library, songs, tmp_path, method):
    def traits(library, method):
        library.add([songs / "dance" / "0.flac", songs / "organ" / "0.flac"], method)
        return [(track.tempo, track.energy, track.speech) for track in library.tracks()]

    with segue.Library(tmp_path / "other") as other:
        expected = traits(other, "facets")
    assert None not in expected[0]
    assert traits(empty_library, method) == expected


def test_a_rescan_keeps_no_unchanged_file_in_memory(scanned, store, songs):
    write(songs / "dance" / "0.flac", song(seed=9))
    aside = Unchanged(store.files, [songs], method_named("facets").descriptors, "")
    found = walk([songs], {}, aside.sift)
    assert [*found.files] == [*aside.others(found)] == [os.fsencode(songs / "dance" / "0.flac")]
    assert aside.tracks == 11
