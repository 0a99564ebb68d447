import shutil

import numpy as np

from segue.maps import FILE_NAME, read_map
from tests.music import song, write


def test_a_new_track_is_placed_by_its_kind_and_no_other_moves(scanned, songs):
    before = scanned.browse.draw_map()
    write(songs / "new.flac", song("organ", 9))
    scanned.add()
    after = scanned.browse.draw_map()
    assert np.array_equal(after.positions[:12], before.positions)
    nearest = np.linalg.norm(after.positions[:12] - after.positions[12], axis=1).argmin()
    codes, legend = after.colourings["genre"]
    assert [legend[codes[row]]["name"] for row in (nearest, 12)] == ["organ", "Other"]


def test_missing_tracks_keep_their_places(scanned, songs):
    before = scanned.browse.draw_map()
    shutil.rmtree(songs / "dance")
    scanned.add()
    after = scanned.browse.draw_map()
    assert after.present.sum() == 8
    assert np.array_equal(after.positions, before.positions)


def test_a_library_that_has_more_than_doubled_is_laid_out_afresh(empty_library, songs):
    empty_library.add([songs / "organ"])
    assert empty_library.browse.draw_map().laid_out == 4
    empty_library.add([songs])
    assert empty_library.browse.draw_map().laid_out == 12


def test_a_map_from_the_middle_of_a_scan_is_replaced(empty_library, songs):
    empty_library.add([songs / "organ", songs / "dance"])
    with empty_library.scanner.lock.hold():
        assert empty_library.browse.draw_map().provisional
    empty_library.add([songs])
    after = empty_library.browse.draw_map()
    assert (after.laid_out, after.provisional) == (12, False)


def test_a_damaged_file_is_drawn_again(scanned):
    before = scanned.browse.draw_map()
    file = scanned.folder / FILE_NAME
    file.write_bytes(file.read_bytes()[:300])
    assert read_map(scanned.folder) is None
    scanned.browse.draw_map()
    assert np.array_equal(read_map(scanned.folder).positions, before.positions)
