"""All that one server holds."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from segue.errors import LibraryError
from segue.library import Library
from segue.web.access import Access
from segue.web.jobs import Jobs
from segue.web.mapping import Mapper
from segue.web.mixing import Mixer
from segue.web.phone import PhoneDoor
from segue.web.upkeep import Upkeep


class Services:
    def __init__(
        self, library: Library, access: Access, phone: PhoneDoor, quit: Callable[[], None]
    ) -> None:
        self.library, self.access, self.phone, self.quit = library, access, phone, quit
        self.started = time.time()
        self.duplicates = Jobs("find_duplicates", library.folder)
        self.syncs = Jobs("sync", library.folder)
        self.installs = Jobs("install_model", library.folder, self._heard_of_install)
        self.scans = Jobs("scan", library.folder)
        self.mapper = Mapper(library, self.scans)
        self.mixer = Mixer(library)
        self.upkeep = Upkeep(library, self.scans)

    def scan(self, paths: Sequence[Path], *, retry: bool = False) -> None:
        """The paths are the library's at once, so they stay even if their scan never begins."""
        if paths:
            with suppress(LibraryError):  # The scan will say what is wrong with the library.
                self.library.remember_folders(paths)
        self.scans.submit(paths=list(map(str, paths)), retry=retry)

    def rescan(self) -> None:
        if self.library.folders():
            self.scan([])

    def _heard_of_install(self, news: dict[str, Any]) -> None:
        if "installed" in news:
            self.rescan()

    def close(self) -> None:
        self.upkeep.stop()
        # Scans come last, since the others can start one.
        others = self.syncs, self.installs, self.duplicates, self.mixer.jobs, self.mapper.jobs
        for jobs in (*others, self.scans):
            jobs.stop()
