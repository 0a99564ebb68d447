"""A command looks at its lists several times, and reads a pipe once."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.programs import run_segue


@pytest.mark.parametrize(
    "command",
    [
        "list --within PIPE",
        "similar dance0 --within PIPE",
        "playlist PIPE --within PIPE --save Piped",
        "path organ0 organ1 --within PIPE",
    ],
)
def test_a_named_pipe_is_written_once(scanned, tmp_path, command):
    listed = scanned.tracks(genre="organ")[:3]
    os.mkfifo(pipe := tmp_path / "pipe")
    words = [pipe if word == "PIPE" else word for word in command.split()]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(pipe.write_bytes, scanned.export(listed))
        try:
            done = run_segue(scanned.folder, *words, "--json")
        finally:  # Release the writer, if the command never opened the pipe.
            os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
    assert {track["id"] for track in json.loads(done.stdout)} == {track.id for track in listed}
