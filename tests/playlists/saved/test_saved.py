"""Saved playlists, through the library."""

import shutil

import pytest

from segue.errors import EditedError, InputError
from tests.music import song, write


def titles(tracks):
    return [track.title for track in tracks]


def test_it_is_stored_with_its_request(shelf):
    made = shelf.playlist("organ0", 6, genre="baroque")
    shelf.save_playlist("  Früh  Stück ", made)
    saved = shelf.saved_playlist("FRÜH STÜCK")
    assert (saved.name, saved) == ("Früh Stück", made)
    assert saved.details.request["filters"] == {"genre": ["baroque"]}
    assert shelf.tracks_of("playlist:früh stück") == made


def test_renaming_and_deleting(shelf):
    for name in "ab":
        shelf.save_playlist(name, shelf.playlist("organ0", 3))
    with pytest.raises(InputError, match="already"):
        shelf.rename_playlist("a", "B")
    with pytest.raises(InputError, match="1 to 100"):
        shelf.rename_playlist("a", " ")
    shelf.rename_playlist("a", "C")
    shelf.delete_playlist("B")
    assert [each.name for each in shelf.saved_playlists()] == ["C"]
    with pytest.raises(InputError, match='no playlist "a"'):
        shelf.refresh_playlist("a")


def test_a_request_follows_the_playlist_that_it_names(shelf):
    shelf.save_playlist("organ1", shelf.tracks()[:3])
    shelf.save_playlist("other", shelf.playlist(["playlist:ORGAN1", "organ1"]))
    shelf.rename_playlist("organ1", "new")
    assert shelf.saved_playlist("other").details.request["seeds"] == ["playlist:new", "organ1"]


@pytest.mark.parametrize(("random_seed", "varies"), [(None, True), (0, False), (7, False)])
def test_a_refresh_varies_unless_the_random_seed_was_fixed(shelf, random_seed, varies):
    made = shelf.playlist("organ0", 5, variety=0 if varies else 1, random_seed=random_seed)
    shelf.save_playlist("a", made)
    fresh = [shelf.refresh_playlist("a") for _ in range(8)]
    assert {(len(each), each[0].title) for each in fresh} == {(5, "organ0")}
    assert any(each != made for each in fresh) == varies


def test_a_path_goes_another_way_between_the_same_ends(shelf):
    before = shelf.save_playlist("a", shelf.path("organ0", "dance0", 8, via="plucked0"))
    shelf.remove_from_playlist("a", [2])
    after = shelf.refresh_playlist("a")
    assert (len(after), after[0], after[-1]) == (8, before[0], before[-1])
    assert "plucked0" in titles(after)
    assert len(set(after) - set(before)) >= 2


def test_hand_edits_survive_refreshes(shelf):
    first = shelf.save_playlist("a", shelf.playlist("organ0", 8))
    shelf.remove_from_playlist("a", [2, 3])
    shelf.move_in_playlist("a", 6, 2)
    edited = shelf.add_to_playlist("a", "dance3", at=4)
    assert edited.details.edits == [None, "moved", None, "added", None, None, None]
    for _ in range(5):
        fresh = shelf.refresh_playlist("a")
        assert (fresh[0], fresh[1], fresh[3].title) == (first[0], first[7], "dance3")
        assert len(fresh) == len(set(fresh)) == 9
        assert set(first[1:3]).isdisjoint(fresh)
    assert "dance3" not in titles(shelf.refresh_playlist("a", forget_edits=True))
    assert not shelf.saved_playlist("a").details.by_hand


def test_the_seed_can_be_moved_or_removed(shelf):
    shelf.save_playlist("a", shelf.playlist("organ0", 5))
    shelf.move_in_playlist("a", 1, 5)
    assert titles(shelf.refresh_playlist("a")).index("organ0") == 4
    assert len(shelf.saved_playlist("a")) == 5
    shelf.remove_from_playlist("a", [5])
    assert "organ0" not in titles(shelf.refresh_playlist("a"))


