"""The playlist commands, run as a user runs them."""

import json
import os
import subprocess
import sys

import pytest

from tests.music import song, write
from tests.programs import SEGUE, eventually, run_segue
from tests.stations import analysed, library

__all__ = ["analysed", "library"]


def test_options_reach_the_library(scanned):
    options = "-n 5 --unlike organ1 --weight rhythm=2 --exclude-genre plucked --variety 1 --json"
    done = run_segue(scanned.folder, "playlist", "dance0", "organ0", *options.split())
    expected = scanned.playlist(
        ["dance0", "organ0"],
        5,
        unlike="organ1",
        weights={"rhythm": 2},
        exclude_genre="plucked",
        variety=1,
        random_seed=int(done.stderr.split("--random-seed")[1]),
    )
    assert json.loads(done.stdout) == [track.as_dict() for track in expected]


def test_a_path_stays_away_from_a_sound(scanned):
    def ids(*options):
        done = run_segue(scanned.folder, "path", "dance0", "organ0", "-n", "5", "--json", *options)
        return [track["id"] for track in json.loads(done.stdout)]

    on_the_way = ids()[2]
    detour = ids("--unlike", f"id:{on_the_way}")
    assert (len(detour), on_the_way in detour) == (5, False)


def test_too_few_tracks_are_said_to_be(scanned):
    done = run_segue(scanned.folder, "path", "dance0", "organ0", "--genre", "dance")
    assert (done.returncode, done.stdout.count("#EXTINF")) == (0, 5)
    assert done.stderr.startswith("Found only 5 tracks. The rest are left out by the filter genre")


def test_sorting_in_place_keeps_the_spelling(scanned, songs):
    lines = ["dance/0.flac", "organ\\0.flac", "dance/1.flac"]
    (songs / "a.m3u").write_text("\n".join(lines))
    done = run_segue(scanned.folder, "sort", "a.m3u", "-o", "a.m3u", cwd=songs)
    assert (done.returncode, done.stdout) == (0, "")
    assert (songs / "a.m3u").read_text().splitlines()[2::2] == [lines[0], lines[2], lines[1]]


def test_duplicates_and_genres(scanned, songs):
    assert run_segue(scanned.folder, "duplicates", "--json").stdout == "[]\n"
    copy = write(songs / "z\x1b[2J.mp3", song("dance", 1))
    scanned.add()
    listed = json.loads(run_segue(scanned.folder, "duplicates", "--json").stdout)
    assert [(each["path"], each["recording"]) for each in listed][1:] == [(str(copy), 1)]
    shown = (
        run_segue(scanned.folder, "duplicates").stdout + run_segue(scanned.folder, "genres").stdout
    )
    assert "dance?" in shown
    assert "\x1b" not in shown


@pytest.mark.skipif(sys.platform != "linux", reason="it stands in for xdg-open")
def test_open_hands_the_file_to_the_desktop(library, tmp_path):
    opener, opened = tmp_path / "xdg-open", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\ncp "$1" "{opened}.part" && mv "{opened}.part" "{opened}"')
    opener.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    run_segue(library.folder, "playlist", "dance 0", "-n", "3", "--open", env=environment)
    eventually(opened.exists)
    assert opened.read_bytes() == library.export(library.playlist("dance 0", 3))
    done = run_segue(library.folder, "playlist", "dance 0", "--open", env=os.environ | {"PATH": ""})
    assert (done.returncode, "playlist.m3u" in done.stderr) == (1, True)


def test_standard_output_is_not_replaced(library, tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    command = [*SEGUE, "--library", library.folder, "playlist", "dance 0", "-o", "/dev/stdout"]
    with log.open("a") as output:
        subprocess.run(command, stdout=output, check=True)
    assert log.read_text().startswith("before\n#EXTM3U")


@pytest.mark.skipif(sys.platform != "linux", reason="names are always UTF-8 elsewhere")
def test_names_that_the_locale_cannot_spell_are_one_line(library, tmp_path):
    (tmp_path / "a.m3u").write_text("夜の音楽.flac", "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run_segue(library.folder, "sort", tmp_path / "a.m3u", env=os.environ | ascii_only)
    assert done.stderr.endswith("need a UTF-8 locale.\n")


@pytest.mark.parametrize(
    "options",
    [
        "--weight rhythm",
        "--duration 3",
        "-o song.mp3",
        "--json --format xspf",
        "--rules a.toml --no-rules",
    ],
)
def test_a_bad_option_is_one_line_and_no_scan(tmp_path, twelve_songs, options):
    arguments = ["playlist", "dance0", "--music", twelve_songs, *options.split()]
    done = run_segue(tmp_path, *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


def test_the_main_job_imports_nothing_slow(library):
    command = [sys.executable, "-X", "importtime", "-m", "segue", "--library", library.folder]
    done = subprocess.run([*command, "playlist", "dance 0"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "segue.playlists.order" in imported
    assert not imported & {"av", "scipy", "rich", "charset_normalizer", "xml", "numpy.random"}
