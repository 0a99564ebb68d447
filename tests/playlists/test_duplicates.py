import shutil

import numpy as np

from segue.playlists.duplicates import _suspects
from tests.indexes import Cosine, clustered, index_of
from tests.music import song, write


def test_copies_are_listed_and_play_once(scanned, songs):
    write(songs / "copy.mp3", song("dance", 1) / 2)
    write(songs / "copy.m4a", song("dance", 1))
    shutil.copy(songs / "organ" / "2.flac", songs / "same.flac")
    scanned.add()
    groups = [[str(t.path.relative_to(songs)) for t in group] for group in scanned.duplicates()]
    assert groups == [["copy.m4a", "copy.mp3", "dance/1.flac"], ["organ/2.flac", "same.flac"]]
    for tracks in (scanned.playlist("dance0"), scanned.path("dance0", "organ0")):
        assert len(tracks) == 12
        assert "--keep-copies" in tracks.notice
    assert len(scanned.playlist("dance0", keep_copies=True)) == 14


def test_a_library_of_two(empty_library, tmp_path):
    for name, seed in [("a.flac", 0), ("b.flac", 1)]:
        empty_library.add(write(tmp_path / name, song("dance", seed)))
    assert empty_library.duplicates() == []
    empty_library.forget(tmp_path / "b.flac")
    empty_library.add(write(tmp_path / "c.mp3", song("dance", 0)))
    assert [len(group) for group in empty_library.duplicates()] == [2]


def test_no_two_different_songs_are_merged(shelf):
    assert shelf.duplicates() == []


def test_trees_find_planted_pairs_among_thousands():
    points = clustered(np.arange(3000) % 30, size=64).points
    copies = points[:300] + np.random.default_rng(0).normal(0, 0.02, (300, 64))
    copies /= np.linalg.norm(copies, axis=1, keepdims=True)
    pairs = _suspects(index_of([*points, *copies], Cosine()), np.zeros(3300, np.float32))
    assert {(row, 3000 + row) for row in range(300)} <= set(map(tuple, pairs.tolist()))
    assert len(pairs) <= 3 * 3300
