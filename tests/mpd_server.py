"""A real MPD for the tests, with no sound and with its own socket, port and folders."""

import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from mpd import CommandError, MPDClient

from tests.programs import eventually, require

SILENT = 'audio_output {\n type "null"\n name "silent"\n}'


class Server:
    """`client` is connected. Stored playlists are read from the folder `playlists`."""

    def __init__(self, folder, music, *, password=None, output=SILENT):
        self.music, self.password = Path(music), password
        self.socket, self.playlists = folder / "socket", folder / "playlists"
        self.playlists.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._config = folder / "mpd.conf"
        self._config.write_text(
            f"""music_directory "{self.music}"
playlist_directory "{self.playlists}"
db_file "{folder}/database"
state_file "{folder}/state"
log_file "{folder}/log"
bind_to_address "{self.socket}"
bind_to_address "127.0.0.1"
port "{self.port}"
zeroconf_enabled "no"
{f'password "{password}@read,add,control,admin"' if password else ""}
{output}
""",
            "utf-8",
        )
        self._process = self.client = None

    def start(self):
        """Start, or start again with the queue that it had."""
        self._process = subprocess.Popen(
            ["mpd", "--no-daemon", self._config], stderr=subprocess.DEVNULL
        )
        self.client = eventually(self._connect)
        eventually(self._is_updated)

    def stop(self):
        if self.client:
            self.client.disconnect()
        self._process.terminate()
        self._process.wait()

    def update(self):
        """Have MPD read the music folder again, and wait until it has."""
        self.client.update()
        eventually(self._is_updated)

    def queue(self):
        return [song["file"] for song in self.client.playlistinfo()]

    def error_in_playing(self, song_id):
        """Return why MPD cannot play a song, or None. It may find that out after it answers."""
        self.client.stop()
        self.client.clearerror()
        with suppress(CommandError):
            self.client.playid(song_id)
        return eventually(self._has_played_or_failed).get("error")

    def _has_played_or_failed(self):
        status = self.client.status()
        return status if "error" in status or float(status.get("elapsed", 0)) else None

    def _is_updated(self):
        return "updating_db" not in self.client.status()

    def _connect(self):
        assert self._process.poll() is None, "mpd did not start"
        client = MPDClient()
        client.timeout = 30
        try:
            client.connect(str(self.socket))
        except OSError:
            return None
        if self.password:
            client.password(self.password)
        return client


@contextmanager
def running_mpd(music, **options):
    """Yield a Server that has read the music folder. Skip the test where there is no mpd."""
    require("mpd")
    # A socket's path has a limit of about 100 bytes, which pytest's own folders can pass.
    with tempfile.TemporaryDirectory(prefix="mpd") as folder:
        server = Server(Path(folder), music, **options)
        try:
            server.start()
            yield server
        finally:
            server.stop()
