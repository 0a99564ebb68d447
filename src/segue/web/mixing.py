"""Having today's mixes made, in a process of their own so that no music waits for them."""

import threading
from datetime import date

from segue.library import Library
from segue.library.types import Mix
from segue.web.jobs import Jobs


class Mixer:
    def __init__(self, library: Library) -> None:
        self.jobs = Jobs("mix", library.folder)
        self._library = library
        self._lock = threading.Lock()
        self._made_for: tuple[date, int] | None = None

    def current(self) -> list[Mix]:
        """Return those that there are at once, and start on any that the day may lack."""
        mixes, state = self._library.stored_mixes(), (date.today(), self._library.revision())
        with self._lock:
            if mixes and not self._made_for:  # The daily refresh sees to those of an earlier run.
                self._made_for = state
            # They last all day, so they wait for the rest of the music that a scan is adding.
            is_due = state != self._made_for and not self._library.is_scanning()
            if is_due and self._library.count():
                self._made_for = state
                self.jobs.submit()
        return mixes
