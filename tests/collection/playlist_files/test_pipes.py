"""A list from anywhere is a list, to sort and as a seed."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.programs import run_segue

LIST = "organ/0/0.flac\n./organ/0/1.flac\n"


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
@pytest.mark.parametrize("command", [["sort"], ["playlist", "-n", "2"]])
def test_standard_input(shelf, music, command, name):
    done = run_segue(shelf.folder, *command, name, stdin=None, input=LIST, cwd=music)
    paths = done.stdout.splitlines()[2::2]
    assert len(paths) == 2
    assert all(path.startswith(f"{music}/organ/") for path in paths)


def test_a_pipe_is_read_once_and_leads_from_the_working_folder(shelf, music, tmp_path, monkeypatch):
    monkeypatch.chdir(music)
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(pipe.write_text, LIST)
        assert [track.title for track in shelf.tracks_of(pipe)] == ["organ0", "organ1"]
    data = shelf.export(shelf.sort(pipe), tmp_path / "a.m3u", as_written=True)
    assert data.decode().splitlines()[2] == str(music / "organ/0/0.flac")


@pytest.mark.parametrize("name", ["a.pls", "a.XSPF", "a.txt"])
def test_every_format_is_a_seed(shelf, music, tmp_path, name):
    shelf.export(tracks := shelf.tracks_of(music / "organ/0"), tmp_path / name)
    assert shelf.tracks_of(tmp_path / name) == tracks
