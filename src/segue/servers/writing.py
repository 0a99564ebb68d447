"""Changing one playlist on a server, so that a failure leaves it as it was."""

from contextlib import suppress

from segue.errors import RefusedError, ServerError
from segue.servers.client.client import Client
from segue.servers.ownership import version_of
from segue.servers.song_finder import SongFinder
from segue.store.outputs import Upload, Uploads, Version


class DroppedError(RefusedError):
    """The server said yes, but the playlist does not hold what was sent."""


def write(
    uploads: Uploads, client: Client, upload: Upload, old: Version | None, new: Version
) -> Upload:
    """Replace `old`, or else make the playlist. Return its record, with what it holds now."""
    if old == new:
        return uploads.save(upload._replace(versions=(new,)))
    # The answer may get lost, and Jellyfin empties a list before it fills it.
    possible = filter(None, [old, Version(new.name, []), new])
    upload = uploads.save(upload._replace(versions=(*possible,)))
    try:
        if remote_id := upload.remote_id:
            client.replace_playlist(remote_id, new.name, _ids(new))
        else:
            remote_id = client.create_playlist(new.name, _ids(new))
            upload = uploads.save(upload._replace(remote_id=remote_id))
        written = version_of(new.name, client.playlist_songs(remote_id))
        if [*dict(written.songs)] != [*dict(new.songs)]:  # Some servers keep a song only once.
            raise DroppedError(f'{client.url} did not keep the songs of "{new.name}".')
    except ServerError:
        with suppress(ServerError):
            _undo(uploads, client, upload, old)
        raise
    return uploads.save(upload._replace(versions=(written,)))


def mend(uploads: Uploads, client: Client, finder: SongFinder, upload: Upload) -> bool:
    """supysonic shows no playlist, to any app, while one holds a song that it has forgotten."""
    if not upload.remote_id:
        return False
    name, songs = written = upload.versions[0]
    listed = finder.listed(_ids(written))
    gone = [place for place, (song_id, _) in enumerate(songs) if song_id not in listed]
    if is_mended := bool(gone) and client.mend_playlist(upload.remote_id, gone):
        left = Version(name, [song for song in songs if song[0] in listed])
        uploads.save(upload._replace(versions=(left,)))
    return is_mended


def _undo(uploads: Uploads, client: Client, upload: Upload, old: Version | None) -> None:
    if not upload.remote_id:
        return
    if not old:
        client.delete_playlist(upload.remote_id)
        uploads.forget(upload)
    elif version_of(old.name, client.playlist_songs(upload.remote_id)) != old:
        client.replace_playlist(upload.remote_id, old.name, _ids(old))


def _ids(version: Version) -> list[str]:
    return [song_id for song_id, _ in version.songs]
