"""The calls that Segue answers or learns from.

An answerer that cannot answer raises DeclinedError, and then the server does.
"""

import time
from collections.abc import Callable
from itertools import islice, zip_longest

from segue.servers.apps import MOST_SONGS, SimilarRequest, profile_of
from segue.servers.catalogue import ServerArtist, ServerSeed
from segue.servers.relay.protocol import BadCallError, Call, DeclinedError, Node, parse_number
from segue.servers.relay.proxy import Outages
from segue.servers.relay.users import UserCatalogue, claimant
from segue.servers.scrobbles import AppRegistry, Playback, Report, State
from segue.servers.similar import TIME_LIMIT, answer
from segue.track import Track

REPORTS = "scrobble", "reportplayback"

_MOST_ARTISTS = 100
_MOST_FOLDERS = 20
_MOST_SCROBBLES = 200
_STATES: dict[str, State] = {
    "starting": "playing",
    "playing": "playing",
    "paused": "paused",
    "stopped": "stopped",
}
_UNKNOWN_SONG = "Segue does not know the song, or the caller may not see it"


def _similar_songs(registry: AppRegistry, user_catalogue: UserCatalogue, call: Call) -> Node:
    caller, count = user_catalogue.caller, call.count(50)
    tracker = registry.tracker("relay", caller.name, caller.app)
    seed = _seed_of(user_catalogue, call, tracker.on)
    request, app = SimilarRequest(seed, call.name, count, call.at), profile_of(caller.app)
    tracks = answer(registry, tracker, app, request, user_catalogue.admit) if count else []
    if count and not tracks:
        raise DeclinedError("Segue has no song to give that the caller may see")
    songs = Node.new(caller.is_xml).put(
        "song", [user_catalogue.songs[track.id] for track in tracks]
    )
    return caller.envelope().put("similarSongs" + call.suffix, songs)


def _sonic_matches(registry: AppRegistry, user_catalogue: UserCatalogue, call: Call) -> Node:
    """Answer with the plain ranking, which is the same for everyone, and each recording once."""
    catalogue, count = registry.catalogue, call.count(10)
    if not (seed := user_catalogue.track(call.get("id"))):
        raise DeclinedError(_UNKNOWN_SONG)
    chosen: dict[int, float] = {}
    seen, depth, deadline = catalogue.recording(seed), 0, time.monotonic() + TIME_LIMIT
    while len(chosen) < count and time.monotonic() < deadline:
        step = min(count - len(chosen) + depth, MOST_SONGS)
        if not (matches := catalogue.similar(seed, depth + step)[depth:]):
            break
        depth, tracks = depth + step, []
        for match in matches:
            if match.track.id not in seen and not catalogue.is_banned(match.track):
                seen |= catalogue.recording(match.track)
                tracks.append(match.track)
        admitted = {track.id for track in user_catalogue.admit(tracks)}
        chosen |= {m.track.id: m.similarity for m in matches if m.track.id in admitted}
    return _matches(user_catalogue, dict(islice(chosen.items(), count)))


def _sonic_path(registry: AppRegistry, user_catalogue: UserCatalogue, call: Call) -> Node:
    catalogue, count = registry.catalogue, max(call.count(25), 2)
    first, last = (
        user_catalogue.track(call.get("startSongId")),
        user_catalogue.track(call.get("endSongId")),
    )
    if not (first and last):
        raise DeclinedError(_UNKNOWN_SONG)
    is_owner = registry.account(user_catalogue.caller.name) is None
    path = catalogue.path(first, last, count, is_owner=is_owner)
    if len(user_catalogue.admit(path)) < len(path):
        near = catalogue.path(first, last, min(10 * count, MOST_SONGS), is_owner=is_owner)
        path = catalogue.path(
            first, last, count, is_owner=is_owner, within=user_catalogue.admit(near)
        )
    similarities = catalogue.similarities(first, path := user_catalogue.admit(path))
    return _matches(user_catalogue, {track.id: similarities.get(track.id, -1) for track in path})


def _similar_artists(registry: AppRegistry, user_catalogue: UserCatalogue, call: Call) -> Node:
    """Put Segue's similar artists into the server's answer, whose biography and pictures stay."""
    caller, part, count = user_catalogue.caller, "artistInfo" + call.suffix, call.count(20)
    seed = _seed_of(user_catalogue, call)
    count = min(count, _MOST_ARTISTS)
    found = list(registry.catalogue.similar_artists(seed, 2 * count + 20))
    if call.suffix:
        artists = _by_tags(user_catalogue, found, count, seed.id)
    else:
        artists = _by_folder(user_catalogue, found)
    if count and not artists:
        raise DeclinedError("Segue has no artist to give that the caller may see")
    info = user_catalogue.wait(caller.get("getArtistInfo" + call.suffix, part, id=seed.id))
    info = (info or Node.new(caller.is_xml)).put("similarArtist", artists[:count])
    return caller.envelope().put(part, info)


def _by_tags(
    user_catalogue: UserCatalogue, found: list[ServerArtist], count: int, own: str
) -> list[Node]:
    """Return those of whom the caller may see an album."""
    caller, artists = user_catalogue.caller, list[Node]()
    # Some servers name the artists of albums only.
    albums = [artist.album for artist in found if artist.album and not artist.id]
    named = filter(None, user_catalogue.wait(caller.get_each("getAlbum", "album", albums)))
    every = dict.fromkeys([*(artist.id for artist in found), *(it["artistId"] for it in named)])
    ids = (its_id for its_id in every if its_id and its_id != own)
    while some := list(islice(ids, count - len(artists))):
        for artist in user_catalogue.wait(caller.get_each("getArtist", "artist", some)):
            if artist and artist.children("album"):
                artists.append(artist.put("album", None))
    return artists


