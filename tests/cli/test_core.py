"""The core commands, run as a user runs them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from importlib.metadata import version

import psutil
import pytest

from tests.music import song, write
from tests.programs import AS_IN_A_TERMINAL, SEGUE, eventually, run_segue


def json_of(library, *arguments):
    done = run_segue(library.folder, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_main_job_in_one_line(twelve_songs, tmp_path):
    seed = twelve_songs / "dance" / "0.flac"
    done = run_segue(tmp_path, "playlist", seed, "-n", "4", "--music", twelve_songs)
    lines = done.stdout.splitlines()
    assert lines[:3] == ["#EXTM3U", "#EXTINF:12,Dance Band 0 - Étude dance0", str(seed)]
    assert sorted(lines[2::2]) == [str(seed.with_stem(str(number))) for number in range(4)]
    assert "12/12" in done.stderr
    assert done.stderr.endswith("12 new, 0 unchanged, 0 failed\n")


def test_similar(scanned):
    matches = json_of(scanned, "similar", "organ0", "-n", "3")
    assert [match["genre"] for match in matches] == ["organ"] * 3
    assert 1 >= matches[0]["similarity"] >= matches[2]["similarity"] >= 0
    header, first, *_ = run_segue(scanned.folder, "similar", "organ0").stdout.splitlines()
    assert header.split() == ["similarity", "timbre", "texture", "rhythm", "harmony", "track"]
    assert first.split()[0] == f"{matches[0]['similarity']:.3f}"


def test_list_show_and_forget(scanned, songs):
    assert json_of(scanned, "list", "--failed") == json_of(scanned, "list", "--missing") == []
    odd = write(songs / os.fsdecode(b"caf\xe9\x1b[2J.flac"), song(seed=9))
    (songs / "bad.mp3").touch()
    shutil.rmtree(songs / "organ")
    scanned.add()
    assert str(odd) in [track["path"] for track in json_of(scanned, "list")]
    assert "\x1b" not in run_segue(scanned.folder, "list").stdout
    assert json_of(scanned, "list", "--failed") == [
        {"path": str(songs / "bad.mp3"), "reason": "the file is empty"}
    ]
    assert "(missing)" in run_segue(scanned.folder, "show", songs / "organ" / "0.flac").stdout
    assert "Forgot 4 tracks" in run_segue(scanned.folder, "forget", "--missing").stderr
    assert len(scanned.tracks(missing=None)) == 9


def test_forget_says_first_how_much_history_would_go(scanned):
    radio = scanned.radio("dance0", station="Evening")
    radio.skip(track := radio.next())
    refused = run_segue(scanned.folder, "forget", track.path)
    assert (refused.returncode, "1 track, and 1 " in refused.stderr) == (1, True)
    assert len(scanned.tracks()) == 12
    run_segue(scanned.folder, "forget", "--yes", track.path)
    assert len(scanned.tracks()) == 11


def test_evaluate_from_tags_a_table_and_folders(scanned, songs):
    rows = "".join(
        f"{path.relative_to(songs)},{path.parent.name}\n" for path in songs.rglob("*.flac")
    )
    (songs / "labels.csv").write_text("path,genre\n" + rows)
    for source in ([], [songs / "labels.csv"], [songs]):
        [scores] = json_of(scanned, "evaluate", *source)
        assert (scores["nearest"], scores["precision"]) == (100, pytest.approx(30))


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["similar", "nothing like it"], "segue list"),
        (["similar", "dance0", "-n", "0"], "segue similar --help"),
        (["similar", "dance0", "--method", "moc"], "segue add --method moc"),
        (["playlist", "dance0", "--method", "best"], "Choose from: facets"),
        (["add", "--bogus"], "segue add --help"),
        (["add", "/no/such/folder"], "no file or folder"),
        (["dance"], "segue --help"),
    ],
)
def test_a_mistake_gets_one_line_that_says_what_to_do(scanned, arguments, advice):
    done = run_segue(scanned.folder, *arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode > 0, done.stdout, advice in line) == (True, "", True)


def test_a_query_on_an_empty_library(tmp_path):
    done = run_segue(tmp_path, "playlist", "anything")
    assert done.returncode == 1
    assert done.stderr == "segue: The library is empty. Add your music with: segue add FOLDER\n"


def test_a_closed_pipe_ends_quietly(scanned):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*SEGUE, "--library", scanned.folder, "list"]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


@pytest.mark.parametrize("megabytes", [0, 14, 35], ids=["at once", "as workers start", "later"])
def test_ctrl_c_ends_quietly(twelve_songs, tmp_path, megabytes):
    command = [*SEGUE, "--library", tmp_path, "add", "--jobs", "2", twelve_songs]
    scan = psutil.Popen(command, stderr=subprocess.PIPE, **AS_IN_A_TERMINAL)

    def workers():
        return [child for child in scan.children() if "popen_loky" in " ".join(child.cmdline())]

    eventually(lambda: any(worker.memory_info().rss > megabytes * 1e6 for worker in workers()))
    os.killpg(scan.pid, signal.SIGINT)
    complaints = scan.communicate()[1].decode()
    assert scan.returncode in (130, -signal.SIGINT), complaints  # A shell shows both as 130.
    assert all(line.startswith("Analysing") for line in complaints.splitlines()), complaints


def test_version_and_completion(tmp_path):
    assert run_segue(tmp_path, "--version").stdout == f"segue {version('segue')}\n"
    typed = {"_SEGUE_COMPLETE": "complete_bash", "COMP_WORDS": "segue sim", "COMP_CWORD": "1"}
    assert run_segue(tmp_path, env=os.environ | typed).stdout == "similar\n"


def test_a_query_imports_nothing_slow(scanned):
    command = [sys.executable, "-X", "importtime", *SEGUE[1:], "--library", scanned.folder]
    done = subprocess.run([*command, "playlist", "dance0"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {
        "av",
        "mutagen",
        "scipy",
        "sklearn",
        "rich",
        "pebble",
        "pydantic",
        "charset_normalizer",
    }
