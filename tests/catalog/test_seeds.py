import shutil

import pytest
import soxr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue.errors import SeedError
from tests.music import RATE, song, write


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
