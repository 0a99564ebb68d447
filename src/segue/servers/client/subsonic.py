"""The Subsonic API, as Navidrome, gonic and many others speak it."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from typing import Any, Self

from segue.errors import LoginError, RefusedError, ServerError
from segue.servers.client.contract import (
    PAGE,
    Login,
    NowPlayingEntry,
    PagingError,
    Record,
    RemotePlaylist,
    ServerClient,
    Song,
    first,
    number,
    rating,
    record,
    records,
    text,
)
from segue.servers.client.transport import CLIENT_NAME, Answer, Transport, unexpected

_GENERAL, _MISSING_PARAMETER, _NOT_FOUND = 0, 10, 70
_WRONG_LOGIN = 40, 44
_NO_TOKENS = 10, 30, 41, 42
"""A server from before tokens misses the password, or finds the client too new."""


class Subsonic(ServerClient):
    @staticmethod
    def probe(transport: Transport, url: str) -> tuple[bool, Answer]:
        answer = transport.ask("GET", url, "/rest/ping.view", params=_common(tokens=False))
        return "subsonic-response" in record(answer.json), answer

    @classmethod
    def log_in(
        cls, transport: Transport, url: str, user: str, password: str, certificate: str | None
    ) -> Self:
        """Log in by token. The password itself is sent and kept only if the server takes none."""
        salt, secret = os.urandom(12).hex(), password.encode()
        token = hashlib.md5(secret + salt.encode(), usedforsecurity=False).hexdigest()
        client = cls(transport, url, user, Login({"t": token, "s": salt}, certificate))
        try:
            client.call("ping")
        except RefusedError as error:
            if error.code not in _NO_TOKENS:
                raise
            client.login = Login({"p": f"enc:{secret.hex()}"}, certificate)
            client.call("ping")
        return client

    def call(self, name: str, /, **parameters: Any) -> Record:
        """Return what is in the answer's envelope. A list repeats its parameter."""
        login = self.login.fields
        form = _common(tokens="t" in login) | {"u": self.user} | login | parameters
        answer = self._transport.ask("POST", self.url, f"/rest/{name}.view", data=form)
        if not (content := record(record(answer.json).get("subsonic-response"))):
            if answer.status in (400, 404, 410, 422, 501):  # It lacks this call, or this use of it.
                raise RefusedError(str(unexpected(self.url, answer)), answer.status)
            raise unexpected(self.url, answer)
        if content.get("status") == "ok":
            return content
        error = record(content.get("error"))
        if (code := int(number(error.get("code")))) in _WRONG_LOGIN:
            raise LoginError(
                f'{self.url} says that the user name "{self.user}" or the password is wrong.'
            )
        said = text(error.get("message"))
        if any(secret in said for secret in self.login.secrets) or name == "ping":
            said = ""  # It may be quoting the login.
        raise RefusedError(f"{self.url} refused {name}: {said[:200] or f'error {code}'}", code)

    def songs(self) -> Iterator[Song]:
        found = 0
        try:
            for child in self._paged(self._search, "id"):
                found += 1
                yield from _songs([child])
        except (PagingError, RefusedError) as error:
            if found and isinstance(error, RefusedError):
                raise
            found = 0
        if not found:  # Only OpenSubsonic promises that an empty search finds everything.
            for album in self._paged(self._albums, "id"):
                yield from _songs(self._found("getAlbum", text(album.get("id"))).get("song"))

    def songs_by_id(self, ids: Sequence[str]) -> Iterator[Song]:
        for song_id in ids:
            yield from _songs(self._found("getSong", song_id))

    def now_playing(self) -> list[NowPlayingEntry]:
        return [
            NowPlayingEntry(
                user=text(entry.get("username")),
                player=text(entry.get("playerName")),  # Navidrome's playerId only counts rows.
                song=text(entry.get("id")),
                duration=number(entry.get("duration")),
                position=number(entry.get("positionMs")) / 1000 if entry.get("state") else None,
                paused=entry.get("state") == "paused",
                minutes_ago=number(entry.get("minutesAgo")),
            )
            for entry in records(record(self.call("getNowPlaying").get("nowPlaying")).get("entry"))
        ]

    def playlists(self) -> list[RemotePlaylist]:
        found = records(record(self.call("getPlaylists").get("playlists")).get("playlist"))
        return [RemotePlaylist(*(text(it.get(k)) for k in RemotePlaylist._fields)) for it in found]

    def owns(self, playlist: RemotePlaylist) -> bool:
        return playlist.owner.casefold() in ("", self.user.casefold())

    def playlist_songs(self, playlist_id: str) -> list[Song]:
        return _songs(record(self.call("getPlaylist", id=playlist_id).get("playlist")).get("entry"))

    def create_playlist(self, name: str, song_ids: Sequence[str]) -> str:
        before = {each.id for each in self.playlists()}
        made = record(self.call("createPlaylist", name=name, songId=list(song_ids)).get("playlist"))
        if not (playlist_id := text(made.get("id"))):  # Before version 1.14, it is not told.
            new = [it.id for it in self.playlists() if it.id not in before and it.name == name]
            if len(new) != 1:
                raise ServerError(f'{self.url} did not make the playlist "{name}".')
            playlist_id = new[0]
        if made.get("public") is not False:
            self.call("updatePlaylist", playlistId=playlist_id, public="false")
        return playlist_id

    def replace_playlist(self, playlist_id: str, name: str, song_ids: Sequence[str]) -> None:
        answer = self.call("createPlaylist", playlistId=playlist_id, songId=list(song_ids))
        if record(answer.get("playlist")).get("name") != name:
            self.call("updatePlaylist", playlistId=playlist_id, name=name)

    def mend_playlist(self, playlist_id: str, gone: Sequence[int]) -> bool:
        try:
            self.playlist_songs(playlist_id)
        except RefusedError as error:
            if error.code == _GENERAL:
                self.call("updatePlaylist", playlistId=playlist_id, songIndexToRemove=list(gone))
                return True
        return False

    def delete_playlist(self, playlist_id: str) -> None:
        self.call("deletePlaylist", id=playlist_id)

    def _search(self, offset: int) -> list[Record]:
        counts = {"artistCount": 0, "albumCount": 0, "songCount": PAGE}
        answer = self.call("search3", query="", songOffset=offset, **counts)
        return records(record(answer.get("searchResult3")).get("song"))

    def _albums(self, offset: int) -> list[Record]:
        answer = self.call("getAlbumList2", type="alphabeticalByName", size=PAGE, offset=offset)
        return records(record(answer.get("albumList2")).get("album"))

    def _found(self, call: str, its_id: str) -> Record:
        """Return a song or an album, or nothing. An id may be of a form that is no more."""
        try:
            return record(self.call(call, id=its_id).get(call.removeprefix("get").lower()))
        except RefusedError as error:
            is_malformed = call == "getSong" and error.code in (_GENERAL, _MISSING_PARAMETER)
            if error.code == _NOT_FOUND or is_malformed:
                return {}
            raise


def _common(*, tokens: bool) -> dict[str, Any]:
    """Return what each call says, with the oldest version that will do: servers refuse newer."""
    return {"v": "1.13.0" if tokens else "1.8.0", "c": CLIENT_NAME, "f": "json"}


def _songs(children: object) -> list[Song]:
    return [
        Song(
            id=text(it.get("id")),
            path=text(it.get("path")),
            title=text(it.get("title")),
            artist=text(it.get("artist")),
            album=text(it.get("album")),
            number=int(number(it.get("track"))),
            size=int(number(it.get("size"))),
            duration=number(it.get("duration")),
            musicbrainz=text(it.get("musicBrainzId")).lower(),
            album_id=text(it.get("albumId")),
            artist_id=text(it.get("artistId")),
            album_artist_id=text(first(it.get("albumArtists")).get("id")),
            rating=rating(
                number(it.get("userRating")),
                it.get("starred"),
                it.get("playCount"),
                it.get("played"),
            ),
        )
        for it in records(children)
        if text(it.get("id")) and it.get("isDir") is not True and it.get("isVideo") is not True
    ]
