"""Index files that grow in place."""

import shutil
from contextlib import closing

import numpy as np
import pytest

import segue
from segue.analysis.methods import method_named
from segue.collection.index.fits import load_index
from segue.store import Store
from segue.store.index_files import IndexFiles
from segue.store.lock import Lock
from tests.music import song, write


def loaded(folder):
    with closing(Store(folder)) as store:
        index = load_index(store, method_named("facets"))
        return index.ids.tolist(), index.missing.tolist(), index.points.copy()


def assert_as_if_rebuilt(folder):
    *rows, points = loaded(folder)
    for file in folder.glob("*.index"):
        file.unlink()
    *expected_rows, expected = loaded(folder)
    assert rows == expected_rows
    np.testing.assert_allclose(points, expected, atol=1e-5)


@pytest.fixture
def new(songs):
    return write(songs / "new.flac", song(seed=9))


def test_a_reader_keeps_its_points_while_more_are_appended(scanned, store, songs):
    path, mapped = scanned.folder / "facets.index", load_index(store, method_named("facets")).points
    inode, before = path.stat().st_ino, mapped.copy()
    write(songs / "new.flac", song(seed=9))
    (songs / "dance/1.flac").unlink()
    scanned.add()
    assert (path.stat().st_ino, path.stat().st_size) == (inode, before.nbytes // 12 * 13)
    np.testing.assert_array_equal(mapped, before)
    assert loaded(scanned.folder)[:2] == (list(range(1, 14)), [1])
    assert_as_if_rebuilt(scanned.folder)


def test_as_many_added_as_forgotten(scanned, new):
    scanned.forget("dance1")
    scanned.add([new])
    assert loaded(scanned.folder)[0] == [1, *range(3, 14)]
    assert_as_if_rebuilt(scanned.folder)


def test_a_crash_while_appending_costs_only_the_new_points(scanned, new, monkeypatch):
    def crash(self, listing):
        with (scanned.folder / "facets.index").open("r+b") as file:
            file.seek(-100, 2)
            file.write(b"torn" * 1000)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(IndexFiles, "_list", crash)
        with pytest.raises(KeyboardInterrupt):
            scanned.add([new])
    method, sizes = method_named("facets"), []
    project = method.project
    monkeypatch.setattr(method, "project", lambda fit, s: sizes.append(len(s)) or project(fit, s))
    assert (len(loaded(scanned.folder)[0]), sizes) == (13, [1])
    assert_as_if_rebuilt(scanned.folder)


@pytest.mark.parametrize("name", ["facets.index", "facets.rows.index"])
@pytest.mark.parametrize("kept", [0, 64, -8])
def test_damage_is_not_carried_into_a_longer_index(scanned, new, name, kept):
    good = (path := scanned.folder / name).read_bytes()
    path.unlink()
    path.write_bytes(good[:kept].ljust(len(good), b"\1"))
    scanned.add([new])
    assert_as_if_rebuilt(scanned.folder)


def test_while_another_process_writes_the_files_are_left_alone(scanned, new):
    before = [file.read_bytes() for file in sorted(scanned.folder.glob("*.index"))]
    with Lock(scanned.folder / "index.lock").hold():
        scanned.add([new])
        assert len(scanned.similar(new, 20)) == 12
    assert [file.read_bytes() for file in sorted(scanned.folder.glob("*.index"))] == before


def test_an_index_that_is_ahead_of_a_restored_database_is_not_trusted(scanned, new, tmp_path):
    scanned.close()
    backup = shutil.copy(database := scanned.folder / "library.sqlite", tmp_path)
    scanned.add([new])
    scanned.close()
    shutil.copy(backup, database)
    scanned.add([write(new, song("organ", 8))])
    assert_as_if_rebuilt(scanned.folder)


def test_a_rescan_that_finds_nothing_reads_no_points(scanned, monkeypatch):
    monkeypatch.delattr(IndexFiles, "points")
    with segue.Library(scanned.folder) as library:
        assert library.add().unchanged == 12
