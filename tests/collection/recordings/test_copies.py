"""The best copy plays, and what a listener did follows the recording."""

import json
import shutil
from contextlib import closing

import pytest
from mutagen.flac import FLAC

import segue
from segue.errors import SeedError
from segue.store import Store
from tests.music import STYLES, song, write
from tests.programs import run_segue
from tests.shelf import shelf, shelf_folder

__all__ = ["shelf", "shelf_folder"]


def names(tracks):
    return [f"{track.path.parent.name}/{track.path.name}" for track in tracks]


def convert(songs, folder, suffix=".mp3"):
    """Write the twelve songs in another format, with no tags and other names."""
    for style in STYLES:
        for seed in range(4):
            write(folder / f"{style[0]}{seed}{suffix}", song(style, seed))
    return folder


def test_copies_are_listed_best_first_and_play_once(scanned, songs):
    write(songs / "copy.mp3", song("dance", 1) / 2)
    write(songs / "copy.wv", song("dance", 1), artist="Dance Band 1", title="Étude dance1")
    shutil.copy(songs / "organ" / "2.flac", songs / "same.flac")
    scanned.add()
    first, second = scanned.duplicates()
    assert [track.codec for track in first][2:] == ["mp3"]
    assert first[0].bitrate > first[1].bitrate
    assert names(second) == ["organ/2.flac", "music/same.flac"]
    for tracks in (scanned.playlist("dance0"), scanned.path("dance0", "organ0")):
        assert len(tracks) == 12
        assert first[0].path in [track.path for track in tracks]
        assert "--keep-copies" in tracks.notice
    assert len(scanned.playlist("dance0", keep_copies=True)) == 14
    assert scanned.track("dance1").path == first[0].path
    assert scanned.playlist(songs / "copy.mp3")[0].codec == "mp3"

    listed = json.loads(run_segue(scanned.folder, "duplicates", "--json").stdout)
    assert [(each["recording"], each["best"]) for each in listed[2:4]] == [(1, False), (2, True)]
    assert listed[2]["size"] == (songs / "copy.mp3").stat().st_size
    best, _, worst = run_segue(scanned.folder, "duplicates").stdout.splitlines()[1:4]
    assert (best.split()[0], worst.split()[:4]) == ("best", ["0:12", "mp3", "96", "kbit/s"])


def test_a_library_of_two(empty_library, tmp_path):
    for name, seed in [("a.flac", 0), ("b.flac", 1)]:
        empty_library.add(write(tmp_path / name, song("dance", seed)))
    assert empty_library.duplicates() == []
    empty_library.forget(tmp_path / "b.flac")
    empty_library.add(write(tmp_path / "c.mp3", song("dance", 0)))
    assert [len(group) for group in empty_library.duplicates()] == [2]


def test_no_two_different_songs_are_merged(shelf):
    with closing(Store(shelf.folder)) as store:
        assert store.recordings.all() == []


def test_a_worse_copy_plays_only_where_the_best_cannot(scanned, songs):
    scanned.add(convert(songs, songs / "phone"))
    for seed in ("dance0", songs / "phone"):
        assert {track.codec for track in scanned.playlist(seed)} == {"flac"}
    assert {t.codec for t in scanned.playlist("dance0", folder="phone")[1:]} == {"mp3"}
    radio = scanned.radio("dance0")
    assert {track.codec for track in radio.choices(20)} == {"flac"}
    radio.pass_over((first := radio.peek()).id)
    [instead] = [track for track in radio.choices(20) if track.title == first.title]
    assert instead.codec == "mp3"


def test_a_seed_from_outside_keeps_its_copy_out(scanned, tmp_path):
    tracks = scanned.playlist(write(tmp_path / "outside.mp3", song("dance", 1)))
    assert (len(tracks), "dance/1.flac" in names(tracks)) == (12, False)


def test_the_tagged_file_stands_for_an_untagged_one(empty_library, songs, tmp_path):
    bare = FLAC(shutil.copy(songs / "organ/1.flac", tmp_path / "download.flac"))
    bare.delete()
    empty_library.add(bare.filename)
    empty_library.add([songs, write(tmp_path / "rip.wav", song("organ", 2))])
    assert names([empty_library.track("id:1")]) == ["organ/1.flac"]
    assert len(empty_library.playlist("dance0", exclude_genre="organ")) == 8
    played = empty_library.playlist("dance0", artist="Organ Band 2")
    assert [(t.path.name, t.artist) for t in played[1:]] == [("rip.wav", "Organ Band 2")]


