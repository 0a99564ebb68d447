"""A playlist as numbered files and an M3U in one folder, for a car or a pocket player.

The folder has a manifest of the files that Segue wrote, which are the only ones that it removes.
It lies there and not in the library, since a stick may turn up at any path and on any computer.
"""

import hashlib
import json
import os
import re
import shutil
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.mp3 import mp3_size, write_mp3
from segue.analysis.audio.sound import DecodedSound
from segue.collection.playlist_files import formats
from segue.collection.playlist_files.entries import Located
from segue.errors import AudioError, InputError, reason
from segue.paths import FreeNames, PathLike, absolute, numbered, replacing, spelled_for
from segue.reports import OnProgress, Tell
from segue.track import Track

_FORMATS = {
    "mp3": (".mp3", "mp3"),
    "aac": (".m4a", "aac"),
    "alac": (".m4a", "alac"),
    "flac": (".flac", "flac"),
    "vorbis": (".ogg", "vorbis"),
    "opus": (".opus", "opus"),
    "wav": (".wav", "pcm_s16le"),
    "wma": (".wma", "wmav2"),
}
"""The extension and codec of each format. A player goes by the first, and fails on the second."""

_BY_EXTENSION = {"m4a": "aac", "ogg": "vorbis"}
_MANIFEST = ".segue-copy.json"
_LARGEST_ON_FAT = 2**32 - 1
_PARTIAL = re.compile(r"\.segue-[0-9a-f]{12}\.partial")
_NOTES_A_TRACK = 2048
"""Bytes that are allowed for a track's lines in the M3U, the manifest and the folders."""


class _Written(NamedTuple):
    """A file, known by its content: FAT's dates shift with the time zone, and taggers keep them."""

    name: str
    size: int
    sha256: str


class _Source(NamedTuple):
    """What becomes of a track: a copy of its file, or an MP3."""

    track: Track
    is_copied: bool
    size: int
    """The most bytes that it will take."""

    @property
    def suffix(self) -> str:
        return self.track.path.suffix.lower() if self.is_copied else ".mp3"

    def write(self, file: BinaryIO) -> None:
        if not self.is_copied:
            write_mp3(self.track, file)
            return
        with self.track.path.open("rb") as original:
            shutil.copyfileobj(original, file)


