"""Tracks that are a range of a larger file. Each player has its own way to name one."""

import os
import re
from contextlib import suppress
from pathlib import Path

from segue.errors import InputError
from segue.store import Store
from segue.track import Track

MPD_NAME = re.compile(r"(?is)(.*\.cue)[\\/]track(\d{4})")
MPV_NAME = re.compile(r"(?s)edl://%\d+%(.*),(\d+(?:\.\d+)?),(\d+(?:\.\d+)?)")
VLC_OPTION = re.compile(r"(?i)#EXTVLCOPT:(start|stop)-time=(\d+(?:\.\d+)?)")


def names_a_range(location: str) -> bool:
    return bool(MPD_NAME.fullmatch(location) or MPV_NAME.fullmatch(location))


def vlc_options(track: Track) -> list[str]:
    ends = {"start": track.start, "stop": track.end}
    return [f"{name}-time={time:.3f}" for name, time in ends.items() if time is not None]


def mpv_name(track: Track, location: str) -> str:
    start = track.start or 0
    length = track.end - start if track.end else track.duration
    return f"edl://%{len(os.fsencode(location))}%{location},{start:.3f},{length:.3f}"


def mpd_path(store: Store, track: Track) -> Path:
    """Return album.cue/track0001 for a track that a sheet names. MPD hides the file itself."""
    if not (sheet := store.files.sheet_of(track.path)):
        return track.path
    for number, (image, start) in enumerate(sheet_tracks(sheet), 1):
        if (image, start) == (track.path, track.start):
            return sheet / f"track{number:04}"
    if track.start is not None:
        raise InputError(f"{sheet} has changed since the last scan. Run: segue add")
    return track.path


def mpd_track(path: Path) -> tuple[Path, float | None] | None:
    """Undo `mpd_path`: return the file and the start that album.cue/track0001 stands for."""
    if cue := MPD_NAME.fullmatch(str(path)):
        with suppress(InputError, IndexError):
            return sheet_tracks(Path(cue[1]))[int(cue[2]) - 1]
    return None


def sheet_tracks(sheet: Path) -> list[tuple[Path, float | None]]:
    """Return each track's file and start, in the sheet's order."""
    from segue.audio.cue import read_sheet

    return [(image, cut.start) for image, cuts in read_sheet(sheet)[0].items() for cut in cuts]
