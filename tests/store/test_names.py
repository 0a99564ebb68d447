"""Artists, albums and genres are rows that follow the tags."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from mutagen.flac import FLAC

from segue.errors import SeedError
from segue.names import is_composer, without_disc
from segue.selection.genres import Families, genres_in
from segue.store.albums import AlbumTrack, album_keys
from segue.store.database import Database
from tests.music import song, write


def names(library, table, column="name"):
    with closing(Database(library.folder / "library.sqlite")) as database:
        return sorted(database.column(f"SELECT {column} FROM {table}"))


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


def test_composers_works_and_sort_names_are_found(empty_library, tmp_path):
    tags = {"composer": "Antonio Vivaldi (1678-1741)", "work": "Le quattro stagioni"}
    spring = tagged(tmp_path / "m/1.flac", 1, artist="I Musici", title="Allegro", **tags)
    tide = tagged(tmp_path / "m/2.flac", 2, artist="港の灯", artistsort="Minato no Hi", title="潮")
    beck = tagged(tmp_path / "m/3.flac", 3, artist="Beck", title="Vivaldi")
    tagged(tmp_path / "m/4.flac", 4, artist="The Yardbirds", composer="Jeff Beck")
    empty_library.add(tmp_path / "m")
    for name, path in [("vivaldi", spring), ("minato no hi", tide), ("beck", beck)]:
        assert empty_library.track(f"artist:{name}").path == path
        assert [t.path for t in empty_library.playlist("yardbirds", artist=name)[1:]] == [path]
    assert [track.path for track in empty_library.search("vival stagioni")] == [spring]
    assert empty_library.track("vivaldi allegro").path == spring
    assert empty_library.track("vivaldi").path == beck
    with pytest.raises(SeedError, match='Did you mean "I Musici"'):
        empty_library.track("artist:musici")


@pytest.mark.parametrize(
    ("title", "tracks", "albums"),
    [
        # Each track is FOLDER ARTIST NUMBER ALBUM-ARTIST ID, where "-" is none.
        ("greatest hits", "x A - - -, x A - - -, x B - - -", "aab"),
        ("gold", "x A 1 - -, x B 1 - -, x A 2 - -, x B 2 - -", "abab"),
        ("summer", "x A 1 - -, x B 2 - -, y C 1 - -, y D 2 - -", "aabb"),
        ("score", "x A 1 V -, x B 2 - -, x C - V -", "aaa"),
        ("gold", "x/CD1 A 1 - -, x/Disc_2 B 1 - -, Gold(cd1) C 1 - -, Gold(cd2) D 1 - -", "aabb"),
        ("gold", "x A 1 - -, y A 2 - -, z A 1 A -", "aaa"),
        ("weezer", "x W 1 W blue, x W 2 W -, y W 1 W green", "aab"),
    ],
)
def test_which_tracks_of_one_title_are_one_album(title, tracks, albums):
    rows = [[None if v == "-" else v for v in each.split()] for each in tracks.split(",")]
    listed = [
        AlbumTrack(Path(f"/m/{folder}/{n}"), title, owner, artist, id, None, None, number)
        for n, (folder, artist, number, owner, id) in enumerate(rows)
    ]
    keys = list(map(album_keys(title, listed).get, listed))
    assert list(map(keys.index, keys)) == list(map(albums.index, albums))


def test_a_title_may_name_its_disc(empty_library, tmp_path):
    for disc, title in enumerate(["The Wall (Disc 1)", "The Wall [CD2]"]):
        tagged(tmp_path / f"m/{disc}/1.flac", disc, album=title, artist="A")
    empty_library.add(tmp_path / "m")
    assert names(empty_library, "albums", "title") == ["The Wall"]


def test_a_slash_does_not_divide_a_genre():
    assert genres_in("Singer/Songwriter") == ["Singer/Songwriter"]
    assert Families({}).of("Singer/Songwriter; Jazz/Funk") == ["folk", "jazz", "soul"]


def test_disco_is_seldom_a_disc():
    titles = ["Best of Disco 80", "Italo Disco 2", "Disco 80", "Éxitos (Disco 2)", "Disco 1"]
    assert list(map(without_disc, titles)) == [*titles[:3], "Éxitos", ""]


@pytest.mark.parametrize(
    ("composer", "names", "others"),
    [
        ("Johann Strauss II", ["strauss", "johann strauss"], ["ii", "johann"]),
        ("Bach, Johann Sebastian", ["bach", "johann sebastian bach"], ["sebastian"]),
        ("John Lennon, Paul McCartney", ["lennon", "mccartney"], ["paul"]),
    ],
)
def test_what_a_composer_is_called(composer, names, others):
    assert [name for name in names + others if is_composer(name, composer)] == names
