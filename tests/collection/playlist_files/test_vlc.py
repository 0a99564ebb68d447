"""Cue tracks in an exported playlist, as they sound in a real VLC."""

import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

import segue
from tests.conftest import scan_in_process
from tests.music import write
from tests.programs import require

RATE = 44100
STEP = 0.05
"""The seconds of sound in which one pitch is measured."""

LEEWAY = 0.3
"""VLC starts at a whole frame of the file, and looks only now and then whether to stop."""

SHEET = """FILE "side a.flac" WAVE
  TRACK 01 AUDIO
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    INDEX 01 00:03:00
  TRACK 03 AUDIO
    INDEX 01 00:06:45
"""
TONES = [(400, 3.0), (1000, 3.6), (1600, 3.2)]
"""Each track's pitch and length."""


@pytest.fixture(scope="module")
def library():
    """VLC will not run as root, so all this must be where another user can read it."""
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        (folder := Path(name)).chmod(0o755)
        tones = [np.sin(2 * np.pi * hz * np.arange(round(s * RATE)) / RATE) for hz, s in TONES]
        write(folder / "müsic" / "side a.flac", 0.3 * np.concatenate(tones), RATE)
        (folder / "müsic" / "album.cue").write_text(SHEET)
        scan_in_process(patch)
        with segue.Library(folder / "library") as library:
            library.add(folder / "müsic")
            yield library


def heard_in_vlc(playlist):
    """Return each pitch that VLC sends to its output, and for how long."""
    output = ["--aout=afile", "--audiofile-file=-", "--no-audiofile-wav"]
    output += ["--audiofile-format=s16", "--audiofile-channels=1"]
    command = [require("vlc"), "--intf=dummy", "--ignore-config", "--no-dbus", "--play-and-exit"]
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    done = subprocess.run([*command, *output, playlist], capture_output=True, timeout=120, **user)
    samples, size = np.frombuffer(done.stdout, np.int16), round(STEP * RATE)
    steps = samples[: len(samples) // size * size].reshape(-1, size)
    pitches = np.abs(np.fft.rfft(steps[steps.any(axis=1)])).argmax(axis=1) / STEP
    return [(float(hz), len(list(run)) * STEP) for hz, run in groupby(pitches.round(-2))]


@pytest.mark.slow
def test_vlc_plays_cue_tracks_as_their_ranges(library):
    order, playlists = [1, 0, 2], [library.folder.with_name(n) for n in ("mix.m3u", "mix.xspf")]
    for playlist, relative in zip(playlists, (False, True), strict=True):
        library.export([library.tracks()[number] for number in order], playlist, relative=relative)
        playlist.chmod(0o644)
    with ThreadPoolExecutor() as together:  # Each takes as long as its music.
        for heard in together.map(heard_in_vlc, playlists):
            tracks = [(hz, seconds) for hz, seconds in heard if seconds > LEEWAY]
            assert tracks == [pytest.approx(TONES[number], abs=LEEWAY) for number in order]
            assert sum(seconds for _, seconds in heard) == pytest.approx(9.8, abs=3 * LEEWAY)
