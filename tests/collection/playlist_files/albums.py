"""A library of the twelve songs and an album under a cue sheet."""

import numpy as np
import pytest

from tests.music import song, write

SHEET = """PERFORMER "Café Trio"
TITLE "Live"
FILE "{file}" WAVE
TRACK 01 AUDIO
 TITLE "One"
 INDEX 01 00:00:00
TRACK 02 AUDIO
 TITLE "Two: ¿what?"
 INDEX 01 00:12:00
TRACK 03 AUDIO
 TITLE "Three"
 INDEX 01 00:24:00
"""


def write_album(folder, named="live.flac", first=50):
    """Return the sound of each track."""
    parts = [song("plucked", first + number) for number in range(3)]
    write(folder / "live.flac", np.concatenate(parts))
    (folder / "live.cue").write_text(SHEET.format(file=named), "utf-8")
    return parts


@pytest.fixture
def album(scanned, songs):
    write_album(songs / "live")
    scanned.add()
    return scanned.browse.tracks_at(songs / "live/live.flac")