class Copier:
    """Fills a folder. All is written aside first, and then takes the place of the last run's."""

    def __init__(
        self,
        folder: Path,
        formats: Collection[str],
        tell: Tell | None,
        progress: OnProgress,
    ) -> None:
        self._folder, self._formats, self._tell, self._progress = folder, formats, tell, progress

    def copy(self, tracks: Sequence[Track], roots: Collection[Path]) -> list[Path]:
        """Return the new files in order, and last the M3U. `roots` are the music's folders."""
        folder = self._folder
        _check_folder(folder)
        _check_apart(folder, roots, {track.path for track in tracks if track.path.is_absolute()})
        sources = list(self._sources(tracks))
        self._check_any(sources)
        try:
            with _made(folder):
                return self._replace(sources)
        except (OSError, av.FFmpegError) as error:
            raise InputError(f"Cannot copy to {folder}: {reason(error)}.") from error

    def _replace(self, sources: list[_Source]) -> list[Path]:
        folder = self._folder
        old, changed = _own_files(folder)
        _remove_partial(folder)
        sizes = [*(each.size for each in sources), _NOTES_A_TRACK * len(sources), *[1] * 4]
        if _must_clear_first(folder, sizes, (each.size for each in old)):
            self._remove(old)
        aside = folder / f".segue-{os.urandom(6).hex()}.partial"
        try:
            aside.mkdir()
            new = self._named(list(self._write(sources, aside)), aside, old)
            # Listed before they appear, so that the next run knows them whenever this one stops.
            _save_manifest(folder, [*old, *new.values()])
            self._remove(old)
            for file, each in new.items():  # In order: some players go by that, not by the names.
                if os.path.lexists(folder / each.name):
                    raise InputError(f"{folder / each.name} has just been written by another.")
                file.rename(folder / each.name)
            _save_manifest(folder, new.values())
        finally:
            shutil.rmtree(aside, ignore_errors=True)
        for name in changed:
            self._say(f"Kept {name}: it has been changed since Segue wrote it.")
        return [folder / each.name for each in new.values()]

    def _sources(self, tracks: Sequence[Track]) -> Iterator[_Source]:
        for track in tracks:
            try:
                yield _source_of(track, self._formats)
            except (AudioError, OSError) as error:
                self._leave_out(track, error)

    def _write(self, sources: list[_Source], aside: Path) -> Iterator[tuple[Path, _Source]]:
        for done, source in enumerate(sources):
            self._progress(done, len(sources))
            try:
                with (aside / str(done)).open("xb") as file:
                    source.write(file)
                    _flush(file)
                yield aside / str(done), source
            except AudioError as error:
                self._leave_out(source.track, error)
        self._progress(len(sources), len(sources))

    def _named(
        self, files: list[tuple[Path, _Source]], aside: Path, old: list[_Written]
    ) -> dict[Path, _Written]:
        """Give the files their names, and add the M3U that lists them."""
        self._check_any(files)
        names = FreeNames(set(os.listdir(self._folder)) - {each.name for each in old})
        new, items = {}, []
        for number, (file, source) in enumerate(files, 1):
            stem = spelled_for(aside, numbered(number, len(files), source.track.name))
            name = names.take(stem, source.suffix)
            new[file] = _fingerprint(file, name)
            items.append(Located(source.track, name, whole_file=False))
        with (aside / "list").open("xb") as listing:
            listing.write(formats.write_m3u(items))
            _flush(listing)
        return new | {aside / "list": _fingerprint(aside / "list", names.take("playlist", ".m3u"))}

    def _remove(self, old: list[_Written]) -> None:
        """Delete the old files, the M3U first, so that it never names a file that is gone."""
        for each in sorted(old, key=lambda each: not each.name.endswith(".m3u")):
            (self._folder / each.name).unlink(missing_ok=True)
        old.clear()

    def _leave_out(self, track: Track, error: Exception) -> None:
        problem = f"Cannot copy {track.path}: {reason(error)}."
        if not self._tell:
            raise InputError(problem) from error
        self._say(f"Left out: {problem}")

    def _say(self, line: str) -> None:
        if self._tell:
            self._tell(line)

    def _check_any(self, files: Sequence[object]) -> None:
        if not files:
            raise InputError(f"There is nothing to copy to {self._folder}.")


def check_copy(folder: PathLike, formats: str | Iterable[str] = ()) -> None:
    """Refuse now, before any long work, a folder or a format that a `Copier` would refuse."""
    _check_folder(folder_named(folder))
    formats_named(formats)


def folder_named(folder: PathLike) -> Path:
    if folder == "":  # Most likely an unset shell variable, and not the working folder.
        raise InputError("The path to copy to is empty. Name a folder.")
    return absolute(folder)


def formats_named(names: str | Iterable[str]) -> set[str]:
    """Return the formats that a player plays, and MP3, since all else is turned into that."""
    text = names if isinstance(names, str) else ",".join(names)
    words = (word.lstrip(".") for word in text.lower().replace(",", " ").split())
    chosen = {_BY_EXTENSION.get(word, word) for word in words}
    if unknown := chosen - _FORMATS.keys():
        raise InputError(
            f'There is no format "{min(unknown)}". Choose from: {", ".join(_FORMATS)}.'
        )
    return chosen | {"mp3"}


def _source_of(track: Track, formats: Collection[str]) -> _Source:
    """Go by the file as it is now, and raise AudioError or OSError if it cannot be played."""
    if not track.path.is_absolute():
        raise AudioError("it is not a file on this machine")
    with open_audio(track.path) as decoder:
        kind = track.path.suffix.lower(), decoder.codec
        seconds = DecodedSound(decoder, track.start, track.end).duration
    size, is_whole = track.path.stat().st_size, not track.start and track.end is None
    if is_whole and size <= _LARGEST_ON_FAT and any(_FORMATS[name] == kind for name in formats):
        return _Source(track, True, size)
    return _Source(track, False, mp3_size(track, seconds))


