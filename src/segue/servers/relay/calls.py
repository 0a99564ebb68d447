"""The calls that Segue answers or learns from."""

import time
from collections.abc import Callable
from itertools import islice, zip_longest

from segue.servers.apps import MOST_SONGS, SimilarRequest, app_named
from segue.servers.catalogue import ServerArtist, ServerSeed
from segue.servers.relay.protocol import Call, Node
from segue.servers.relay.proxy import Outages
from segue.servers.relay.users import UserCatalogue, claimant
from segue.servers.scrobbles import AppRegistry, Playback, Report, State
from segue.servers.similar import PATIENCE, answer
from segue.track import Track

# What the id in a call stands for: a song, an album, an artist or a folder.

_MOST_FOLDERS = 20


def seed_of(visible: UserCatalogue, call: Call, on: Track | None = None) -> ServerSeed | None:
    """Return it, if Segue knows some of its songs."""
    catalogue, its_id = visible.catalogue, call.get("id")
    song, group = catalogue.seed(its_id, "song"), catalogue.seed(its_id, "artist", "album")
    # Where ids are numbers, one may be of each kind. The calls that end in 2 are meant for artists.
    means_song = call.name == "getsimilarsongs" or (song and on and on.id in song.track_ids)
    if song and (means_song or not group) and visible.track(its_id):
        return song
    if group:
        return group
    if song:
        return None
    if not (seed := _artist(visible, its_id) or _folder(visible, its_id)):
        catalogue.doubt()
    return seed


def _artist(visible: UserCatalogue, its_id: str) -> ServerSeed | None:
    """Some servers name the artists of albums only, and not those of songs."""
    artist = visible.wait(visible.caller.get("getArtist", "artist", id=its_id))
    albums = artist.children("album") if artist else []
    found = filter(None, (visible.catalogue.seed(album["id"], "album") for album in albums))
    track_ids = [track_id for album in found for track_id in album.track_ids]
    return ServerSeed(its_id, False, track_ids) if track_ids else None


def _folder(visible: UserCatalogue, its_id: str) -> ServerSeed | None:
    """Apps that browse by folder ask about those, which a sync does not list."""
    folders, track_ids = [its_id], list[int]()
    for _ in range(2):  # An artist's folder, and those of the albums.
        asking = visible.caller.get_each("getMusicDirectory", "directory", folders[:_MOST_FOLDERS])
        children = [c for found in visible.wait(asking) if found for c in found.children("child")]
        folders = [child["id"] for child in children if child["isDir"] == "true"]
        for child in children:
            if child["isDir"] != "true" and (song := visible.catalogue.seed(child["id"], "song")):
                track_ids += song.track_ids
    return ServerSeed(its_id, False, track_ids) if track_ids else None


# Similar artists, which Subsonic gives as a part of what it knows about one.

_MOST_ARTISTS = 100


def similar_artists(registry: AppRegistry, visible: UserCatalogue, call: Call) -> Node | None:
    """The biography and the pictures stay the server's."""
    caller, part, count = visible.caller, "artistInfo" + call.suffix, call.count(20)
    if not (seed := seed_of(visible, call)):
        return None
    count = min(count, _MOST_ARTISTS)
    found = list(registry.catalogue.similar_artists(seed, 2 * count + 20))
    if call.suffix:
        artists = _by_tags(visible, found, count, seed.id)
    else:
        artists = _by_folder(visible, found)
    if count and not artists:
        return None
    info = visible.wait(caller.get("getArtistInfo" + call.suffix, part, id=seed.id))
    info = (info or Node.new(caller.is_xml)).put("similarArtist", artists[:count])
    return caller.envelope().put(part, info)


def _by_tags(visible: UserCatalogue, found: list[ServerArtist], count: int, own: str) -> list[Node]:
    """Return those of whom the caller may see an album."""
    caller, artists = visible.caller, list[Node]()
    # Some servers name the artists of albums only.
    albums = [artist.album for artist in found if artist.album and not artist.id]
    named = filter(None, visible.wait(caller.get_each("getAlbum", "album", albums)))
    every = dict.fromkeys([*(artist.id for artist in found), *(it["artistId"] for it in named)])
    ids = (its_id for its_id in every if its_id and its_id != own)
    while some := list(islice(ids, count - len(artists))):
        for artist in visible.wait(caller.get_each("getArtist", "artist", some)):
            if artist and artist.children("album"):
                artists.append(artist.put("album", None))
    return artists


def _by_folder(visible: UserCatalogue, found: list[ServerArtist]) -> list[Node]:
    """The older call names an artist by their folder, whose id need not be the artist's."""
    whole = visible.wait(visible.caller.get("getIndexes", "indexes"))
    letters = whole.children("index") if whole else []
    listed = {it["name"].casefold(): it for letter in letters for it in letter.children("artist")}
    return [listed[name] for artist in found if (name := artist.name.casefold()) in listed]


# The calls that Segue answers. Each returns None if it cannot, and then the server does.

Answerer = Callable[[AppRegistry, UserCatalogue, Call], Node | None]