def test_a_removed_track_that_is_added_again_stays(shelf):
    first = shelf.save_playlist("a", shelf.playlist("organ0", 4))
    shelf.remove_from_playlist("a", shelf.saved.positions("a", first[1]))
    assert shelf.add_to_playlist("a", first[1]).details.removed == 0
    assert first[1] in shelf.refresh_playlist("a")


@pytest.mark.parametrize("position", [0, -1, 4])
def test_a_bad_position_changes_nothing(shelf, position):
    saved = shelf.save_playlist("a", shelf.playlist("organ0", 3))
    with pytest.raises(InputError, match="no position"):
        shelf.remove_from_playlist("a", [1, position])
    assert shelf.saved_playlist("a") == saved


def test_saving_over_a_name_never_loses_edits(shelf):
    shelf.save_playlist("a", shelf.playlist("plucked0", 4))
    shelf.save_playlist("a", shelf.playlist("organ0", 4))
    shelf.add_to_playlist("a", "dance3")
    again = shelf.save_playlist("a", shelf.playlist("organ0", 4))
    assert (len(again), again[-1].title, again.notice) == (
        5,
        "dance3",
        "Your edits to it were kept.",
    )
    with pytest.raises(EditedError):
        shelf.save_playlist("A", shelf.playlist("organ1", 4))
    assert shelf.saved_playlist("a") == again
    assert "dance3" not in titles(
        shelf.save_playlist("a", shelf.playlist("organ1", 4), replace=True)
    )


def test_a_list_made_by_hand_keeps_its_tracks(shelf):
    tracks = shelf.browse.listed_tracks(["dance1", "organ2", "dance1"])
    shelf.save_playlist("a", tracks)
    assert shelf.refresh_playlist("a", forget_edits=True) == tracks
    with pytest.raises(EditedError):
        shelf.save_playlist("a", shelf.playlist("organ0"))


def test_banned_and_missing_tracks_do_not_play_until_they_are_back(scanned, songs, tmp_path):
    tracks = scanned.browse.listed_tracks(["dance1", "organ2", "plucked3"])
    scanned.save_playlist("a", tracks)
    scanned.never("dance1")
    shutil.move(songs / "organ", tmp_path / "away")
    scanned.add()
    assert titles(scanned.add_to_playlist("a", "dance0", at=2)) == [
        "Étude plucked3",
        "Étude dance0",
    ]
    scanned.never("dance1", False)
    shutil.move(tmp_path / "away", songs / "organ")
    scanned.add()
    assert scanned.saved_playlist("a")[:3] == tracks


@pytest.mark.parametrize("spelling", ["id:{0.id}", "{0.path}", "id:{0.id},"])
def test_seeds_and_edits_outlast_a_conversion(scanned, songs, spelling):
    seed = scanned.track("organ0")
    scanned.save_playlist("a", scanned.playlist(spelling.format(seed), 3))
    scanned.add_to_playlist("a", "dance1")
    for style, number in ("organ", 0), ("dance", 1):
        write(songs / style / f"{number}.mp3", song(style, number))
        (songs / style / f"{number}.flac").unlink()
    scanned.add()
    expected = [songs / "organ/0.mp3", songs / "dance/1.mp3"]
    assert [track.path for track in scanned.saved_playlist("a")[::3]] == expected
    assert scanned.removing([], missing=True).carry_out() == 2
    assert [track.path for track in scanned.refresh_playlist("a")[::3]] == expected


def test_a_copy_that_a_filter_chose_stays(scanned, songs):
    write(songs / "phone/0.mp3", song("organ", 0))
    scanned.add()
    made = scanned.playlist([], 1, folder=str(songs / "phone"))
    assert scanned.save_playlist("a", made)[0].path == songs / "phone/0.mp3"
    assert scanned.save_playlist("b", list(made))[0].path == songs / "organ/0.flac"
