"""Filling the folder. All is written aside first, and then takes the place of the last run's."""

import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import av

from segue.collection.playlist_files import formats
from segue.collection.playlist_files.entries import Located
from segue.errors import AudioError, InputError, reason
from segue.paths import FreeNames, numbered, spelled_for
from segue.playlists.stick.manifest import Written, flush, own_files, save_manifest, written
from segue.playlists.stick.sources import Source, source_of
from segue.playlists.stick.target import check_apart, check_folder, must_clear_first
from segue.track import Track

_PARTIAL = re.compile(r"\.segue-[0-9a-f]{12}\.partial")
_NOTES_A_TRACK = 2048
"""Bytes that are allowed for a track's lines in the M3U, the manifest and the folders."""


class Copier:
    def __init__(
        self,
        folder: Path,
        formats: Collection[str],
        tell: Callable[[str], None] | None,
        progress: Callable[[int, int], None],
    ) -> None:
        self._folder, self._formats, self._tell, self._progress = folder, formats, tell, progress

    def copy(self, tracks: Sequence[Track], roots: Collection[Path]) -> list[Path]:
        """Return the new files in order, and last the M3U. `roots` are the music's folders."""
        folder = self._folder
        check_folder(folder)
        check_apart(folder, roots, {track.path for track in tracks if track.path.is_absolute()})
        sources = list(self._sources(tracks))
        self._check_any(sources)
        try:
            with _made(folder):
                return self._replace(sources)
        except (OSError, av.FFmpegError) as error:
            raise InputError(f"Cannot copy to {folder}: {reason(error)}.") from error

    def _replace(self, sources: list[Source]) -> list[Path]:
        folder = self._folder
        old, changed = own_files(folder)
        _remove_partial(folder)
        sizes = [*(each.size for each in sources), _NOTES_A_TRACK * len(sources), *[1] * 4]
        if must_clear_first(folder, sizes, (each.size for each in old)):
            self._remove(old)
        aside = folder / f".segue-{os.urandom(6).hex()}.partial"
        try:
            aside.mkdir()
            new = self._named(list(self._write(sources, aside)), aside, old)
            # Listed before they appear, so that the next run knows them whenever this one stops.
            save_manifest(folder, [*old, *new.values()])
            self._remove(old)
            for file, each in new.items():  # In order: some players go by that, not by the names.
                if os.path.lexists(folder / each.name):
                    raise InputError(f"{folder / each.name} has just been written by another.")
                file.rename(folder / each.name)
            save_manifest(folder, new.values())
        finally:
            shutil.rmtree(aside, ignore_errors=True)
        for name in changed:
            self._say(f"Kept {name}: it has been changed since Segue wrote it.")
        return [folder / each.name for each in new.values()]

    def _sources(self, tracks: Sequence[Track]) -> Iterator[Source]:
        for track in tracks:
            try:
                yield source_of(track, self._formats)
            except (AudioError, OSError) as error:
                self._leave_out(track, error)

    def _write(self, sources: list[Source], aside: Path) -> Iterator[tuple[Path, Source]]:
        for done, source in enumerate(sources):
            self._progress(done, len(sources))
            try:
                with (aside / str(done)).open("xb") as file:
                    source.write(file)
                    flush(file)
                yield aside / str(done), source
            except AudioError as error:
                self._leave_out(source.track, error)
        self._progress(len(sources), len(sources))

    def _named(
        self, files: list[tuple[Path, Source]], aside: Path, old: list[Written]
    ) -> dict[Path, Written]:
        """Give the files their names, and add the M3U that lists them."""
        self._check_any(files)
        names = FreeNames(set(os.listdir(self._folder)) - {each.name for each in old})
        new, items = {}, []
        for number, (file, source) in enumerate(files, 1):
            stem = spelled_for(aside, numbered(number, len(files), source.track.name))
            name = names.take(stem, source.suffix)
            new[file] = written(file, name)
            items.append(Located(source.track, name, whole_file=False))
        with (aside / "list").open("xb") as listing:
            listing.write(formats.write_m3u(items))
            flush(listing)
        return new | {aside / "list": written(aside / "list", names.take("playlist", ".m3u"))}

    def _remove(self, old: list[Written]) -> None:
        """The M3U goes first, so that it never names a file that is gone."""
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
