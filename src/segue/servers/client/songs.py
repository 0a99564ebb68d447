"""A server's songs as tracks, and a server's playlist as a seed."""

from segue.collection.matcher import SongInfo, SongMatcher
from segue.errors import SeedError, ServerError, needs_server
from segue.names import did_you_mean, folded, near_names
from segue.servers.client.connections import client_of
from segue.servers.client.contract import ServerClient, Song
from segue.store import Store
from segue.store.servers import Connection


def song_info(song: Song) -> SongInfo:
    """Describe a server's song for the matcher."""
    tags = song.title, song.artist, song.album, song.number
    return SongInfo([song.path], *tags, song.size, song.duration, song.musicbrainz, on_server=True)


def playlist_track_ids(store: Store, name: str) -> list[int]:
    """Return the tracks of a playlist, from the first server that has one of this name."""
    names: dict[str, str] = {}
    failure = None
    for connection in (connections := store.servers.all()):
        try:
            with client_of(store, connection) as client:
                if (songs := _songs(client, name, names)) is not None:
                    return _track_ids(store, connection, songs, name)
        except ServerError as error:
            failure = failure or error
    if not connections:
        raise SeedError(needs_server(f'"server:{name}" needs a media server.'))
    near = did_you_mean(near_names(folded(name), names))
    raise failure or SeedError(f'The server has no playlist "{name}".{near}')


def _songs(client: ServerClient, name: str, seen: dict[str, str]) -> list[Song] | None:
    playlists = client.playlists()
    seen |= {folded(each.name): each.name for each in playlists}
    found = [each for each in playlists if folded(each.name) == folded(name)]
    if len(found) > 1:
        found = list(filter(client.owns, found)) or found
        found = [each for each in found if each.name == name] or found
    if len(found) > 1:
        raise SeedError(f'{client.url} has {len(found)} playlists "{name}". Rename one of them.')
    return client.playlist_songs(found[0].id) if found else None


def _track_ids(store: Store, connection: Connection, songs: list[Song], name: str) -> list[int]:
    stored = store.server_songs.by_ids(connection.id, (song.id for song in songs))
    if all(song.id in stored and stored[song.id].mark == song.mark for song in songs):
        track_ids = [stored[song.id].track_id for song in songs]
    else:
        matches = map(SongMatcher(store).match, map(song_info, songs))
        track_ids = [each.track_id for each in matches if each.track_id]
    if not track_ids:
        raise SeedError(f'"{name}" on {connection.url} has no song that is in the library.')
    return track_ids
