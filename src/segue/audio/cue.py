"""Cue sheets, which divide audio files into tracks."""

import os
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PureWindowsPath

from segue.audio.kinds import AUDIO, extension
from segue.audio.tags.fields import file_tags, merged
from segue.audio.tags.values import Values
from segue.errors import InputError
from segue.tags import FileTags
from segue.text import read_text

LARGEST_SHEET_MEGABYTES = 1

_REMARKS = "GENRE|DATE|DISC|COMPOSER|REPLAYGAIN"
_LINE = re.compile(rf"\s*(?:REM\s+(?={_REMARKS}))?([A-Z_]+)\s*(.*)", re.IGNORECASE)
_FILE_TYPE = re.compile(r"\s(WAVE?|MP3|AIFF|FLAC|APE|BINARY|MOTOROLA)$", re.IGNORECASE)
_INDEX = re.compile(r"(\d{1,2})\s+(\d{1,5})[:.](\d{1,2})[:.](\d{1,2})(?!\d)")
_FRAMES_A_SECOND = 75
_VIDEO = {b"mkv", b"mp4", b"webm"}
_QUOTES = {'"': '"', "'": "'", "\u201c": "\u201d"}


@dataclass(frozen=True)
class Cut:
    """One track of a file. With no `start` it is the whole file; with no `end`, the rest."""

    start: float | None = None
    end: float | None = None
    tags: FileTags = FileTags()  # noqa: RUF009 (frozen)

    def tags_over(self, of_file: FileTags) -> FileTags:
        """Return the track's tags. A file that is one whole track knows better than its sheet."""
        if self.start is None:
            return merged(of_file, self.tags)
        shared = replace(
            of_file,
            title=None,
            track_number=None,
            movement=None,
            movement_number=None,
            musicbrainz_recording=None,
            bpm=None,
            stars=None,
            track_gain=None,
            artist_sort=of_file.artist_sort if self.tags.artist in (None, of_file.artist) else None,
        )
        return merged(self.tags, shared)


def parse_sheet(text: str) -> dict[str, list[Cut]]:
    """Return the audio tracks of each file that a sheet names."""
    album: dict[str, str] = {}
    fields = album
    file = None
    unstarted: list[int] = []  # The lines of tracks that have had no INDEX 01.
    starts: dict[str, list[tuple[float, dict[str, str]]]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not (match := _LINE.match(line)):
            continue
        command, value = match[1].lower(), match[2].strip()
        if command == "file":
            file = _unquoted(_FILE_TYPE.sub("", value).strip())
        elif command == "track":
            fields = {"track": value}
            if not re.search("MODE|CDI", value.upper()):  # A data track.
                unstarted.append(number)
        elif command != "index":
            fields[command] = _unquoted(value)
        elif not (index := _INDEX.match(value)):
            raise InputError(f"line {number} of the cue sheet should be like INDEX 01 03:25:50")
        elif int(index[1]) == 1 and unstarted:
            unstarted.pop()
            if file is None:
                raise InputError(f"line {number} of the cue sheet comes before any FILE line")
            start = int(index[2]) * 60 + int(index[3]) + int(index[4]) / _FRAMES_A_SECOND
            earlier = starts.setdefault(file, [])
            if earlier and start <= earlier[-1][0]:
                raise InputError(f"line {number} of the cue sheet goes back in time")
            earlier.append((start, fields))
    if unstarted:
        raise InputError(f"the track on line {unstarted[0]} of the cue sheet has no INDEX 01")
    if not starts:
        raise InputError("the cue sheet has no audio track")
    return {file: _cuts(tracks, album) for file, tracks in starts.items()}


def _cuts(tracks: list[tuple[float, dict[str, str]]], album: dict[str, str]) -> list[Cut]:
    whole = {"album": album.get("title", ""), "album_artist": album.get("performer", "")}
    shared = Values((album | whole | {"title": ""}).items())
    ends = [start for start, _ in tracks[1:]]
    if not ends:
        return [Cut(tags=file_tags(Values(tracks[0][1].items()), shared))]
    return [
        Cut(start, end, file_tags(Values(own.items()), shared, Values([("title", f"Track {n}")])))
        for n, ((start, own), end) in enumerate(zip(tracks, [*ends, None], strict=True), 1)
    ]


def _unquoted(value: str) -> str:
    closing = _QUOTES.get(value[:1])
    return value[1 : value.rindex(closing)] if closing and closing in value[1:] else value


def read_sheet(sheet: Path) -> tuple[dict[Path, list[Cut]], list[str]]:
    """Return the tracks of each audio file of a sheet, and the names that match no file."""
    files = parse_sheet(read_text(sheet, megabytes=LARGEST_SHEET_MEGABYTES))
    # Sheets outlive conversions, renames and moves between systems, so names are seldom exact.
    own_names = [sheet.stem, sheet.name] if len(files) == 1 else []
    listing = cache(_audio_by_name)
    beside = set(listing(sheet.parent).values())
    images, absent = {}, []
    for named, cuts in files.items():
        wanted = PureWindowsPath(named)
        folders = [Path(os.path.normpath(sheet.parent / wanted.parent.as_posix())), sheet.parent]
        candidates = (
            listing(folder).get(key)
            for name in [wanted.name, *own_names]
            for folder in folders
            for key in _keys(name)
        )
        image = next(filter(None, candidates), None)
        if not image and len(files) == len(beside) == 1 < len(cuts):
            [image] = beside
        if image and image not in images:
            images[image] = cuts
        else:
            absent.append(named)
    return images, absent


def _audio_by_name(folder: Path) -> dict[str, Path]:
    try:
        names = sorted(os.listdir(folder), reverse=True)
    except (OSError, ValueError):
        return {}
    audio = [name for name in names if extension(os.fsencode(name)) in AUDIO | _VIDEO]
    return {_keys(name)[rank]: folder / name for rank in (2, 1, 0) for name in audio}


def _keys(name: str) -> tuple[str, str, str]:
    """A name as it is, without case or composition, and without its extension too."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return name, f"/{folded}", f"//{os.path.splitext(folded)[0]}"
