"""Comparing what is on disk with what the library knows, to find the least work."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress
from pathlib import Path

import numpy as np

from segue.analysis.audio.cue import Listings, read_sheet
from segue.analysis.audio.extensions import AUDIO, MODULES, extension
from segue.collection.scan.walk import FoundFiles, stamp_of
from segue.collection.scan.worker import Job, Outcome
from segue.errors import InputError, reason
from segue.store.files import RETRY, Files, KnownFile, Stamp

_MUSIC = AUDIO | MODULES


class Unchanged:
    """The files that need nothing, in a few bytes each. Nearly all of a rescan's are such.

    They gave tracks, without a failure or a sheet. `Plan` sees to the rest.
    """

    def __init__(
        self, files: Files, roots: Iterable[Path], descriptors: str, code_page: str
    ) -> None:
        self._files, self._roots, self._descriptors = files, list(roots), descriptors
        rows = chain.from_iterable(files.settled(r, descriptors, code_page) for r in self._roots)
        table = np.fromiter(
            ((hash(path) ^ size ^ time, id, tracks) for path, size, time, id, tracks in rows),
            [("key", np.int64), ("id", np.int64), ("tracks", np.int32)],
        )
        order = np.argsort(table["key"])
        self._keys, self._ids, self._tracks = (table[n][order] for n in ("key", "id", "tracks"))
        self._seen = np.zeros(len(table), bool)

    @property
    def tracks(self) -> int:
        return int(self._tracks[self._seen].sum())

    def sift(self, found: dict[bytes, Stamp]) -> dict[bytes, Stamp]:
        """Set aside the files that are as they were, and return the others."""
        if not len(self._keys):
            return found
        keys = np.array([hash(path) ^ size ^ time for path, (size, time) in found.items()], "i8")
        rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        same = self._keys[rows] == keys
        self._seen[rows[same]] = True
        return dict(compress(found.items(), (~same).tolist()))

    def others(self, found: FoundFiles) -> dict[bytes, KnownFile]:
        """Return what is known of the files that were not set aside, less those long gone."""
        ids = np.concatenate([np.empty(0, np.int64), *map(self._files.ids_within, self._roots)])
        rest = np.setdiff1d(ids, self._ids[self._seen], assume_unique=True)
        return {
            path: file
            for path, file in self._files.known(rest, self._descriptors)
            if not file.missing or file.sheet or file.code_page or path in found
        }

    def take_back(self, path: bytes) -> KnownFile | None:
        """Return what is known of a file that was set aside, since a sheet now names it."""
        with suppress(OSError):
            size, time = stamp_of(os.stat(path))
            row = self._keys.searchsorted(key := hash(path) ^ size ^ time)
            if key in self._keys[row : row + 1] and self._seen[row]:
                self._seen[row] = False
                return dict(self._files.known([self._ids[row]], self._descriptors)).get(path)
        return None


class Plan:
    """The jobs of a scan, and the files that are gone or unchanged.

    With `retry`, files that failed before are tried again although they have not changed.
    With a `code_page`, so are those that were read under another. Without, each keeps its own.
    """

    def __init__(
        self,
        found: FoundFiles,
        aside: Unchanged,
        roots: Collection[Path],
        *,
        retry: bool,
        code_page: str,
    ) -> None:
        known = aside.others(found)
        self._found, self._known, self._roots, self._aside = found, known, roots, aside
        self._code_page, self._listings = code_page, Listings()
        self.jobs: list[Job] = []
        self.settled: list[tuple[Job, Outcome]] = []
        """Cue sheets and unreadable names, which need no worker."""

        self.redivided: list[Job] = []
        """The jobs of images whose sheets have changed."""

        self.unchanged = {
            path: file
            for path, stamp in chain(found.files.items(), found.sheets.items())
            if (file := known.get(path))
            and file[:2] == stamp
            and file.tracks is not None
            and not (retry and file.failure)
            and not (code_page and file.code_page != code_page and self._has_text(path))
            and (file.tracks or file.failure or extension(path) not in MODULES)
        }
        """Less those that were set aside."""

        self.gone = [path for path, file in known.items() if not (path in found or file.missing)]
        divided = self._plan_sheets() if found.sheets else set()
        for path, stamp in found.files.items():
            if (path not in self.unchanged or known[path].sheet) and path not in divided:
                self.jobs.append(self._job(path, stamp))
        for path, failure in found.unreadable.items():
            self.settled.append((self._job(path, RETRY), Outcome(failure=failure)))
        self.jobs.sort(key=lambda job: str(job.path))
        self.unchanged_tracks = aside.tracks + sum(f.tracks or 0 for f in self.unchanged.values())

    @property
    def is_all_new(self) -> bool:
        return not any(os.fsencode(job.path) in self._known for job in self.jobs)

    def _plan_sheets(self) -> set[bytes]:
        """Return the images that are divided by a sheet."""
        images_of = defaultdict(list)
        for path, file in self._known.items():
            if file.sheet:
                images_of[file.sheet].append(path)
        grown = set(map(os.path.dirname, self._found.files.keys() - self._known.keys()))
        divided: dict[bytes, Job] = {}
        settled: set[bytes] = set()
        stale = grown | {
            os.path.dirname(sheet)
            for sheet in self._found.sheets
            if not all(path in self.unchanged for path in [sheet, *images_of[sheet]])
        }
        # The sheets of one folder are read together, since they may compete for an image.
        for sheet, stamp in sorted(self._found.sheets.items()):
            if os.path.dirname(sheet) in stale:
                job = self._job(sheet, stamp)
                self._plan_sheet(job, divided)
                # One that reads worse than before, under another encoding, keeps its images.
                if not job.changed:
                    settled.update(filter(self._is_as_it_was, images_of[sheet]))
            else:
                settled.update(images_of[sheet])
        edited = {sheet.path for sheet, _ in self.settled if sheet.changed}
        self.jobs += divided.values()
        self.redivided = [job for job in divided.values() if job.sheet in edited]
        return settled | divided.keys()

    def _plan_sheet(self, sheet: Job, divided: dict[bytes, Job]) -> None:
        try:
            images, absent, guessed = read_sheet(sheet.path, sheet.code_page, self._listings)
        except InputError as error:
            cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
            outcome = Outcome(failure=reason(cause), may_pass=isinstance(cause, OSError))
            self.settled.append((sheet, outcome))
            return
        lack = f"the cue sheet's audio is not there: {absent[0]}" if absent else None
        self.settled.append((sheet, Outcome(failure=lack)))
        for image, cuts in images.items():
            path = os.fsencode(image)
            if path not in self._found.files and (file := self._aside.take_back(path)):
                self._known[path], self._found.files[path] = file, file[:2]
            if path in self._found.files:
                job = self._job(path, self._found.files[path])
                job = job._replace(
                    sheet=sheet.path,
                    cuts=tuple(cuts),
                    guessed=guessed,
                    code_page=job.code_page or sheet.code_page,
                    reread=not (job.changed or sheet.changed),
                )
                divided[path] = max(divided.get(path, job), job, key=_claim)

    def _is_as_it_was(self, path: bytes) -> bool:
        return self._known[path][:2] == self._found.files.get(path)

    def _has_text(self, path: bytes) -> bool:
        """Whether it has tags to mend. A file that gave no track might hang a worker again."""
        return bool(self._known[path].tracks) or path in self._found.sheets

    @cached_property
    def _code_pages_by_size(self) -> dict[int, str]:
        """Those of files that are gone. A new file of the same size has probably only moved."""
        return {
            file.size: file.code_page
            for path, file in self._known.items()
            if file.code_page and path not in self._found.files and path not in self._found.sheets
        }

    def _job(self, name: bytes, stamp: Stamp) -> Job:
        self.unchanged.pop(name, None)
        path, known = Path(os.fsdecode(name)), self._known.get(name)
        changed = not known or known[:2] != stamp
        earlier_page = known.code_page if known else self._code_pages_by_size.get(stamp[0])
        return Job(
            path,
            stamp,
            changed,
            expected=extension(name) in _MUSIC or path in self._roots,
            code_page=self._code_page or earlier_page or "",
            reread=not (changed or (known and known.sheet)),
        )


def _claim(job: Job) -> tuple[bool, int]:
    """Of two sheets for one image, the one that names it has it, or else that with more tracks."""
    return not job.guessed, len(job.cuts)
