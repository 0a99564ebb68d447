"""Files move, change and vanish. Tracks keep their ids, and nothing is lost."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import segue
from tests.music import song, write


def ids(library):
    return {track.title: track.id for track in library.tracks()}


def test_a_moved_renamed_and_retagged_file_keeps_its_id(scanned, songs, workers):
    before = scanned.track(songs / "dance" / "0.flac")
    before.path.unlink()
    moved = write(songs / "new" / "name.flac", song("dance", 0), title="Retagged")
    report = scanned.add()
    assert (report.new, report.updated, report.missing, workers.analysed) == (0, 1, 0, [])
    after = scanned.track("retagged")
    assert (after.id, after.path) == (before.id, moved)


def test_the_whole_collection_moves(scanned, songs, tmp_path, workers):
    before, neighbours = ids(scanned), scanned.similar("dance0")
    moved = songs.rename(tmp_path / "moved")
    assert scanned.add([moved]).updated == 12
    assert (ids(scanned), workers.analysed) == (before, [])
    assert all(moved in track.path.parents for track in scanned.tracks())
    assert [m.similarity for m in scanned.similar("dance0")] == [m.similarity for m in neighbours]


def test_new_audio_at_an_old_path_is_a_new_track(scanned, songs):
    old = scanned.track(songs / "dance" / "0.flac")
    write(old.path, song("organ", 9))
    assert scanned.add().new == 1
    assert scanned.track(old.path).id != old.id
    assert [track.id for track in scanned.tracks(missing=True)] == [old.id]


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_an_unmounted_drive_deletes_nothing(scanned, songs, tmp_path, workers, mount_point_stays):
    before = ids(scanned)
    scanned.add([write(tmp_path / "local.flac", song(seed=9))])
    away = songs.rename(tmp_path / "away")
    if mount_point_stays:
        songs.mkdir()
    assert scanned.add().missing == 12
    assert scanned.similar(tmp_path / "local.flac") == []
    assert [match.track.path.name for match in scanned.similar(songs / "dance" / "0.flac")] == [
        "local.flac"
    ]
    os.replace(away, songs)
    workers.clear()
    assert (scanned.add().missing, workers.opened) == (0, [])
    assert before.items() <= ids(scanned).items()


def test_a_copy_found_while_the_drive_is_away_does_not_replace_it(scanned, songs, tmp_path):
    before, stick = scanned.tracks(), shutil.copytree(songs, tmp_path / "stick")
    away = songs.rename(tmp_path / "away")
    scanned.add([stick])
    assert scanned.track(before[0].path).path.is_relative_to(stick)
    away.rename(songs)
    assert scanned.forget(stick) == 0
    scanned.add()
    assert scanned.tracks() == before


def test_a_retag_that_keeps_size_and_date_is_noticed(scanned, songs):
    path = songs / "dance" / "0.flac"
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"dance0", b"sneaky"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    os.utime(songs / "dance" / "1.flac", (0, 2**33.5))  # A date past 64 bits of nanoseconds.
    scanned.add()
    assert scanned.track("etude sneaky").path == path


def test_forgetting_a_folder_keeps_tracks_that_are_also_elsewhere(scanned, songs):
    copy = shutil.copy(songs / "dance" / "0.flac", songs / "copy.flac")
    scanned.add()
    assert scanned.forget(songs / "dance") == 3
    assert scanned.track("dance0").path == copy
    assert len(scanned.similar("organ0", 50)) == 8
    assert scanned.add().new == 3


NAMES = st.sampled_from(["a.flac", "b.flac", "sub/c.flac"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.lists(st.dictionaries(NAMES, st.integers(0, 2)), min_size=1, max_size=5))
def test_the_library_mirrors_any_series_of_changes(twelve_songs, workers, states):
    with tempfile.TemporaryDirectory() as scratch, segue.Library(scratch) as library:
        music, first_ids = Path(scratch, "music"), {}
        for state in states:
            shutil.rmtree(music, ignore_errors=True)
            (music / "sub").mkdir(parents=True)
            for name, seed in state.items():
                shutil.copy2(twelve_songs / "organ" / f"{seed}.flac", music / name)
            library.add([music])
            found = {
                str(path.relative_to(music)): int(track.title[-1])
                for track in library.tracks()
                for path in library.paths(track)
            }
            assert found == state
            first_ids = ids(library) | first_ids
            assert {t.title: t.id for t in library.tracks(missing=None)} == first_ids
