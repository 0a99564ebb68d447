"""A list from anywhere is a list, to sort and as a seed."""

import io
import os
from threading import Thread

import pytest

from tests.music import song, write
from tests.programs import run_segue

LIST = "organ/0/0.flac\n./organ/0/1.flac\n"


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
@pytest.mark.parametrize("command", [["sort"], ["playlist", "-n", "2"]])
def test_standard_input(shelf, music, command, name):
    done = run_segue(shelf.folder, *command, name, stdin=None, input=LIST, cwd=music)
    paths = done.stdout.splitlines()[2::2]
    assert len(paths) == 2
    assert all(path.startswith(f"{music}/organ/") for path in paths)


@pytest.fixture
def pipe(tmp_path, music, monkeypatch):
    """Return a function that has a named pipe give one list. Its paths lead from the music."""
    monkeypatch.chdir(music)
    os.mkfifo(path := tmp_path / "pipe")

    def give(text):
        Thread(target=path.write_text, args=[text], daemon=True).start()
        return path

    return give


def test_a_pipe_leads_from_the_working_folder(shelf, music, tmp_path, pipe):
    assert [track.title for track in shelf.tracks_of(pipe(LIST))] == ["organ0", "organ1"]
    data = shelf.export(shelf.sort(pipe(LIST)), tmp_path / "a.m3u", as_written=True)
    assert data.decode().splitlines()[2] == str(music / "organ/0/0.flac")


@pytest.mark.parametrize(
    "ask",
    [
        lambda shelf, pipe: shelf.playlist(pipe, n=1)[0],
        lambda shelf, pipe: shelf.tracks(within=pipe)[0],
        lambda shelf, pipe: shelf.radio(pipe, within=pipe).trail()[0].track,
    ],
    ids=["seed", "filter", "radio"],
)
def test_a_pipe_is_read_once_for_each_request(shelf, pipe, ask):
    for number in range(2):
        assert ask(shelf, pipe(f"organ/0/{number}.flac")).title == f"organ{number}"


def test_two_spellings_of_a_pipe_are_one(shelf, pipe):
    path = pipe(LIST)
    found = shelf.playlist(os.path.relpath(path), within=path)
    assert {track.title for track in found} == {"organ0", "organ1"}


def test_both_names_of_standard_input_are_one(shelf, music, monkeypatch):
    monkeypatch.chdir(music)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LIST.encode())))
    found = shelf.playlist("-", within="/dev/stdin")
    assert {track.title for track in found} == {"organ0", "organ1"}


def test_a_radio_keeps_what_its_pipe_gave_through_a_scan(shelf, pipe, tmp_path):
    radio = shelf.radio("dance0", within=pipe(LIST))
    shelf.add(write(tmp_path / "new.flac", song(seed=99)))
    assert {track.title for track in iter(radio.next, None)} >= {"organ0", "organ1"}


@pytest.mark.parametrize("name", ["a.pls", "a.XSPF", "a.txt"])
def test_every_format_is_a_seed(shelf, music, tmp_path, name):
    shelf.export(tracks := shelf.tracks_of(music / "organ/0"), tmp_path / name)
    assert shelf.tracks_of(tmp_path / name) == tracks
