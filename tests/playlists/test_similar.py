import json

from tests.music import song, write
from tests.programs import run_segue
from tests.shelf import shelf, shelf_folder

__all__ = ["shelf", "shelf_folder"]


def test_artists_and_albums_are_ranked(shelf):
    found = shelf.similar("artist:dance band 0", 99)
    assert {each.artist for each in found[:3]} == {f"dance band {n}" for n in (1, 2, 3)}
    assert len(found) == 11
    assert all(0 < each.similarity < 1 for each in found)
    done = run_segue(shelf.folder, "similar", "album:greatest organa", "--year", "1980s", "--json")
    first, *others = json.loads(done.stdout)
    assert (first["album"], first["artist"], len(others)) == ("Greatest organb", "organ band 1", 2)
    assert {m.track.genre for m in shelf.similar("dance0", genre="baroque")} == {"Baroque"}


def test_two_styles_and_two_tracks_get_their_due(shelf, tmp_path):
    for seed, style in enumerate(["dance", "organ"] * 2, 30):
        write(tmp_path / f"m/{seed}.flac", song(style, seed, 8, 22050), 22050, artist="Both")
    for seed in (40, 41):
        write(tmp_path / f"m/{seed}.flac", song("dance", seed, 8, 22050), 22050, artist="Few")
    shelf.add(tmp_path / "m")
    kinds = {each.artist.split()[0] for each in shelf.similar("artist:both", 9)}
    assert kinds == {"dance", "organ", "Few"}
    assert {"Few", "Both"} <= {each.artist for each in shelf.similar("artist:dance band 0", 5)}
