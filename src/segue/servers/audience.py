"""All who listen through one server."""

import threading
from collections import OrderedDict

from segue.servers.catalogue import Catalogue
from segue.servers.listener import Listener

MOST_LISTENERS = 500
"""Past this, the one that has been idle longest is dropped from memory. Its session stays."""

_LONGEST_NAME = 100


class Audience:
    """Safe to share between threads. `way` says how an app is heard of: "relay" or "plugin"."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._listeners: OrderedDict[tuple[str, int | None, str], Listener] = OrderedDict()
        self._lock = threading.Lock()

    def account(self, user: str) -> int | None:
        return self.catalogue.library.account(self.catalogue.connection.id, user)

    def listener(self, way: str, user: str, app: str) -> Listener:
        key = way, (account := self.account(user)), (app := app[:_LONGEST_NAME])
        with self._lock:
            listener = self._listeners.get(key)
        listener = listener or Listener(self.catalogue.library, f"{way}:{app}", account)
        with self._lock:
            listener = self._listeners.setdefault(key, listener)
            self._listeners.move_to_end(key)
            if len(self._listeners) > MOST_LISTENERS:
                self._listeners.popitem(last=False)
        return listener

    def listeners(self, way: str) -> list[Listener]:
        """Return them, the latest to be heard of last."""
        with self._lock:
            return [listener for key, listener in self._listeners.items() if key[0] == way]
