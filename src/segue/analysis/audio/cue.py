"""Cue sheets, which divide audio files into tracks."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from segue.analysis.audio.extensions import AUDIO, extension
from segue.analysis.audio.fields import Values, file_tags, merged
from segue.errors import InputError
from segue.text import read_text
from segue.track import FileTags

_LARGEST_MEGABYTES = 1

_REMARKS = "GENRE|DATE|DISC|COMPOSER|REPLAYGAIN"
_LINE = re.compile(rf"\s*(?:REM\s+(?={_REMARKS}))?([A-Z_]+)\s*(.*)", re.IGNORECASE)
_FILE_TYPE = re.compile(r"\s(WAVE?|MP3|AIFF|FLAC|APE|BINARY|MOTOROLA)$", re.IGNORECASE)
_INDEX = re.compile(r"(\d{1,2})\s+(\d{1,5})[:.](\d{1,2})[:.](\d{1,2})(?!\d)")
_FRAMES_A_SECOND = 75
_QUOTES = {'"': '"', "'": "'", "\u201c": "\u201d"}

_IMAGES = AUDIO | {b"mkv", b"mp4", b"webm"}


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


class Sheet(NamedTuple):
    images: dict[Path, list[Cut]]
    """The tracks of each audio file."""

    absent: list[str]
    """The names that match no file."""

    guessed: bool = False
    """Whether nothing speaks for the image but that it is the folder's only audio file."""


def read_sheet(
    sheet: Path, code_page: str | None = None, listings: "Listings | None" = None
) -> Sheet:
    """Read a sheet and find its audio. Many sheets should share their `listings`."""
    files = parse_sheet(read_text(sheet, megabytes=_LARGEST_MEGABYTES, code_page=code_page))
    listings = listings or Listings()
    own_names = [sheet.stem, sheet.name] if len(files) == 1 else []
    images, absent = {}, []
    for named, cuts in files.items():
        if (image := listings.find(sheet.parent, named, own_names)) and image not in images:
            images[image] = cuts
        elif len(files) == 1 < len(cuts) and (image := listings.only_file(sheet.parent)):
            return Sheet({image: cuts}, [], guessed=True)
        else:
            absent.append(named)
    return Sheet(images, absent)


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
    return {file: cuts_at(tracks, album) for file, tracks in starts.items()}


def cuts_at(tracks: list[tuple[float, dict[str, str]]], album: dict[str, str]) -> list[Cut]:
    """Return the cuts of one file, given the start and the fields of each track."""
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


class Listings:
    """Finds the audio file that a sheet names, and lists each folder only once.

    Sheets outlive conversions, renames and moves between systems, so names are seldom exact.
    """

    def __init__(self) -> None:
        self._names = cache(_audio_in)
        self._by_key = cache(self._keyed)

    def find(self, beside: Path, named: str, other_names: Sequence[str]) -> Path | None:
        wanted = PureWindowsPath(named)
        folders = [Path(os.path.normpath(beside / wanted.parent.as_posix())), beside]
        found = (
            folder / match
            for name in [wanted.name, *other_names]
            for folder in folders
            for key in _keys(name)
            if (match := self._by_key(folder).get(key))
        )
        return next(found, None)

    def only_file(self, folder: Path) -> Path | None:
        names = self._names(folder)
        return folder / names[0] if len(names) == 1 else None

    def _keyed(self, folder: Path) -> dict[str, str]:
        return {key: name for name in sorted(self._names(folder))[::-1] for key in _keys(name)}


def _audio_in(folder: Path) -> list[str]:
    try:
        names = [name for name in os.listdir(folder) if not name.startswith("._")]
    except (OSError, ValueError):
        return []
    return [name for name in names if extension(os.fsencode(name)) in _IMAGES]


def _keys(name: str) -> tuple[str, str, str]:
    """Return a name as it is, without case or composition, and without its extension too."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return name, f"/{folded}", f"//{os.path.splitext(folded)[0]}"
