"""What to call a track so that MPD plays just that. A playlist cannot give MPD a range."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from segue.analysis.audio.extensions import SHEET, extension
from segue.collection.playlist_files.mpd_sheets import SheetSong, sheet_songs
from segue.errors import InputError
from segue.store import Store
from segue.track import Track

MPD_NAME = re.compile(r"(?is)(.*\.cue)[\\/]track(\d{4})")

_SAME = 0.05
_LONGEST_GAP = 5
"""Seconds at a track's end that MPD may count to the next."""


class UnplayableError(InputError):
    def __init__(self, track: Track, cause: str) -> None:
        super().__init__(f"MPD cannot play {track.name} from a playlist: {cause}.")


def mpd_path(store: Store, track: Track) -> Path:
    """Return album.cue/track0001 if that is the track, or else the file if that is."""
    own = store.files.sheet_of(track.path)
    is_part = track.start is not None or track.end is not None
    for sheet in _sheets(own, track.path.parent if is_part else None):
        for number, song in enumerate(sheet_songs(sheet), 1):
            if song.file == track.path and _plays(store, song, track, is_first=number == 1):
                return sheet / f"track{number:04}"
    if not is_part:
        return track.path  # MPD hides a file that a sheet names, but plays it when asked.
    if not own:
        cause = f"it is part of {track.path}, and no .cue file beside it says so"
    elif any(song.file == track.path for song in sheet_songs(own)):
        cause = f"MPD makes no song of just that part of {own}"
    else:
        cause = f'{own} needs the line FILE "{track.path.name}" WAVE, in UTF-8 with no BOM'
    raise UnplayableError(track, cause)


def mpd_track(path: Path) -> tuple[Path, float, float | None] | None:
    """Return the file, the start and the end of what MPD plays as album.cue/track0001."""
    if (name := MPD_NAME.fullmatch(str(path))) and (number := int(name[2])):
        for song in sheet_songs(Path(name[1]), in_every_version=False)[number - 1 : number]:
            return (song.file, song.start, song.end) if song.file else None
    return None


def _sheets(own: Path | None, folder: Path | None) -> Iterator[Path]:
    """A rip often has a second sheet, with the names that its files have now."""
    if own:
        yield own
    if folder:
        with suppress(OSError):
            names = sorted(os.listdir(folder))
            yield from (folder / name for name in names if _is_sheet(name))


def _is_sheet(name: str) -> bool:
    return extension(os.fsencode(name)) == SHEET and not name.startswith(".")


def _plays(store: Store, song: SheetSong, track: Track, *, is_first: bool) -> bool:
    if track.start is None:
        return (song.start, song.end, track.end) == (0, None, None)
    lead = track.start - song.start
    if lead < -_SAME or (lead > _SAME and not is_first):
        return False
    tracks = store.tracks.at(track.path)
    stop = song.end or max((each.end or each.duration for each in tracks), default=0)
    # A first song may begin with a pregap or a hidden track, which has no number.
    earlier = (t for t in tracks if song.start - _SAME < (t.start or 0) < track.start - _SAME)
    if any(each.track_number for each in earlier) or track.start > stop - _SAME:
        return False
    return -_SAME < (track.end or stop) - stop < _LONGEST_GAP
