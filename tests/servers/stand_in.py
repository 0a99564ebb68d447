"""What the stand-ins for Navidrome and Jellyfin share: songs, users, HTTP, and ways to fail."""

import hashlib
import json
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from tests.servers.real import USERS

DATE = "2026-01-02T03:04:05.123456789Z"


@dataclass
class MediaFile:
    path: str
    """As the server's container sees it."""

    title: str
    artist: str = "[Unknown Artist]"
    album: str = "[Unknown Album]"
    number: int = 0
    size: int = 0
    duration: float = 0
    musicbrainz: str = ""
    file: Path | None = None
    id: str = ""
    hidden_from: tuple = ()
    """The users who lack its library."""

    opinions: dict = field(default_factory=dict)
    """By user, any of `rating` (out of 5), `starred`, `plays` and `played`."""

    @property
    def album_id(self):
        return digest(f"album {self.artist} {self.album}")

    @property
    def artist_id(self):
        return digest(f"artist {self.artist}")


@dataclass
class StoredList:
    id: str
    name: str
    owner: str
    song_ids: list
    public: bool = False


class Request(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def parameters(self):
        """Each name's values, from the address and from a form."""
        is_form = "urlencoded" in self.headers.get("content-type", "")
        form = self.body.decode() if is_form else ""
        return parse_qs(f"{urlsplit(self.target).query}&{form}", keep_blank_values=True)


class Reply(NamedTuple):
    status: int = 200
    body: object = b""
    """Bytes, or else what is sent as JSON."""

    headers: dict | None = None


HANG_UP = Reply(0)


def digest(text):
    return hashlib.md5(text.encode(errors="replace")).hexdigest()


def media_files(tracks, music, mount="/music"):
    """Return what a server would find that has the folder `music` mounted elsewhere."""
    return [
        MediaFile(
            path=f"{mount}/{track.path.relative_to(music).as_posix()}",
            title=track.title or track.path.stem,
            number=track.track_number or 0,
            size=track.size,
            duration=track.duration,
            file=track.path,
            **{tag: getattr(track, tag) for tag in ("artist", "album") if getattr(track, tag)},
        )
        for track in tracks
    ]


class StandIn:
    """Use it with `with`. A test may change `files`, `playlists` and `users` at any time.

    `interfere` sees each request first, and may return a Reply in place of the server's.
    """

    user, password = next(iter(USERS.items()))

    def __init__(self, files=(), *, base="", tls=None):
        self.users, self.base, self._tls = dict(USERS), base, tls
        self.files, self.playlists, self.playing = {}, {}, {}
        self.requests, self.interfere = [], lambda request: None
        self.port, self._server, self._sockets = 0, None, set()
        for file in files:
            self.add(file)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"http{'s' * bool(self._tls)}://127.0.0.1:{self.port}{self.base}"

    def start(self):
        """Start, or start again on the same port."""
        self._server = server = _Server(("127.0.0.1", self.port), _Handler)
        server.stand_in, server.sockets, self.port = self, self._sockets, server.server_port
        if self._tls:
            server.socket = self._tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        if server := self._server:
            self._server = None
            server.shutdown()
            server.server_close()
            for each in list(self._sockets):
                server.shutdown_request(each)

    def add(self, file):
        file.id = file.id or self.new_id(file)
        self.files[file.id] = file
        return file

    def titled(self, title):
        return next(file for file in self.files.values() if file.title == title)

    def visible(self, user):
        return [file for file in list(self.files.values()) if user not in file.hidden_from]

    def entries(self, playlist, user):
        """Ids that name no song are passed over in silence."""
        found = filter(None, map(self.files.get, playlist.song_ids))
        return [file for file in found if user not in file.hidden_from]

    def titles(self):
        """Return each playlist's songs, by its name."""
        lists = {
            each.name: [file.title for file in self.entries(each, each.owner)]
            for each in self.playlists.values()
        }
        assert len(lists) == len(self.playlists), "a name is there twice"
        return lists

    def play(self, user, player, song_id, position=0.0, state="playing"):
        """Have a player report what it has on."""
        self.playing.pop((user, player), None)
        if state != "stopped":
            self.playing[user, player] = song_id, position, state

    def stream(self, file, request):
        data = file.file.read_bytes()
        headers = {"Content-Type": "audio/flac", "Accept-Ranges": "bytes"}
        if not (asked := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("range", ""))):
            return Reply(200, data, headers)
        start, end = int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)
        headers["Content-Range"] = f"bytes {start}-{end}/{len(data)}"
        return Reply(206, data[start : end + 1], headers)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def handle(self):
        self.server.sockets.add(self.request)
        try:
            super().handle()
        finally:
            self.server.sockets.discard(self.request)

    def do_GET(self):
        stand_in, headers = self.server.stand_in, {k.lower(): v for k, v in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        stand_in.requests.append(request := Request(self.command, self.path, headers, sent))
        status, body, headers = stand_in.interfere(request) or stand_in.answer(request)
        if not status:
            self.close_connection = True
            return
        if not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_POST = do_DELETE = do_PUT = do_HEAD = do_GET

    def log_message(self, *_):
        pass
