"""Running Segue and outside programs, as a user would."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

SEGUE = [sys.executable, "-m", "segue"]

# Its own process group, which hears Ctrl-C even if the tests were started in the background.
AS_IN_A_TERMINAL = {
    "start_new_session": True,
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}


def run_segue(library, *arguments, **options):
    command = [*SEGUE, "--library", library, *arguments]
    defaults = {"stdin": subprocess.DEVNULL, "errors": "surrogateescape", "timeout": 120}
    return subprocess.run(command, capture_output=True, encoding="utf-8", **defaults | options)


def require(program):
    """Return a program's path. Where it is absent the test is skipped, but never in CI."""
    if path := shutil.which(program):
        return path
    stop = pytest.fail if os.environ.get("SEGUE_TEST_ALL") else pytest.skip
    return stop(f"{program} is not installed")


def ffmpeg(*arguments):
    """Run the ffmpeg program, and return what it wrote to a pipe."""
    command = [require("ffmpeg"), "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def eventually(condition, seconds=60):
    """Return the condition's value as soon as it is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
