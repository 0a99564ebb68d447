"""A stand-in for Jellyfin, which behaves as its source at c3ed1407ca reads (Jellyfin.Api)."""

import hashlib
import json
import re
import secrets
import uuid
from urllib.parse import unquote

from tests.servers.stand_in import Reply, StandIn, StoredList, digest

_TICKS = 10_000_000
_LONGEST_REQUEST_LINE = 8192


def item_id(kind, path):
    """So a moved song gets a new id, and a new playlist may get that of a deleted one."""
    hashed = hashlib.md5(f"MediaBrowser.Controller.{kind}{path}".encode("utf-16-le")).digest()
    return uuid.UUID(bytes_le=hashed).hex


class Jellyfin(StandIn):
    version = "12.0.0"

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.tokens = {}
        """To a user and a device."""

    def new_id(self, file):
        return item_id("Entities.Audio.Audio", file.path)

    def renumber(self):
        """Mount the music elsewhere. The playlists then point at nothing."""
        files, self.files = self.files.values(), {}
        for file in files:
            file.path, file.id = f"/moved{file.path}", ""
            self.add(file)

    def make_playlist(self, name, titles, owner="owner", public=False):
        folder = name
        while (its_id := item_id("Playlists.Playlist", folder)) in self.playlists:
            folder += "1"
        made = StoredList(its_id, name, owner, [self.titled(t).id for t in titles], public)
        return self.playlists.setdefault(its_id, made)

    def answer(self, request):
        if len(request.target) > _LONGEST_REQUEST_LINE:
            return Reply(414)
        if not request.path.startswith(self.base) or request.path.rstrip("/") == self.base:
            return Reply(302, b"", {"Location": f"{self.base}/web/"})
        route = f"{request.method} {request.path.removeprefix(self.base)}"
        scheme, _, parts = request.headers.get("authorization", "").partition(" ")
        who = {k: unquote(v) for k, v in re.findall(r'(\w+)="([^"]*)"', parts)}
        who = who if scheme == "MediaBrowser" else {}
        query = {name.lower(): values[0] for name, values in request.parameters.items()}
        body = json.loads(request.body or "{}")
        if route == "GET /System/Info/Public":
            return Reply(200, {"ProductName": "Jellyfin Server", "Version": self.version})
        if route == "POST /Users/AuthenticateByName":
            return self._log_in(who, body)
        token = who.get("Token") or query.get("apikey")
        for pattern, handler in {
            "GET /Items": lambda user: self._items(user, query),
            "DELETE /Items/(\\w+)": self._delete,
            "POST /Playlists": lambda user: self._create(user, body),
            "POST /Playlists/(\\w+)": lambda user, its_id: self._update(user, its_id, body),
            "GET /Playlists/(\\w+)/Items": lambda user, its_id: self._entries(user, its_id, query),
            "GET /Playlists/(\\w+)/Users": self._shares,
            "GET /Sessions": self._sessions,
            "POST /Sessions/Logout": lambda user: self.tokens.pop(token) and Reply(204),
            "GET /Audio/(\\w+)/stream": lambda user, song: self.stream(self.files[song], request),
        }.items():
            if found := re.fullmatch(pattern, route):
                user, _ = self.tokens.get(token, (None, None))
                return handler(user, *found.groups()) if user else Reply(401)
        return Reply(404)

    def item(self, file, user, fields=""):
        opinion, credit = file.opinions.get(user, {}), [{"Name": file.artist, "Id": file.artist_id}]
        data = {
            "Rating": opinion.get("rating") and 2 * opinion["rating"],
            "PlayCount": opinion.get("plays", 0),
            "IsFavorite": opinion.get("starred", False),
            "LastPlayedDate": opinion.get("played"),
        }
        on_request = {
            "Path": file.path,
            "ProviderIds": {"MusicBrainzRecording": file.musicbrainz} if file.musicbrainz else {},
            "MediaSources": [{"Id": file.id, "Path": file.path, "Size": file.size}],
        }
        return _without_nulls(
            {"Name": file.title, "Id": file.id, "Type": "Audio", "MediaType": "Audio"}
            | {"RunTimeTicks": int(file.duration * _TICKS), "IndexNumber": file.number or None}
            | {"Artists": [file.artist], "ArtistItems": credit, "AlbumArtists": credit}
            | {"Album": file.album, "AlbumId": file.album_id, "UserData": _without_nulls(data)}
            | {name: value for name, value in on_request.items() if name in fields.split(",")}
        )

    def _log_in(self, who, body):
        if not {"Client", "Device", "DeviceId", "Version"} <= who.keys():
            return Reply(400, b"Error processing request.")
        if self.users.get(user := body["Username"].lower()) != body["Pw"]:
            return Reply(401, b"Error processing request.")
        device = user, who["DeviceId"]
        self.tokens = {token: each for token, each in self.tokens.items() if each != device}
        self.tokens[token := secrets.token_hex(16)] = device
        return Reply(200, {"User": {"Name": user, "Id": digest(user)}, "AccessToken": token})

    def _items(self, user, query):
        if query.get("userid", digest(user)) != digest(user):
            return Reply(403)
        if "ids" in query:
            wanted = StoredList("", "", user, query["ids"].split(","))
            return self._page(self.entries(wanted, user), user, query)
        if query.get("recursive", "").lower() != "true":
            return self._page([], user, query)
        is_for_lists = query.get("includeitemtypes") == "Playlist"
        found = list(self._playlists(user).values()) if is_for_lists else self.visible(user)
        return self._page(found, user, query)

    def _page(self, found, user, query):
        start = int(query.get("startindex", 0))
        items = [
            {"Name": it.name, "Id": it.id, "Type": "Playlist"}
            if isinstance(it, StoredList)
            else self.item(it, user, query.get("fields", ""))
            for it in found[start : start + int(query.get("limit", len(found)))]
        ]
        return Reply(200, {"Items": items, "TotalRecordCount": len(found), "StartIndex": start})

    def _playlists(self, user):
        return {it.id: it for it in list(self.playlists.values()) if it.public or it.owner == user}

    def _entries(self, user, its_id, query):
        if not (playlist := self._playlists(user).get(its_id)):
            return Reply(404, "Playlist not found")
        return self._page(self.entries(playlist, user), user, query)

    def _shares(self, user, its_id):
        if not (playlist := self._playlists(user).get(its_id)):
            return Reply(404, "Playlist not found")
        return Reply(200, []) if playlist.owner == user else Reply(403)

    def _create(self, user, body):
        playlist = self.make_playlist(body["Name"], [], user, body.get("IsPublic", True))
        self._update(user, playlist.id, body)
        return Reply(200, {"Id": playlist.id})

    def _update(self, user, its_id, body):
        if not (playlist := self._playlists(user).get(its_id)):
            return Reply(404, "Playlist not found")
        if playlist.owner != user:
            return Reply(403)
        if "Ids" in body:
            known = [song for song in body["Ids"] if song in self.files]
            playlist.song_ids = list(dict.fromkeys(known)) if self.version < "12" else known
        playlist.name = body.get("Name", playlist.name)
        playlist.public = body.get("IsPublic", playlist.public)
        return Reply(204)

    def _delete(self, user, its_id):
        found = self.playlists.pop(its_id, None) or self.files.pop(its_id, None)
        return Reply(204 if found else 404)

    def _sessions(self, asker):
        """Only an administrator sees those of others."""
        sessions = [
            {"UserName": user, "UserId": digest(user), "Client": "Finamp", "DeviceId": player}
            | {"NowPlayingItem": self.item(self.files[song], user)}
            | {"PlayState": {"PositionTicks": int(at * _TICKS), "IsPaused": state == "paused"}}
            for (user, player), (song, at, state) in list(self.playing.items())
            if asker in (user, self.user)
        ]
        return Reply(200, [*sessions, {"UserName": asker, "Client": "Segue", "PlayState": {}}])


def _without_nulls(values):
    return {name: value for name, value in values.items() if value is not None}