def _by_folder(user_catalogue: UserCatalogue, found: list[ServerArtist]) -> list[Node]:
    """Return the artists' folders, by which the older call names them."""
    whole = user_catalogue.wait(user_catalogue.caller.get("getIndexes", "indexes"))
    letters = whole.children("index") if whole else []
    listed = {it["name"].casefold(): it for letter in letters for it in letter.children("artist")}
    return [listed[name] for artist in found if (name := artist.name.casefold()) in listed]


ANSWERERS: dict[str, Callable[[AppRegistry, UserCatalogue, Call], Node]] = {
    "getsimilarsongs": _similar_songs,
    "getsimilarsongs2": _similar_songs,
    "getartistinfo": _similar_artists,
    "getartistinfo2": _similar_artists,
    "getsonicsimilartracks": _sonic_matches,
    "findsonicpath": _sonic_path,
}


def _matches(user_catalogue: UserCatalogue, similarities: dict[int, float]) -> Node:
    caller = user_catalogue.caller
    matches = [
        Node.new(caller.is_xml)
        .put("entry", user_catalogue.songs[track_id])
        .put("similarity", round(min(similarity, 1.0), 4))
        for track_id, similarity in similarities.items()
    ]
    return caller.envelope().put("sonicMatch", matches)


def _seed_of(user_catalogue: UserCatalogue, call: Call, on: Track | None = None) -> ServerSeed:
    """Return what a call's id stands for: a song, an album, an artist or a folder."""
    catalogue, its_id = user_catalogue.catalogue, call.get("id")
    song, group = catalogue.seed(its_id, "song"), catalogue.seed(its_id, "artist", "album")
    # Where ids are numbers, one may be of each kind. The calls that end in 2 are meant for artists.
    means_song = call.name == "getsimilarsongs" or (song and on and on.id in song.track_ids)
    if song and (means_song or not group) and user_catalogue.track(its_id):
        return song
    if group:
        return group
    if song:
        raise DeclinedError(_UNKNOWN_SONG)
    if not (seed := _artist(user_catalogue, its_id) or _folder(user_catalogue, its_id)):
        catalogue.request_resync()
        raise DeclinedError("Segue knows no song under that id")
    return seed


def _artist(user_catalogue: UserCatalogue, its_id: str) -> ServerSeed | None:
    """Find an artist by their albums, since some servers name no artists for songs."""
    artist = user_catalogue.wait(user_catalogue.caller.get("getArtist", "artist", id=its_id))
    albums = artist.children("album") if artist else []
    found = filter(None, (user_catalogue.catalogue.seed(album["id"], "album") for album in albums))
    track_ids = [track_id for album in found for track_id in album.track_ids]
    return ServerSeed(its_id, False, track_ids) if track_ids else None


def _folder(user_catalogue: UserCatalogue, its_id: str) -> ServerSeed | None:
    """Find the songs in a folder, since a sync lists no folders."""
    folders, track_ids = [its_id], list[int]()
    for _ in range(2):  # An artist's folder, and those of the albums.
        listing = user_catalogue.caller.get_each(
            "getMusicDirectory", "directory", folders[:_MOST_FOLDERS]
        )
        children = [
            c for found in user_catalogue.wait(listing) if found for c in found.children("child")
        ]
        folders = [child["id"] for child in children if child["isDir"] == "true"]
        for child in children:
            if child["isDir"] != "true" and (
                song := user_catalogue.catalogue.seed(child["id"], "song")
            ):
                track_ids += song.track_ids
    return ServerSeed(its_id, False, track_ids) if track_ids else None


def learn(
    registry: AppRegistry, outages: Outages, user_catalogue: UserCatalogue, call: Call
) -> None:
    """Pass a `scrobble` or `reportPlayback` to the caller's tracker, or raise BadCallError."""
    tracker = registry.tracker("relay", user_catalogue.caller.name, user_catalogue.caller.app)

    def track_of(song: str) -> Track | None:
        """Ask the server once for each play, since the id may be new or another song's."""
        playback = tracker.playback
        return playback.track if playback and playback.song == song else user_catalogue.track(song)

    def was_disturbed(playback: Playback) -> bool:
        return outages.disturbed(claimant(call), playback.song, playback.began)

    with tracker.lock:
        if call.name == "scrobble" and call.get("submission").lower() not in ("false", "0"):
            played = list(zip_longest(call.required("id"), call.parameters.get("time", [])))
            for song, milliseconds in played[-_MOST_SCROBBLES:]:
                if song and (track := track_of(song)):
                    tracker.scrobble(track, _seconds(milliseconds) or call.at, call.at)
        else:
            report = _report(call)
            is_song = call.get("mediaType", "song") == "song"
            tracker.report(report, track_of(report.song) if is_song else None, was_disturbed)


def _report(call: Call) -> Report:
    headers = call.request.headers
    device = headers.get("x-nd-client-unique-id") or f"{call.peer} {headers.get('user-agent')}"
    if call.name == "scrobble":
        # Navidrome takes a position here too, but such apps do not say when they pause.
        song, delay = call.required("id")[0], call.number("position", 0)
        return Report(song, call.at, delay=delay, device=device, will_scrobble=True)
    if not (state := _STATES.get(call.get("state"))):
        raise BadCallError("its state is not one of the protocol's")
    position = call.number("positionMs", 0) / 1000
    rate = call.number("playbackRate", 1) or 1
    return Report(call.required("mediaId")[0], call.at, state, position, rate, device=device)


def _seconds(milliseconds: str | None) -> float:
    """Read a scrobble's time. Some apps and libraries send seconds, against the protocol."""
    time = parse_number("time", milliseconds or "")
    return time / 1000 if time > 1e11 else time
