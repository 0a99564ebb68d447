import signal
import subprocess
import sys

import pytest

from segue import Library
from segue.errors import InputError, SeedError
from tests.music import song, write
from tests.stations import own_music, verdicts, write_song


def teach(radio):
    for verdict in (radio.skip, radio.accept, radio.skip, radio.play):
        verdict(radio.next())
    return radio


@pytest.mark.parametrize("strategy", ["gp", "s2-adaptive"])
def test_a_station_resumes_as_it_was(library, strategy):
    options = {"strategy": strategy, "unlike": "dance 0", "exclude_artist": "dance band 1"}
    radio = teach(library.radio("organ 0", station="Café", **options))
    radio.accept(radio.trail()[-1].track)
    radio.skip(radio.trail()[3].track)
    with Library(library.folder) as reopened:
        resumed = reopened.radio(station=" CAFE\u0301")
        assert resumed.trail() == radio.trail()
        new = [track for track in resumed.choices(24) if not resumed.verdict(track)]
        assert new == radio.choices(24)
        assert resumed.undo() == radio.trail()[3].track


def test_a_station_survives_a_crash(library):
    script = f"""import os, segue
radio = segue.Library({str(library.folder)!r}).radio("organ 0", station="s")
radio.skip("dance 1")
radio.next()
os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert [step.verdict for step in library.history("s")] == ["seed", "skipped", None]


def test_history_survives_moves_retagging_and_refits(library, analysed, tmp_path):
    library.radio("organ 0", station="s").skip("dance 1")
    music = own_music(library, analysed, tmp_path / "music")
    write_song(music, "dance", 1, title="renamed")
    for number in range(30, 36):
        write_song(music, "plucked", number)
    library.add(jobs=1)
    trail = library.radio(station="s").trail()
    assert verdicts(trail) == [("organ 0", "seed"), ("renamed", "skipped")]
    assert trail[0].track.path.is_relative_to(music)


def test_resuming_adds_seeds_and_replaces_only_the_settings_given(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    library.radio("organ 0", station="s", strategy="s2", exclude_folder="live")
    library.radio(["organ 0", "dance 0"], station="s", strategy="s1")
    [station] = library.stations()
    assert station.settings["strategy"] == "s1"
    assert str(tmp_path / "live") in station.settings["filters"]["exclude_folder"]
    assert verdicts(library.history("s")) == [("organ 0", "seed"), ("dance 0", "seed")]


def test_folders_and_rules_mean_the_same_on_resuming_elsewhere(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text("exclude.genre = 'organ'")
    library.radio("organ 0", station="s", rules="mine.toml", exclude_folder="dance")
    monkeypatch.chdir(library.folder)
    assert [track.genre for track in library.radio(station="s").choices(24)] == ["plucked"] * 8


def test_a_seed_must_be_in_the_library(library, tmp_path):
    with pytest.raises(SeedError, match="segue add"):
        library.radio(write(tmp_path / "new.flac", song("dance", 99)), station="s")
    assert library.stations() == []


def test_rename_and_delete_while_it_plays(library):
    radio = library.radio("organ 0", station="one")
    library.radio("dance 0", station="two")
    with pytest.raises(InputError, match="already"):
        library.rename_station("one", "TWO")
    library.rename_station("one", "One")
    library.rename_station("one", "'; DROP\n--")
    radio.skip("organ 1")
    assert [(s.name, s.skipped) for s in library.stations()] == [("'; DROP --", 1), ("two", 0)]
    library.delete_station("'; drop --")
    radio.skip("organ 2")
    assert [station.name for station in library.stations()] == ["two"]
    assert len(library.history()) == 4


def test_a_stations_tracks_are_those_accepted(library):
    radio = library.radio("organ 0", station="s")
    for number in (1, 2):
        radio.accept(f"organ {number}")
    radio.skip("organ 3")
    radio.next()
    library.never("organ 2")
    assert [track.title for track in library.station_tracks("s")] == ["organ 0", "organ 1"]


def test_a_rewound_station_plays_again_all_but_the_skipped(library):
    radio = teach(library.radio("organ 0", station="s"))
    list(iter(radio.next, None))
    resumed = library.radio(station="s")
    assert {resumed.verdict(track) for track in resumed.choices(99)} == {"accepted"}
    library.rewind_station("s")
    again = set(iter(library.radio(station="s").next, None))
    assert again == {step.track for step in radio.trail() if step.verdict != "skipped"}
    assert len(library.radio(station="s").choices(99)) < len(again)
    assert len(library.history("s")) == 24 + 22


def test_forgetting_counts_the_history_that_would_go(library):
    library.radio("organ 0", station="s").never("organ 1")
    assert library.removing(["organ 1"]).history == 2