def _check_folder(folder: Path) -> None:
    """Refuse a file, or a missing parent, which is most likely a stick that is not mounted."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"Cannot copy to {folder}: it is not a folder.")
    if not folder.parent.is_dir():
        raise InputError(f"Cannot copy to {folder}: there is no folder {folder.parent}.")


def _check_apart(folder: Path, roots: Collection[Path], files: Collection[Path]) -> None:
    """Refuse a folder in the music, or one that holds a file to be copied, by any of its names."""
    real = Path(os.path.realpath(folder))
    around = _identities([real, *real.parents, folder, *folder.parents])
    for music in _music_folders(roots, files):
        if around & _identities([music]):
            raise InputError(f"Will not copy to {folder}: it is in the music folder {music}.")
    itself = _identities([real])
    for file in (*files, *filter(os.path.isfile, roots)):
        if itself & _identities([file.parent, Path(os.path.realpath(file)).parent]):
            raise InputError(f"Will not copy to {folder}: it holds the original {file.name}.")


def _must_clear_first(folder: Path, sizes: Iterable[int], old_sizes: Iterable[int]) -> bool:
    """Return whether the new files fit only without the old ones. Refuse if they never fit."""
    total, _, free = shutil.disk_usage(folder)
    if not total:  # Some drivers tell no sizes.
        return False
    cluster = os.statvfs(folder).f_frsize if hasattr(os, "statvfs") else 1 << 15

    def on_disk(sizes: Iterable[int]) -> int:
        return sum(-(-size // cluster) * cluster for size in sizes)

    needed = on_disk(sizes)
    if needed > (room := free + on_disk(old_sizes)):
        raise InputError(
            f"The copies need {needed / 1e6:,.1f} MB, and {folder} has room for"
            f" {room / 1e6:,.1f} MB. Make a shorter list, or free some space."
        )
    return needed > free


def _music_folders(roots: Collection[Path], files: Collection[Path]) -> Iterator[Path]:
    """Yield the folders of the music, with those that it links to, since a scan follows links."""
    for root in roots:
        yield root
        with suppress(OSError), os.scandir(root) as entries:
            yield from [Path(entry) for entry in entries if entry.is_symlink()]
    for parent in {parent for file in files for parent in file.parents}:
        if any(map(parent.is_relative_to, roots)):
            yield parent


def _identities(paths: Iterable[Path]) -> set[object]:
    found: set[object] = set()
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            # Some network and cloud drives number no files.
            found.add((status.st_dev, status.st_ino or os.path.realpath(path)))
    return found


def _fingerprint(file: Path, name: str) -> _Written:
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
        return _Written(name, opened.tell(), digest)


def _own_files(folder: Path) -> tuple[list[_Written], list[str]]:
    """Return the files that are as Segue wrote them, and the names of those changed since."""
    listed = _read_manifest(folder / _MANIFEST)
    names, sizes = {each.name for each in listed}, {each[:2] for each in listed}
    own, changed = [], []
    for file in sorted(folder.iterdir()) if listed else ():
        if (name := unicodedata.normalize("NFC", file.name)) in names:  # macOS decomposes them.
            may_be = file.is_file() and not file.is_symlink()
            may_be = may_be and (name, file.stat().st_size) in sizes
            if may_be and (found := _fingerprint(file, name)) in listed:
                own.append(found._replace(name=file.name))
            else:
                changed.append(file.name)
    return own, changed


def _save_manifest(folder: Path, files: Iterable[_Written]) -> None:
    rows = [(unicodedata.normalize("NFC", name), *rest) for name, *rest in files]
    with replacing(folder / _MANIFEST) as file:
        file.write(json.dumps(rows).encode())
        _flush(file)


def _flush(file: BinaryIO) -> None:
    """Wait for the disk, since a stick may be pulled out as soon as the command ends."""
    file.flush()
    os.fsync(file.fileno())


def _read_manifest(file: Path) -> set[_Written]:
    try:
        return {_Written(*row) for row in json.loads(file.read_bytes())}
    except FileNotFoundError:
        return set()
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{file} is damaged, so Segue cannot tell which files it wrote."
            " Delete it and the old copies, or choose another folder."
        ) from error


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        yield
    except BaseException:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise


def _remove_partial(folder: Path) -> None:
    """Remove what a run that was killed had written aside."""
    for path in folder.iterdir():
        if _PARTIAL.fullmatch(path.name) and path.is_dir():
            shutil.rmtree(path)
        elif _PARTIAL.fullmatch(path.name):
            path.unlink()
