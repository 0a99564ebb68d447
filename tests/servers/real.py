"""Real servers on loopback. Each keeps all its files in a folder of its own."""

import json
import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx

from tests.programs import eventually, require

USERS = {"owner": "sésame & 1=1", "guest": "let me in"}
"""With their passwords. The first is an administrator."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class SubsonicCalls:
    """Calls as another app would, without Segue's client."""

    user, password = next(iter(USERS.items()))

    def call(self, method, user=None, **parameters):
        login = {"u": user or self.user, "p": USERS[user or self.user]}
        form = {"v": "1.12.0", "c": "tests", "f": "json"} | login | parameters
        answer = httpx.post(
            f"{self.url}/rest/{method}.view", data=form, trust_env=False, timeout=60
        )
        content = answer.json()["subsonic-response"]
        assert content["status"] == "ok", content
        return content

    def songs(self):
        """Return them by title. That is in lower case, since maneki adds capitals."""
        albums = self.call("getAlbumList2", type="alphabeticalByName", size=500)["albumList2"]
        found = (self.call("getAlbum", id=album["id"]) for album in albums.get("album", []))
        return {song["title"].lower(): song for each in found for song in each["album"]["song"]}

    def lists(self, user=None):
        """Return the playlists that a user sees, by name, each with its songs' `titles`."""
        found = self.call("getPlaylists", user)["playlists"].get("playlist", [])
        whole = [self.call("getPlaylist", user, id=each["id"])["playlist"] for each in found]
        assert len({each["name"] for each in whole}) == len(whole), "a name is there twice"
        return {
            each["name"]: each
            | {"titles": [song["title"].lower() for song in each.get("entry", [])]}
            for each in whole
        }


class RealServer(SubsonicCalls):
    """Use it with `with`. It can `stop` and `start` again on the same port."""

    def __init__(self, folder, music):
        self.folder, self.music, self.port = Path(folder), Path(music), free_port()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log = self.folder / "log"
        homes = "HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "TMPDIR"
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        self._options = {"cwd": folder, "env": environment | dict.fromkeys(homes, str(folder))}
        self._process = None

    def __enter__(self):
        self._set_up()
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command(), stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._options
            )
        eventually(self._is_ready, 180)

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _is_ready(self):
        assert self._process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self._has_scanned()
        return False


class Supysonic(RealServer):
    """Subsonic 1.12, with no tokens. It only reads the music."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def scan(self):
        self._cli("folder", "scan", "--foreground", "music")

    def forget_music(self):
        """The next `scan` gives every song a new id."""
        self._cli("folder", "delete", "music")
        self._cli("folder", "add", "music", self.music)

    def _set_up(self):
        (self.folder / "supysonic.conf").write_text(
            f"[base]\ndatabase_uri = sqlite:///{self.folder}/supysonic.db\n"
            f"[webapp]\ncache_dir = {self.folder}/cache\n"
            f"[daemon]\nsocket = {self.folder}/socket\n"
        )
        for user, password in USERS.items():
            self._cli("user", "add", user, "-p", password)
        self._cli("user", "setroles", self.user, "-A")
        self._cli("folder", "add", "music", self.music)
        self.scan()

    def _cli(self, *arguments):
        command = [require("supysonic-cli"), *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True, **self._options)

    def _command(self):
        where = ["--host", "127.0.0.1", "--port", str(self.port)]
        return [require("supysonic-server"), "--server", "waitress", *where]

    def _has_scanned(self):
        return self.call("ping")


class Maneki(RealServer):
    """OpenSubsonic, with tokens. It writes into the music folder, so give it a copy."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/audio"

    def _set_up(self):
        (settings := self.folder / "maneki" / "maneki.toml").parent.mkdir(exist_ok=True)
        settings.write_text(
            "".join(
                f'[[users]]\nname = "{user}"\npassword = {json.dumps(password)}\n'
                f"admin = {json.dumps(user == self.user)}\n"
                for user, password in USERS.items()
            )
        )

    def _command(self):
        where = ["--host", "127.0.0.1", "--port", str(self.port)]
        offline = ["--no-artist-images", "--no-cover-images", "--no-ui"]
        return [require("maneki"), "serve", str(self.music), *where, *offline]

    def _has_scanned(self):
        status = self.call("getScanStatus")["scanStatus"]
        return not status["scanning"] and status["count"]
