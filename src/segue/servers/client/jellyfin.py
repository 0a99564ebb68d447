"""Jellyfin's API."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, Self
from urllib.parse import quote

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

OLDEST = 10, 9
"""The first in which a playlist can be private, and be replaced."""

_TICKS = 10_000_000
_IDS_IN_AN_ADDRESS = 100
_DETAILS = {"fields": "Path,ProviderIds,MediaSources", "enableImages": False}


class Jellyfin(ServerClient):
    @staticmethod
    def probe(transport: Transport, url: str) -> tuple[bool, Answer]:
        answer = transport.ask("GET", url, "/System/Info/Public")
        info = record(answer.json)
        if found := "jellyfin" in text(info.get("ProductName")).lower():
            version = tuple(map(int, re.findall(r"\d{1,9}", text(info.get("Version")))[:2]))
            if version and version < OLDEST:
                needed = ".".join(map(str, OLDEST))
                raise ServerError(
                    f"{url} has a Jellyfin before {needed}, which Segue needs. Update it."
                )
        return found, answer

    @classmethod
    def log_in(
        cls, transport: Transport, url: str, user: str, password: str, certificate: str | None
    ) -> Self:
        """Log in as a new device, since Jellyfin ends a device's earlier login."""
        device = {"device": os.urandom(16).hex()}
        stranger = cls(transport, url, user, Login(device, certificate))
        body = {"Username": user, "Pw": password}
        try:
            answer = record(stranger.call("POST", "/Users/AuthenticateByName", body))
        except LoginError:
            wrong = f'{url} says that the user name "{user}" or the password is wrong.'
            raise LoginError(wrong) from None
        who, token = record(answer.get("User")), text(answer.get("AccessToken"))
        if not (token and text(who.get("Id"))):
            raise ServerError(f"{url} gave no token for the login.")
        login = Login(device | {"token": token, "user": text(who["Id"])}, certificate)
        return cls(transport, url, text(who.get("Name")) or user, login)

    def log_out(self) -> None:
        self.call("POST", "/Sessions/Logout")

    def call(self, method: str, path: str, body: Record | None = None, **parameters: Any) -> Any:
        """Return the answer's JSON, if it has any."""
        login = self.login.fields
        parts = {"Client": CLIENT_NAME, "Device": CLIENT_NAME, "Version": "1"}
        parts |= {"DeviceId": login["device"], "Token": login.get("token", "")}
        who = ", ".join(f'{name}="{quote(value)}"' for name, value in parts.items() if value)
        headers = {"Authorization": f"MediaBrowser {who}"}
        answer = self._transport.ask(
            method, self.url, path, params=parameters, json=body, headers=headers
        )
        if answer.status == 204 or (answer.status == 200 and answer.json is not None):
            return answer.json
        if answer.status == 401:
            raise LoginError(f"{self.url} no longer takes Segue's token. Connect to it again.")
        if answer.status == 403:
            raise RefusedError(f'{self.url} does not allow "{self.user}" to do that.', 403)
        if answer.status in (400, 404):
            raise RefusedError(f"{self.url} refused {path} (HTTP {answer.status}).", answer.status)
        raise unexpected(self.url, answer)

    def songs(self) -> Iterator[Song]:
        # By date, so that what a scan adds meanwhile does not shift the pages.
        order = {"sortBy": "DateCreated,SortName"}
        return map(_song, self._items("/Items", includeItemTypes="Audio", **order, **_DETAILS))

    def songs_by_id(self, ids: Sequence[str]) -> Iterator[Song]:
        for start in range(0, len(ids), _IDS_IN_AN_ADDRESS):
            some = ",".join(ids[start : start + _IDS_IN_AN_ADDRESS])
            yield from map(_song, self._page("/Items", ids=some, **_DETAILS)[0])

    def now_playing(self) -> list[NowPlayingEntry]:
        return [
            NowPlayingEntry(
                user=text(session.get("UserName")),
                player=text(session.get("DeviceId")) or text(session.get("Client")),
                song=text(item.get("Id")),
                duration=number(item.get("RunTimeTicks")) / _TICKS,
                position=number(state["PositionTicks"]) / _TICKS
                if "PositionTicks" in state
                else None,
                paused=bool(state.get("IsPaused")),
            )
            for session in records(self.call("GET", "/Sessions"))
            if (item := record(session.get("NowPlayingItem"))).get("Type") == "Audio"
            for state in [record(session.get("PlayState"))]
        ]

    def playlists(self) -> list[RemotePlaylist]:
        found = self._items("/Items", includeItemTypes="Playlist", enableImages=False)
        return [RemotePlaylist(text(it.get("Id")), text(it.get("Name"))) for it in found]

    def owns(self, playlist: RemotePlaylist) -> bool:
        """Ask whom a playlist is shared with, which Jellyfin tells only its owner."""
        try:
            self.call("GET", f"{_playlist(playlist.id)}/Users")
        except RefusedError:
            return False
        return True

    def playlist_songs(self, playlist_id: str) -> list[Song]:
        return list(map(_song, self._page(f"{_playlist(playlist_id)}/Items", **_DETAILS)[0]))

    def create_playlist(self, name: str, song_ids: Sequence[str]) -> str:
        body = {"Name": name, "Ids": list(song_ids), "MediaType": "Audio", "IsPublic": False}
        made = self.call("POST", "/Playlists", body | {"UserId": self.login.fields["user"]})
        if not (playlist_id := text(record(made).get("Id"))):
            raise ServerError(f'{self.url} did not make the playlist "{name}".')
        return playlist_id

    def replace_playlist(self, playlist_id: str, name: str, song_ids: Sequence[str]) -> None:
        self.call("POST", _playlist(playlist_id), {"Name": name, "Ids": list(song_ids)})

    def delete_playlist(self, playlist_id: str) -> None:
        # The same call deletes a song's file. This one fails for all but a playlist.
        self.playlist_songs(playlist_id)
        self.call("DELETE", f"/Items/{quote(playlist_id, safe='')}")

    def _items(self, path: str, **query: Any) -> Iterator[Record]:
        total = found = 0

        def page_at(start: int) -> list[Record]:
            nonlocal total
            if start and found >= total > 0:
                return []
            items, count = self._page(path, recursive=True, startIndex=start, limit=PAGE, **query)
            total = count or total
            return items

        for item in self._paged(page_at, "Id"):
            found += 1
            yield item
        if found < total:
            raise PagingError(f"{self.url} counts {total:,} items, but listed {found:,}.")

    def _page(self, path: str, **query: Any) -> tuple[list[Record], int]:
        answer = record(self.call("GET", path, userId=self.login.fields["user"], **query))
        items = [item for item in records(answer.get("Items")) if text(item.get("Id"))]
        return items, int(number(answer.get("TotalRecordCount")))


def _playlist(playlist_id: str) -> str:
    return f"/Playlists/{quote(playlist_id, safe='')}"


def _song(item: Record) -> Song:
    data, artists = record(item.get("UserData")), item.get("Artists")
    return Song(
        id=text(item.get("Id")),
        path=text(item.get("Path")),
        title=text(item.get("Name")),
        artist="; ".join(map(text, artists)) if isinstance(artists, list) else "",
        album=text(item.get("Album")),
        number=int(number(item.get("IndexNumber"))),
        size=int(number(first(item.get("MediaSources")).get("Size"))),
        duration=number(item.get("RunTimeTicks")) / _TICKS,
        musicbrainz=text(record(item.get("ProviderIds")).get("MusicBrainzRecording")).lower(),
        album_id=text(item.get("AlbumId")),
        artist_id=text(first(item.get("ArtistItems")).get("Id")),
        album_artist_id=text(first(item.get("AlbumArtists")).get("Id")),
        rating=rating(
            number(data.get("Rating")) / 2,  # Out of ten.
            data.get("IsFavorite"),
            data.get("PlayCount"),
            data.get("LastPlayedDate"),
        ),
    )
