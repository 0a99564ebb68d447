"""What is done once a day."""

from segue.errors import SegueError
from segue.playlists.mixes.manager import MixManager
from segue.playlists.saved.manager import PlaylistManager
from segue.servers.manager import ServerManager
from segue.store import Store


class Schedule:
    def __init__(
        self, store: Store, saved: PlaylistManager, daily: MixManager, servers: ServerManager
    ) -> None:
        self._store, self._saved, self._daily, self._servers = store, saved, daily, servers

    def refresh_all(self) -> list[str]:
        """Do all that is due. Return a message on each thing that was left alone."""
        return self._servers.refresh(self._refresh_lists)

    def _refresh_lists(self) -> list[str]:
        messages = []
        if self._daily.were_asked_for():
            try:
                messages += self._daily.refresh()
            except SegueError as error:
                messages.append(f"The mixes were not refreshed. {error}")
        return messages + self._saved.refresh_due()
