"""What a worker is asked, and what it answers."""

from pathlib import Path
from typing import NamedTuple

from segue.analysis.audio.cue import Cut
from segue.analysis.methods import Packed
from segue.store.files import Stamp
from segue.track import FileTags, Identity


class Job(NamedTuple):
    path: Path
    stamp: Stamp
    changed: bool
    """Whether what the library knows of this file is out of date."""

    expected: bool = True
    """Whether it counts as a failure if the file is not audio."""

    sheet: Path | None = None
    cuts: tuple[Cut, ...] = ()
    guessed: bool = False
    """Whether the sheet names another file, and this is only the one that is there."""

    code_page: str = ""
    """That of text in no stated encoding, if the user has named one."""

    reread: bool = False
    """Whether the file and its cue sheet are as they were when their tags were stored."""

    second_try: bool = False
    """If so, audio is analysed even where the library seems to know it."""

    compare: bool = False
    """Whether all its audio is to be hashed, and all that of the file that is its `rival`."""

    rival: Path | None = None


class Part(NamedTuple):
    """One track of a file. It has no description if that failed or seemed to be stored."""

    identity: Identity
    span: tuple[float | None, float | None]
    tags: FileTags
    description: Packed | None = None
    failure: str | None = None


class Outcome(NamedTuple):
    parts: tuple[Part, ...] = ()
    failure: str | None = None
    may_pass: bool = False
    """Whether the failure lies outside the file, as a permission does."""

    codec: str | None = None
    """FFmpeg's canonical name, such as "mp3", "alac" or "pcm_s16le"."""

    bitrate: int | None = None
    """Bits a second of the audio, without tags and pictures."""

    modified: float | None = None
    """The file's modification time, in seconds since 1970."""

    audio_hash: bytes | None = None
    rival_hash: bytes | None = None
    """None too if the rival has turned out to hold quite other audio by now."""


class WorkerLostError(Exception):
    """A worker died during a job. The file may be innocent: memory may have run out."""
