"""The library's media servers. Nothing here loads httpx until a server is spoken to."""

from segue.library.servers.connections import Server
from segue.library.servers.uploads import Uploads
from segue.store.server_songs import MappedSong
from segue.store.servers import Connection

__all__ = ["Connection", "MappedSong", "Server", "Uploads"]
