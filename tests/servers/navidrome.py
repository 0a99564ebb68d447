"""A stand-in for Navidrome, which behaves as its source at 295886cb9 reads (server/subsonic)."""

import hashlib
import secrets
from xml.etree import ElementTree

from tests.servers.real import SubsonicCalls
from tests.servers.stand_in import DATE, Reply, StandIn, StoredList

_MOST_PARAMETERS = 10_000


class Failure(Exception):
    """With a Subsonic code and a message."""


class Navidrome(StandIn, SubsonicCalls):
    """Paths are made up from tags, unless it is to report `real_paths`."""

    real_paths = False

    def new_id(self, _=None):
        return secrets.token_urlsafe(16).replace("-", "a").replace("_", "b")

    def renumber(self):
        """Rewrite every id, in the playlists too, as one of its migrations does."""
        new = {old: self.new_id() for old in self.files}
        for file in self.files.values():
            file.id = new[file.id]
        for each in self.playlists.values():
            each.id, each.song_ids = self.new_id(), [new.get(old, old) for old in each.song_ids]
        self.files = {file.id: file for file in self.files.values()}
        self.playlists = {each.id: each for each in self.playlists.values()}

    def make_playlist(self, name, titles, owner="owner", public=False):
        made = StoredList(self.new_id(), name, owner, [self.titled(t).id for t in titles], public)
        return self.playlists.setdefault(made.id, made)

    def answer(self, request):
        path = request.path
        if path.startswith(f"{self.base}/app/"):
            return Reply(200, b"<!doctype html><title>Navidrome</title>")
        if not path.startswith(f"{self.base}/rest/"):
            return Reply(302, b"", {"Location": f"{self.base}/app/"})
        name = path.removeprefix(f"{self.base}/rest/").removesuffix(".view")
        if not (handler := getattr(self, f"do_{name}", None)):
            return Reply(404, b"404 page not found\n")
        asked = _Asked(request)
        try:
            if name != "getOpenSubsonicExtensions":
                asked.user = self._authenticate(asked)
            content = handler(asked) or {}
        except Failure as failure:
            error = dict(zip(["code", "message"], failure.args, strict=True))
            content = {"status": "failed", "error": error}
        return content if isinstance(content, Reply) else envelope(content, asked.get("f"))

    def _authenticate(self, asked):
        if sum(map(len, asked.values.values())) > _MOST_PARAMETERS:
            raise Failure(0, "number of URL query parameters exceeded limit")
        user, _, _ = asked["u"].lower(), asked["v"], asked["c"]
        if (password := self.users.get(user)) is not None:
            token = hashlib.md5((password + asked.get("s", "")).encode()).hexdigest()
            plain = password, f"enc:{password.encode().hex()}"
            if asked.get("p") in plain if asked.get("p") else asked.get("t") == token:
                return user
        raise Failure(40, "Wrong username or password")

    def child(self, file, user):
        suffix, opinion = file.path.rpartition(".")[2], file.opinions.get(user, {})
        artist, album, title = (t.replace("/", "_") for t in (file.artist, file.album, file.title))
        made_up = f"{artist}/{album}/{f'{file.number:02} - ' * bool(file.number)}{title}.{suffix}"
        credit = [{"id": file.artist_id, "name": file.artist}]
        unless_empty = {
            "track": file.number,
            "duration": int(file.duration),
            "size": file.size,
            "userRating": opinion.get("rating"),
            "starred": opinion.get("starred") and DATE,
            "playCount": opinion.get("plays"),
            "played": opinion.get("played"),
        }
        return {
            "id": file.id,
            "parent": file.album_id,
            "isDir": False,
            "title": file.title,
            "album": file.album,
            "artist": file.artist,
            "suffix": suffix,
            "created": DATE,
            "albumId": file.album_id,
            "artistId": file.artist_id,
            "type": "music",
            "artists": credit,
            "albumArtists": credit,
            "musicBrainzId": file.musicbrainz,
            "path": file.path if self.real_paths else made_up,
            **{name: value for name, value in unless_empty.items() if value},
        }

    def do_ping(self, asked):
        pass

    def do_getOpenSubsonicExtensions(self, asked):
        names = "transcodeOffset", "formPost", "playbackReport"
        return {"openSubsonicExtensions": [{"name": name, "versions": [1]} for name in names]}

    def do_search3(self, asked):
        query, start = asked.get("query", "").strip('"').lower(), int(asked.get("songOffset", 0))
        files = self.visible(asked.user)
        files = [file for file in files if query in file.title.lower()] if query else files
        page = files[start : start + int(asked.get("songCount", 20))]
        return {"searchResult3": self._listed("song", page, asked)}

    def do_getSong(self, asked):
        return {"song": self.child(self._file(asked), asked.user)}

    def do_getAlbumList2(self, asked):
        albums = sorted(self._albums(asked).values(), key=lambda files: files[0].album)
        start, size = int(asked.get("offset", 0)), min(int(asked.get("size", 10)), 500)
        page = list(map(_album, albums[start : start + size]))
        return {"albumList2": {"album": page} if page else {}}

    def do_getAlbum(self, asked):
        if not (files := self._albums(asked).get(asked["id"])):
            raise Failure(70, "Album not found")
        return {"album": _album(files) | self._listed("song", files, asked)}

    def do_getArtist(self, asked):
        albums = [it for it in self._albums(asked).values() if it[0].artist_id == asked["id"]]
        if not albums:
            raise Failure(70, "Artist not found")
        artist = {"id": asked["id"], "name": albums[0][0].artist, "albumCount": len(albums)}
        return {"artist": artist | {"album": list(map(_album, albums))}}

    def do_getSimilarSongs(self, asked):
        return {"similarSongs": {}}

    def do_getSimilarSongs2(self, asked):
        return {"similarSongs2": {}}

    def do_stream(self, asked):
        return self.stream(self._file(asked), asked.request)

    def do_scrobble(self, asked):
        if asked.get("submission", "true").lower() == "false":
            return self.play(asked.user, asked["c"], asked["id"])
        for file in filter(None, map(self.files.get, asked.values.get("id", []))):
            opinion = file.opinions.setdefault(asked.user, {})
            opinion.update(plays=opinion.get("plays", 0) + 1, played=DATE)
        return None

    def do_reportPlayback(self, asked):
        position = int(asked["positionMs"]) / 1000
        self.play(asked.user, asked["c"], asked["mediaId"], position, asked["state"])

    def do_getNowPlaying(self, asked):
        entries = [
            self.child(self.files[song], asked.user)
            | {"username": user, "minutesAgo": 0, "playerId": row, "playerName": player}
            | {"state": state, "positionMs": int(position * 1000), "playbackRate": 1}
            for row, ((user, player), (song, position, state)) in enumerate(
                list(self.playing.items()), 1
            )
        ]
        return {"nowPlaying": {"entry": entries} if entries else {}}

    def do_getPlaylists(self, asked):
        found = [self._summary(each, asked) for each in self._playlists(asked).values()]
        return {"playlists": {"playlist": found} if found else {}}

    def do_getPlaylist(self, asked, playlist=None):
        playlist = playlist or self._playlist(asked, "id")
        entries = self._listed("entry", self.entries(playlist, asked.user), asked)
        return {"playlist": self._summary(playlist, asked) | entries}

    def do_createPlaylist(self, asked):
        """It takes any ids. With a playlist's id it ignores a name, and an empty list."""
        if asked.get("playlistId"):
            playlist = self._playlist(asked, "playlistId", write=True)
        else:
            playlist = self.make_playlist(asked["name"], [], asked.user)
        playlist.song_ids = asked.values.get("songId") or playlist.song_ids
        return self.do_getPlaylist(asked, playlist)

    def do_updatePlaylist(self, asked):
        playlist = self._playlist(asked, "playlistId", write=True)
        gone = set(map(int, asked.values.get("songIndexToRemove", [])))
        kept = [song for index, song in enumerate(playlist.song_ids) if index not in gone]
        playlist.song_ids = kept + asked.values.get("songIdToAdd", [])
        playlist.name = asked.get("name", playlist.name)
        playlist.public = asked.get("public", str(playlist.public)).lower() == "true"

    def do_deletePlaylist(self, asked):
        del self.playlists[self._playlist(asked, "id", write=True).id]

    def _file(self, asked):
        if not (file := self.files.get(asked["id"])) or asked.user in file.hidden_from:
            raise Failure(70, "Song not found")
        return file

    def _albums(self, asked):
        albums = {}
        for file in self.visible(asked.user):
            albums.setdefault(file.album_id, []).append(file)
        return albums

    def _listed(self, key, files, asked):
        return {key: [self.child(file, asked.user) for file in files]} if files else {}

    def _playlists(self, asked):
        """An administrator sees, and may change, everyone's."""
        return {
            each.id: each
            for each in list(self.playlists.values())
            if each.public or asked.user in (each.owner, self.user)
        }

    def _playlist(self, asked, key, write=False):
        if not (playlist := self._playlists(asked).get(asked[key])):
            raise Failure(70, "playlist not found")
        if write and asked.user not in (playlist.owner, self.user):
            raise Failure(50, "User is not authorized for the given operation")
        return playlist

    def _summary(self, playlist, asked):
        files = self.entries(playlist, asked.user)
        return {
            "id": playlist.id,
            "name": playlist.name,
            "owner": playlist.owner,
            "public": playlist.public,
            "created": DATE,
            "changed": DATE,
            "songCount": len(files),
            "duration": int(sum(file.duration for file in files)),
        }


