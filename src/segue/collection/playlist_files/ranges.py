"""Tracks that are a range of a larger file, as VLC and mpv name them."""

import os
import re
from collections.abc import Iterable

from segue.track import Track

MPV_NAME = re.compile(r"(?s)edl://%\d+%(.*),(\d+(?:\.\d+)?),(\d+(?:\.\d+)?)")
VLC_OPTION = re.compile(r"(?i)(start|stop)-time=(\d+(?:\.\d+)?)")


def vlc_options(track: Track) -> list[str]:
    ends = {"start": track.start, "stop": track.end}
    return [f"{name}-time={time:.3f}" for name, time in ends.items() if time is not None]


def vlc_range(options: Iterable[str]) -> tuple[float | None, float | None]:
    """Undo `vlc_options`."""
    times = {m[1].lower(): float(m[2]) for m in map(VLC_OPTION.fullmatch, options) if m}
    return times.get("start"), times.get("stop")


def mpv_name(track: Track, location: str) -> str:
    start = track.start or 0
    length = track.end - start if track.end else track.duration
    return f"edl://%{len(os.fsencode(location))}%{location},{start:.3f},{length:.3f}"
