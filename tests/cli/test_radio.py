"""The commands for radios, stations and history, run as a user runs them."""

import json
import os
import subprocess

import pytest

from tests.mpd_server import running_mpd
from tests.programs import SEGUE, eventually, run_segue
from tests.stations import analysed, library

__all__ = ["analysed", "library"]


@pytest.fixture
def run(library):
    radio = library.radio("organ 0", station="evening")
    radio.accept("organ 1")
    radio.skip("dance 0")
    return lambda *arguments, **options: run_segue(library.folder, *arguments, **options)


def test_radio_plays_in_mpd_and_tidies_up(library, analysed):
    with running_mpd(analysed / "music") as server:
        server.client.playid(server.client.addid("organ/organ0.flac"))
        command = [*SEGUE, "--library", library.folder, "radio", "--mpd", "--genre", "dance"]
        environment = os.environ | {"MPD_HOST": str(server.socket)}
        server.client.pause(1)
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as radio:
            try:
                eventually(lambda: len(server.queue()) == 3 or radio.poll() is not None)
                assert [uri[:5] for uri in server.queue()] == ["organ", "dance", "dance"]
                assert radio.stdout.readline() == "Playing: organ band 0 - organ 0\n"
                assert radio.stdout.readline().startswith("Next: dance band")
            finally:
                radio.terminate()
        assert radio.returncode == 0
        assert server.queue() == ["organ/organ0.flac"]


def test_radio_with_no_mpd(run, tmp_path):
    done = run("radio", "--mpd", env=os.environ | {"MPD_HOST": str(tmp_path / "absent")})
    assert done.returncode == 1
    assert done.stderr.startswith("segue: Cannot reach MPD at")
    assert done.stderr.count("\n") == 1


def test_stations(run, library):
    assert run("stations", "rename", "Evening", "night").returncode == 0
    assert run("stations").stdout.splitlines()[1].split()[::3] == ["2", "night"]
    lines = run("stations", "export", "night").stdout.splitlines()
    assert lines[2::2] == [str(library.track(f"organ {n}").path) for n in (0, 1)]
    assert "--yes" in run("stations", "delete", "night").stderr
    assert run("stations", "delete", "night", "--yes").returncode == 0
    assert json.loads(run("stations", "--json").stdout) == []


def test_history(run, tmp_path):
    plays = json.loads(run("history", "-n", "2", "--json").stdout)
    assert [(p["title"], p["verdict"]) for p in plays] == [
        ("organ 1", "accepted"),
        ("dance 0", "skipped"),
    ]
    file = tmp_path / "history.json"
    assert run("history", "export", "-o", file).returncode == 0
    assert "exists already" in run("history", "export", "-o", file).stderr
    assert run("history", "import", file).stderr == "Added 0 records; 3 already there.\n"
    report = run_segue(tmp_path / "empty", "history", "import", file).stderr
    assert "Not in the library: dance band 0 - dance 0" in report
    assert "Left out the history of 3 tracks" in report


def test_never(run, library):
    run("never", "organ 2", "organ 3")
    run("never", "--undo", "organ 3")
    assert [track["title"] for track in json.loads(run("never", "--json").stdout)] == ["organ 2"]
    assert "organ 2" not in [track.title for track in library.playlist("organ 0", 24)]
