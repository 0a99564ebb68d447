"""Artists, albums and genres are rows that follow the tags."""

import shutil

from mutagen.flac import FLAC

from tests.music import song, write


def names(library, table, column="name"):
    return sorted(library._store._database.column(f"SELECT {column} FROM {table}"))


def tagged(path, seed, **tags):
    file = FLAC(write(path, song(seed=seed, seconds=3)))
    file.update(tags)
    file.save()
    return path


def test_a_track_keeps_all_its_artists_and_genres(empty_library, tmp_path):
    one = tagged(tmp_path / "m/1.flac", 1, artist=["Björk", "A & B"], genre=["Pop", "Christmas"])
    two = tagged(tmp_path / "m/2.flac", 2, artist="bjork with C", artists=["bjork", "C"])
    empty_library.add(tmp_path / "m")
    first, second = empty_library.tracks()
    assert (first.artists, first.genres) == (["Björk", "A & B"], ["Pop", "Christmas"])
    assert (second.artist, second.artists, second.genres) == ("bjork with C", ["bjork", "C"], [])
    assert [track.path for track in empty_library.tracks_of("artist:BJORK")] == [one, two]
    assert empty_library.track("artist:c") == second
    assert empty_library.playlist(two) == [second]  # The second genre keeps the other apart.


def test_an_album_spans_discs_and_its_title_does_not_make_it(empty_library, tmp_path):
    discs = [
        tagged(tmp_path / f"m/a/CD{disc}/{name}.flac", seed, album="Hits", artist="A", **numbers)
        for seed, (disc, name, numbers) in enumerate(
            [
                (1, "z", {"discnumber": "1", "tracknumber": "2"}),
                (1, "y", {"discnumber": "1", "tracknumber": "10"}),
                (2, "x", {"discnumber": "2", "tracknumber": "1"}),
            ]
        )
    ]
    tagged(tmp_path / "m/b/1.flac", 5, album="Hits", artist="B")
    empty_library.add(tmp_path / "m")
    assert names(empty_library, "albums", "artist") == ["A", "B"]
    assert [track.path for track in empty_library.tracks_of("album:a hits")] == discs


def test_an_album_is_found_by_the_tags_of_any_copy(empty_library, tmp_path):
    bare = write(tmp_path / "m/a.flac", song(seconds=3))
    copy = FLAC(shutil.copy(bare, tmp_path / "m/b.flac"))
    copy["album"] = "Harbour"
    copy.save()
    empty_library.add(tmp_path / "m")
    assert empty_library.track("album:harbour").id == empty_library.track(bare).id


def test_rows_go_with_their_last_track(empty_library, tmp_path):
    path = tagged(tmp_path / "m/1.flac", 1, artist="Old", album="Old", genre="Old")
    empty_library.add(tmp_path / "m")
    tagged(path, 1, artist="New", album="New", genre="New")

    def rows():
        tables = [("artists",), ("albums", "title"), ("genres",)]
        return [names(empty_library, *table) for table in tables]

    empty_library.add()
    assert rows() == [["New"]] * 3
    empty_library.forget(path)
    assert rows() == [[]] * 3