class _Asked:
    def __init__(self, request):
        self.request, self.values, self.user = request, request.parameters, None

    def get(self, name, default=None):
        return self.values.get(name, [""])[0] or default

    def __getitem__(self, name):
        if not (value := self.get(name)):
            raise Failure(10, f"missing parameter: '{name}'")
        return value


def envelope(content, form="json"):
    whole = {"status": "ok", "version": "1.16.1", "type": "navidrome"}
    whole |= {"serverVersion": "0.63.2", "openSubsonic": True} | content
    if form == "json":
        return Reply(200, {"subsonic-response": whole})
    root = _element("subsonic-response", {"xmlns": "http://subsonic.org/restapi"} | whole)
    return Reply(200, ElementTree.tostring(root), {"Content-Type": "application/xml"})


def _element(name, content):
    element = ElementTree.Element(name)
    if not isinstance(content, dict):
        element.text = str(content)
        return element
    for key, value in content.items():
        if isinstance(value, dict | list):
            element.extend(_element(key, it) for it in (value if type(value) is list else [value]))
        else:
            element.set(key, str(value).lower() if isinstance(value, bool) else str(value))
    return element


def _album(files):
    one = files[0]
    return {
        "id": one.album_id,
        "name": one.album,
        "artist": one.artist,
        "artistId": one.artist_id,
        "songCount": len(files),
        "duration": int(sum(file.duration for file in files)),
        "created": DATE,
    }
