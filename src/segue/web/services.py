"""All that one server holds."""

from collections.abc import Callable

from segue.library import Library
from segue.web.access import Access
from segue.web.jobs import Jobs
from segue.web.listeners import Listeners
from segue.web.mapping import Mapper


class Services:
    def __init__(self, library: Library, access: Access, quit: Callable[[], None]) -> None:
        self.library, self.store = library, library.catalog.store
        self.access, self.quit = access, quit
        self.listeners = Listeners()
        self.scans = Jobs("scan", library.folder)
        self.mapper = Mapper(library, self.scans)

    def close(self) -> None:
        self.mapper.jobs.stop()
        self.scans.stop()