@pytest.fixture
def listened(scanned):
    radio = scanned.radio("dance0", station="Night")
    for _ in range(3):
        radio.accept(radio.next())
    scanned.never("organ1")
    return scanned


def assert_history_is_whole(library):
    assert sorted(names(library.station_tracks("Night"))) == [f"new/d{n}.mp3" for n in range(4)]
    assert names(library.never_tracks()) == ["new/o1.mp3"]
    left = {track.path.stem for track in library.radio(station="Night").choices(20)}
    assert left == {"d1", "d2", "d3", "o0", "o2", "o3", "p0", "p1", "p2", "p3"}
    everything = library.playlist(library.station_tracks("Night")[0], 30, keep_copies=True)
    assert (len(everything), "new/o1.mp3" in names(everything)) == (11, False)


def test_history_outlasts_converting_a_collection(listened, songs, tmp_path):
    convert(songs, tmp_path / "new")
    shutil.rmtree(songs)
    listened.add([songs, tmp_path / "new"])
    assert_history_is_whole(listened)
    assert names(listened.playlist("dance0", 1)) == ["new/d0.mp3"]
    removal = listened.removing([], missing=True)
    assert (removal.history, removal.carry_out()) == (0, 12)
    assert_history_is_whole(listened)


def test_history_imports_into_a_converted_collection(listened, songs, tmp_path):
    (tmp_path / "history.json").write_text(listened.export_history())
    with segue.Library(tmp_path / "other") as other:
        other.add(convert(songs, tmp_path / "new"))
        assert other.import_history(tmp_path / "history.json").unmatched == []
        assert_history_is_whole(other)
        assert other.import_history(tmp_path / "history.json").added == 0


def test_an_export_with_no_sound_goes_by_names(listened, tmp_path):
    exported = json.loads(listened.export_history())
    for track in exported["tracks"]:
        del track["audio"]["summary"]
    (tmp_path / "history.json").write_text(json.dumps(exported))
    write(tmp_path / "new/x.mp3", song("organ", 1), artist="ORGAN BAND 1", title="Etude organ1")
    write(tmp_path / "new/dance/0.mp3", song("dance", 0))
    write(tmp_path / "new/other/1.mp3", song("dance", 7))
    with segue.Library(tmp_path / "other") as other:
        other.add(tmp_path / "new")
        assert len(other.import_history(tmp_path / "history.json").unmatched) == 3
        assert names(other.never_tracks() + other.station_tracks("Night")) == [
            "new/x.mp3",
            "dance/0.mp3",
        ]


def test_a_ban_is_lifted_through_any_copy(scanned, songs):
    scanned.add(copy := write(songs / "copy.mp3", song("organ", 1)))
    scanned.never(copy)
    assert names(scanned.never_tracks()) == ["organ/1.flac"]
    assert len(scanned.browse.random_tracks(99)) == 11
    scanned.never(songs / "organ/1.flac", False)
    assert scanned.never_tracks() == []


def test_a_copy_that_was_just_heard_is_held_back(scanned, songs):
    scanned.add(copy := write(songs / "copy.mp3", song("dance", 1)))
    scanned.radio("organ0", history=True).play(copy)
    assert scanned.radio("dance0", history=True).choices(20)[-1].title == "Étude dance1"


def test_forgetting_by_words_takes_every_copy_and_by_id_only_one(scanned, songs):
    scanned.add([write(songs / f"{n}.mp3", song("dance", n)) for n in (1, 2)])
    assert scanned.forget("dance1") == 2
    assert scanned.forget(f"id:{scanned.track('dance2').id}") == 1


def test_new_tags_can_part_two_copies(scanned, songs):
    scanned.add(write(songs / "copy.flac", song("dance", 1) / 2, title="Étude dance1"))
    assert len(scanned.duplicates()) == 1
    file = FLAC(songs / "copy.flac")
    file["title"] = "Étude dance1 (Instrumental, 2011 Remaster)"
    file.save()
    scanned.add()
    assert scanned.duplicates() == []
    with pytest.raises(SeedError, match="2 tracks"):
        scanned.track("dance1")


def test_a_link_is_no_spare_copy(scanned, songs):
    (songs / "a.flac").symlink_to(songs / "dance/1.flac")
    (songs / "b.flac").hardlink_to(songs / "dance/2.flac")
    scanned.add()
    assert scanned.duplicates() == []
    scanned.add(shutil.copy(songs / "a.flac", songs / "z.flac"))
    assert list(map(names, scanned.duplicates())) == [["dance/1.flac", "music/z.flac"]]
