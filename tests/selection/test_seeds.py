import shutil

import pytest
import soxr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue.errors import SeedError
from tests.music import RATE, song, write
from tests.shelf import music, shelf, shelf_folder

__all__ = ["music", "shelf", "shelf_folder"]


@pytest.mark.parametrize(
    "seed",
    ["etude DANCE1", "band 1 dance", "Dance Band 1 - Étude dance1", "étu dance1", "dance/1.flac"],
)
def test_words_and_the_end_of_a_path(scanned, songs, seed):
    assert scanned.track(seed).path == songs / "dance" / "1.flac"


def test_several_matches_are_listed(scanned):
    with pytest.raises(SeedError, match="matches 4 tracks") as raised:
        scanned.track("organ band")
    assert {track.genre for track in raised.value.candidates} == {"organ"}


def test_a_whole_name_beats_a_longer_one(scanned, songs):
    scanned.add(
        [write(songs / "a.flac", song(seed=9), artist="Dance Band 1", title="Étude dance1 (Live)")]
    )
    assert scanned.track("dance band 1 etude dance1").path == songs / "dance" / "1.flac"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.sampled_from(['"', "NOT OR", "name:*", "\0", "x" * 5000, "\udce9", "id:99"]))
def test_any_text_is_only_ever_words(scanned, text):
    with pytest.raises(SeedError):
        scanned.track(f"{text} nowhere")


@pytest.mark.parametrize(
    ("name", "gain", "rate"),
    [("a.flac", 0.02, RATE), ("a.wav", 1, 32000), ("a.mp3", 1, RATE), ("a.opus", 0.5, 48000)],
)
def test_an_outside_copy_at_another_volume_rate_or_codec_finds_its_source(
    scanned, tmp_path, name, gain, rate
):
    copy = write(tmp_path / name, gain * soxr.resample(song("dance", 2), RATE, rate), rate)
    assert scanned.similar(copy)[0].track.title == "Étude dance2"
    assert len(scanned.tracks()) == 12


def test_an_identical_file_outside_is_the_stored_track(scanned, songs, tmp_path):
    copy = shutil.copy(songs / "dance" / "2.flac", tmp_path / "copy.flac")
    assert scanned.similar(copy) == scanned.similar("dance2")


def test_a_file_that_is_not_audio_says_so(scanned, tmp_path):
    (tmp_path / "a.mp3").touch()
    with pytest.raises(SeedError, match="the file is empty"):
        scanned.similar(tmp_path / "a.mp3")


@pytest.fixture(params=["folder", "album", "words", "artist", "playlist"])
def a_set(request, shelf, music, tmp_path):
    """Four tracks, named in each of the ways."""
    shelf.export(shelf.tracks_of(music / "plucked/0"), tmp_path / "a.m3u")
    return {
        "folder": music / "plucked/0",
        "album": "Album:greatest pluckeda",
        "words": "greatest pluckeda",
        "artist": "artist:The Plucked Band 0",
        "playlist": tmp_path / "a.m3u",
    }[request.param]


def test_every_command_takes_a_set(shelf, a_set):
    members = [shelf.track(f"plucked/0/{number}.flac") for number in range(4)]
    assert shelf.tracks_of(a_set) == members
    assert shelf.playlist(a_set)[0] == members[0]
    assert [play.track for play in shelf.listen(a_set).trail()] == members
    assert shelf.path(a_set, "organ0")[0] in members
    assert {track.id for track in shelf.sort(a_set)} == {track.id for track in members}
    with pytest.raises(SeedError, match="matches 4 tracks") as raised:
        shelf.track(a_set)
    assert raised.value.candidates == members
    if a_set == "greatest pluckeda":
        for change in (shelf.never, shelf.forget):
            with pytest.raises(SeedError, match="No file"):
                change(a_set)
    else:
        assert shelf.never(a_set) == shelf.never_tracks() == members
        assert shelf.forget(a_set) == 4


def test_a_folder_forgotten_through_a_link_keeps_the_tracks_that_are_elsewhere(scanned, songs):
    shutil.copytree(songs / "dance", songs / "downloads")
    scanned.add()
    (link := songs.with_name("link")).symlink_to(songs)
    assert scanned.forget(link / "downloads") == 0
    assert scanned.paths(scanned.track("dance0")) == [songs / "dance/0.flac"]


def test_a_list_bans_its_tracks_that_are_in_the_library(scanned, songs, tmp_path):
    outside = write(tmp_path / "new.flac", song(seed=9))
    (tmp_path / "a.m3u").write_text(f"{outside}\n{songs}/dance/0.flac")
    with pytest.raises(SeedError, match="not in the library"):
        scanned.never(["dance1", outside])
    assert scanned.never(tmp_path / "a.m3u") == scanned.never_tracks() == [scanned.track("dance0")]


def test_a_set_is_as_similar_as_its_tracks_are_on_average(shelf):
    members = shelf.tracks_of("album:greatest dancea")
    singly = [{m.track: m.similarity for m in shelf.similar(track, 47)} for track in members]
    matches = shelf.similar(members[0].path.parent, 99)
    assert len(matches) == 44
    for match in matches:
        mean = sum(scores[match.track] for scores in singly) / 4
        assert match.similarity == pytest.approx(mean, abs=1e-5)


@pytest.mark.parametrize("seed", ["artist:nobody", "album:nothing", "artist:", "album:"])
def test_an_unknown_artist_or_album_is_named(shelf, seed):
    with pytest.raises(SeedError, match=f"No {seed.partition(':')[0]} matches"):
        shelf.radio(seed)


def test_the_end_of_a_missing_files_path_still_names_it(scanned, songs):
    shutil.rmtree(songs / "dance")
    scanned.add()
    assert scanned.track("Dance/1.flac").missing