def similar_songs(registry: AppRegistry, visible: UserCatalogue, call: Call) -> Node | None:
    caller, count = visible.caller, call.count(50)
    listener = registry.listener("relay", caller.name, caller.app)
    if not (seed := seed_of(visible, call, listener.on)):
        return None
    ask, app = SimilarRequest(seed, call.name, count, call.at), app_named(caller.app)
    tracks = answer(registry.catalogue, listener, app, ask, visible.admit) if count else []
    if count and not tracks:
        return None
    songs = Node.new(caller.is_xml).put("song", [visible.songs[track.id] for track in tracks])
    return caller.envelope().put("similarSongs" + call.suffix, songs)


def sonic_matches(registry: AppRegistry, visible: UserCatalogue, call: Call) -> Node | None:
    """The plain ranking, which is the same for everyone. It has each recording once."""
    catalogue, count = registry.catalogue, call.count(10)
    if not (seed := visible.track(call.get("id"))):
        return None
    chosen: dict[int, float] = {}
    seen, depth, deadline = catalogue.recording(seed), 0, time.monotonic() + PATIENCE
    while len(chosen) < count and time.monotonic() < deadline:
        step = min(count - len(chosen) + depth, MOST_SONGS)
        if not (matches := catalogue.similar(seed, depth + step)[depth:]):
            break
        depth, tracks = depth + step, []
        for match in matches:
            if match.track.id not in seen and not catalogue.is_banned(match.track):
                seen |= catalogue.recording(match.track)
                tracks.append(match.track)
        admitted = {track.id for track in visible.admit(tracks)}
        chosen |= {m.track.id: m.similarity for m in matches if m.track.id in admitted}
    return _matches(visible, dict(islice(chosen.items(), count)))


def sonic_path(registry: AppRegistry, visible: UserCatalogue, call: Call) -> Node | None:
    catalogue, count = registry.catalogue, max(call.count(25), 2)
    first, last = visible.track(call.get("startSongId")), visible.track(call.get("endSongId"))
    if not (first and last):
        return None
    is_owner = registry.account(visible.caller.name) is None
    path = catalogue.path(first, last, count, is_owner=is_owner)
    if len(visible.admit(path)) < len(path):
        near = catalogue.path(first, last, min(10 * count, MOST_SONGS), is_owner=is_owner)
        path = catalogue.path(first, last, count, is_owner=is_owner, within=visible.admit(near))
    similarities = catalogue.similarities(first, path := visible.admit(path))
    return _matches(visible, {track.id: similarities.get(track.id, -1) for track in path})


ANSWERERS: dict[str, Answerer] = {
    "getsimilarsongs": similar_songs,
    "getsimilarsongs2": similar_songs,
    "getartistinfo": similar_artists,
    "getartistinfo2": similar_artists,
    "getsonicsimilartracks": sonic_matches,
    "findsonicpath": sonic_path,
}


def _matches(visible: UserCatalogue, similarities: dict[int, float]) -> Node:
    caller = visible.caller
    matches = [
        Node.new(caller.is_xml)
        .put("entry", visible.songs[track_id])
        .put("similarity", round(min(similarity, 1.0), 4))
        for track_id, similarity in similarities.items()
    ]
    return caller.envelope().put("sonicMatch", matches)


# What apps say they are playing: `scrobble` and `reportPlayback`.

REPORTS = "scrobble", "reportplayback"

_MOST_SCROBBLES = 200
_STATES: dict[str, State] = {
    "starting": "playing",
    "playing": "playing",
    "paused": "paused",
    "stopped": "stopped",
}


def learn(registry: AppRegistry, outages: Outages, visible: UserCatalogue, call: Call) -> None:
    """Tell the caller's listener. Raise ValueError or KeyError if the call makes no sense."""
    listener = registry.listener("relay", visible.caller.name, visible.caller.app)

    def track_of(song: str) -> Track | None:
        """The server is asked once for each play, since the id may be new or another song's."""
        playback = listener.playback
        return playback.track if playback and playback.song == song else visible.track(song)

    def was_disturbed(playback: Playback) -> bool:
        return outages.disturbed(claimant(call), playback.song, playback.began)

    with listener.lock:
        if call.name == "scrobble" and call.get("submission").lower() not in ("false", "0"):
            played = list(zip_longest(call.parameters["id"], call.parameters.get("time", [])))
            for song, milliseconds in played[-_MOST_SCROBBLES:]:
                if song and (track := track_of(song)):
                    listener.scrobble(track, _seconds(milliseconds) or call.at, call.at)
        else:
            report = _report(call)
            is_song = call.get("mediaType", "song") == "song"
            listener.hear(report, track_of(report.song) if is_song else None, was_disturbed)


def _report(call: Call) -> Report:
    headers = call.request.headers
    device = headers.get("x-nd-client-unique-id") or f"{call.peer} {headers.get('user-agent')}"
    if call.name == "scrobble":
        # Navidrome takes a position here too, but such apps do not say when they pause.
        song, delay = call.parameters["id"][0], call.number("position", 0)
        return Report(song, call.at, delay=delay, device=device, will_scrobble=True)
    state, position = _STATES[call.get("state")], call.number("positionMs", 0) / 1000
    rate = call.number("playbackRate", 1) or 1
    return Report(call.parameters["mediaId"][0], call.at, state, position, rate, device=device)


def _seconds(milliseconds: str | None) -> float:
    """Some apps and libraries send seconds, against the protocol."""
    time = float(milliseconds or 0)
    return time / 1000 if time > 1e11 else time
