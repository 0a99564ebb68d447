"""Running Segue and outside programs, as a user would."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

SEGUE = [sys.executable, "-m", "segue"]

TEST_ALL = bool(os.environ.get("SEGUE_TEST_ALL"))
"""Run the slow tests too, and fail where a test would skip for want of a program or a file."""

# Its own process group, which hears Ctrl-C even if the tests were started in the background.
AS_IN_A_TERMINAL = {
    "start_new_session": True,
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}


def run_segue(library, *arguments, **options):
    command = [*SEGUE, "--library", library, *arguments]
    defaults = {"stdin": subprocess.DEVNULL, "errors": "surrogateescape", "timeout": 120}
    return subprocess.run(command, capture_output=True, encoding="utf-8", **defaults | options)


def cannot_run(reason):
    """Skip the test for want of something, but fail it in CI."""
    (pytest.fail if TEST_ALL else pytest.skip)(reason)


def require(program):
    """Return a program's path. Where it is absent the test is skipped, but never in CI."""
    return shutil.which(program) or cannot_run(f"{program} is not installed")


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
