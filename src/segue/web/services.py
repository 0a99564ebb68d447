"""All that one server holds."""

from collections.abc import Callable

from segue.library import Library
from segue.web.access import Access
from segue.web.jobs import Jobs
from segue.web.mapping import Mapper
from segue.web.upkeep import Upkeep


class Services:
    def __init__(self, library: Library, access: Access, quit: Callable[[], None]) -> None:
        self.library, self.access, self.quit = library, access, quit
        self.scans = Jobs("scan", library.folder)
        self.mapper = Mapper(library, self.scans)
        self.upkeep = Upkeep(library, self.scans)

    def close(self) -> None:
        self.upkeep.stop()
        self.mapper.jobs.stop()
        self.scans.stop()
